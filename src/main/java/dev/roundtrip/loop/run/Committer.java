package dev.roundtrip.loop.run;

import dev.roundtrip.log.LeaseAction;
import dev.roundtrip.loop.Decision;
import dev.roundtrip.loop.Input;
import dev.roundtrip.redis.RedisUnavailable;
import dev.roundtrip.runtime.Scheduler;
import dev.roundtrip.store.Commit;
import dev.roundtrip.store.SessionStore;
import io.smallrye.mutiny.Uni;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/** A runner's reads and writes of its session, with the retries that an outage of Redis calls for. */
record Committer(SessionStore store, Inbox inbox, Scheduler scheduler) {
    private static final int TRIES_FOR_A_CALLER = 3;
    private static final long RETRY_MILLIS = 200;

    /** Takes the lease and reads the session if it is due. Gives the inputs, with the claim added if one was made. */
    Uni<List<Input>> claimIfDue(List<Input> ready) {
        if (store.isOwned() || !ready.contains(Input.Notice.DUE)) {
            return Uni.createFrom().item(ready);
        }
        return store.claim().chain(claim -> {
            if (claim == SessionStore.Claim.REFUSED) {
                return Uni.createFrom().item(ready);
            }
            ready.add(new Input.Claimed(claim == SessionStore.Claim.TAKEOVER));
            return catchUp().replaceWith(ready);
        });
    }

    /** Fails with {@link OutdatedCopy} if the log has moved on, or another replica has the lease. */
    Uni<?> commit(Decision decision) {
        if (decision.expired()) {
            return persistently(store.expire());
        }
        if (decision.entries().isEmpty() && !(decision.leaseAction() instanceof LeaseAction.Release)) {
            return Uni.createFrom().voidItem();
        }
        var commit = new Commit(decision.entries(), decision.state(), decision.credentials(), decision.leaseAction());
        return persistently(store.commit(commit)).invoke(stored -> {
            if (!stored) {
                throw new OutdatedCopy();
            }
        });
    }

    /** Results that were not stored stay in flight, so the next decision has them again. */
    Uni<Void> catchUp() {
        inbox.readBegins();
        return persistently(store.sync());
    }

    /** While Redis is away, an owner keeps trying, so that it loses no result. Callers are not kept waiting for that. */
    private <T> Uni<T> persistently(Uni<T> attempt) {
        var tries = new AtomicInteger();
        return attempt.onFailure(RedisUnavailable.class)
                .retry()
                .when(failures -> failures.onItem().transformToUniAndConcatenate(failure -> {
                    if (tries.incrementAndGet() >= TRIES_FOR_A_CALLER) {
                        inbox.failCommands(failure);
                        if (!store.isOwned()) {
                            return Uni.createFrom().failure(failure);
                        }
                    }
                    return scheduler.sleep(RETRY_MILLIS).replaceWith(failure);
                }));
    }
}
