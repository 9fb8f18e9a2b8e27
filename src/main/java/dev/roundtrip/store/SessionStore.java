package dev.roundtrip.store;

import dev.roundtrip.log.SessionLog;
import io.smallrye.mutiny.Uni;
import java.util.Map;

/** One session in storage, as the runner that writes it sees it. The simulation in the tests has one in memory. */
public interface SessionStore {
    /** What came of claiming a session that seemed to need an owner. */
    enum Claim {
        /** It had no owner. */
        FREE,
        /** Its owner's lease had run out. */
        TAKEOVER,
        REFUSED
    }

    /** This replica's copy, which may be behind. A commit that is based on an old copy is refused. */
    SessionLog log();

    /** Sealed credentials, by turn. */
    Map<String, String> credentials();

    /** Whether this replica holds the lease. */
    boolean isOwned();

    /** Whether another replica held the lease when the session was last read. */
    boolean isOwnedElsewhere();

    /** Catches up with all that was committed before this call. */
    Uni<Void> sync();

    /** Takes the lease, if the session is due. */
    Uni<Claim> claim();

    /**
     * Appends, and answers whether it did. If not, the copy was behind or the lease is lost. After a failure it is safe
     * to subscribe again, even if the first attempt was stored.
     */
    Uni<Boolean> commit(Commit commit);

    /** Completes once a failover would keep all that this copy holds. */
    Uni<Void> confirmDurable();

    /** Erases the session, unless something has happened in it that this copy lacks. */
    Uni<Void> expire();

    /** Stops renewing the lease, so that it runs out and another replica can take over. */
    void giveUp();
}
