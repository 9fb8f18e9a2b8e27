package dev.roundtrip.store;

/** This replica's right to run a session's turns. Redis decides who has it; the clock here only errs on the safe side. */
final class Lease {
    private final Session session;
    private final String token;
    private long askedAt;

    /** The lease ran from no earlier than {@code askedAt}, on {@link System#nanoTime}. */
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
