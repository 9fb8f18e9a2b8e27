package dev.roundtrip.store;

/**
 * This replica's right to run a session's turns. Redis decides who has it. The age kept here is never too low, so this
 * replica stops in time.
 */
final class Lease {
    private final Session session;
    private final String token;
    private long askedAt;

    /**
     * {@code askedAt} is when the lease was requested, by {@link System#nanoTime}. Redis cannot have started it
     * earlier.
     */
    Lease(Session session, String token, long askedAt) {
        this.session = session;
        this.token = token;
        this.askedAt = askedAt;
    }

    Session session() {
        return session;
    }

    String token() {
        return token;
    }

    void renewed(long askedAt) {
        this.askedAt = Math.max(this.askedAt, askedAt);
    }

    long ageMillis() {
        return (System.nanoTime() - askedAt) / 1_000_000;
    }
}
