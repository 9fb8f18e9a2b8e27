package dev.roundtrip.store;

import dev.roundtrip.log.Ids;
import dev.roundtrip.log.LeaseAction;
import dev.roundtrip.log.SessionLog;
import dev.roundtrip.problem.Problem;
import io.smallrye.mutiny.Uni;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Changes one session in Redis, and holds its lease while this replica runs its turn. */
public final class SessionWriter implements SessionStore {
    private final Session session;
    private final RedisStore redis;
    private final Leases leases;
    private final Replica replica;
    private @Nullable Lease lease;

    SessionWriter(Session session, RedisStore redis, Leases leases, Replica replica) {
        this.session = session;
        this.redis = redis;
        this.leases = leases;
        this.replica = replica;
    }

    @Override
    public Uni<Boolean> commit(Commit commit) {
        SessionLog known = session.log();
        int position = known.length();
        long askedAt = System.nanoTime();
        boolean takesLease = lease == null && commit.leaseAction() instanceof LeaseAction.Keep;
        String id = Ids.next();
        String token = lease == null ? replica.newToken() : lease.token();
        List<byte[]> arguments = commit.arguments(id, session, token, replica.leaseMillis());
        return redis.commit(session, arguments, commit.mustSurviveFailover()).map(outcome -> {
            if (outcome == RedisStore.CommitResult.FENCED) {
                giveUp();
            }
            if (outcome == RedisStore.CommitResult.FENCED || outcome == RedisStore.CommitResult.CONFLICT) {
                return false;
            }
            if (takesLease) {
                hold(new Lease(session, token, askedAt));
            }
            session.append(known, position, id, commit);
            if (commit.leaseAction() instanceof LeaseAction.Release) {
                giveUp();
            }
            if (outcome == RedisStore.CommitResult.REPEATED) {
                session.refresh();
            }
            session.tell(SessionListener::committed);
            return true;
        });
    }

    @Override
    public Uni<Void> confirmDurable() {
        return redis.hasDurably(session).map(has -> {
            if (!has) {
                throw Problem.unavailable("store_unavailable", "The session was replaced meanwhile. Try again.");
            }
            return null;
        });
    }

    @Override
    public Uni<Claim> claim() {
        long askedAt = System.nanoTime();
        String token = replica.newToken();
        return redis.claim(session, token).invoke(claim -> {
            if (claim != Claim.REFUSED) {
                hold(new Lease(session, token, askedAt));
            }
        });
    }

    private void hold(Lease taken) {
        lease = taken;
        session.forgetOwnerElsewhere();
        leases.add(taken);
    }

    @Override
    public void giveUp() {
        if (lease != null) {
            leases.remove(lease);
            lease = null;
            session.tell(SessionListener::leaseEnded);
        }
    }

    /** Completes once it is safe to send a call, because no other replica can take over for a while yet. */
    public Uni<Void> leaseConfirmed() {
        return lease == null ? Uni.createFrom().nothing() : leases.confirmed(lease);
    }

    /** Erases the session, and answers whether there was one. */
    public Uni<Boolean> delete() {
        return redis.delete(session, "").call(session::sync);
    }

    @Override
    public Uni<Void> expire() {
        return redis.delete(session, log().head()).chain(session::sync);
    }

    @Override
    public Uni<Void> sync() {
        return session.sync();
    }

    @Override
    public SessionLog log() {
        return session.log();
    }

    @Override
    public Map<String, String> credentials() {
        return session.credentials();
    }

    @Override
    public boolean isOwned() {
        return lease != null;
    }

    @Override
    public boolean isOwnedElsewhere() {
        return !session.ownerElsewhere().isEmpty();
    }
}
