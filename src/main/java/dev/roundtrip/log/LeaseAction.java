package dev.roundtrip.log;

/** What a commit does about the session's lease. */
public sealed interface LeaseAction {
    /**
     * Appends without touching the lease. The owner is woken, and if there is none the session is due to be claimed at
     * once.
     */
    record Guest() implements LeaseAction {}

    /** Holds the lease, or takes it if it is free. */
    record Keep() implements LeaseAction {}

    /** Leaves the session without an owner. Some replica claims it after this long, unless that is {@link #NEVER}. */
    record Release(long dueInMillis) implements LeaseAction {
        public static final long NEVER = Long.MAX_VALUE;
    }
}
