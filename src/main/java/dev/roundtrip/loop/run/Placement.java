package dev.roundtrip.loop.run;

import dev.roundtrip.log.SessionState;

/** Says which replica should run a session. No promise rests on it: the lease alone decides who may write. */
public interface Placement {
    /** Whether this replica should leave the session to another. */
    boolean shouldLeave(SessionState session);

    /** Tells another replica of a session that this one has left, if it needs an owner. */
    void handOver(SessionState session);
}
