package dev.roundtrip.store;

/** Hears of changes to this replica's copy of a session. */
public interface SessionListener {
    /** A read has brought the copy up to date. */
    default void caughtUp() {}

    /** This replica has appended entries. */
    default void committed() {}

    /** This replica has released or lost the lease. */
    default void leaseEnded() {}

    /** The session was deleted, or Redis went back in time, so the copy starts again from nothing. */
    default void replaced() {}

    /** Nobody on this replica uses the session any more, and its listeners are dropped. */
    default void closed() {}

    /** Whether other replicas should tell this one when they change the session. */
    default boolean wantsNews() {
        return false;
    }
}
