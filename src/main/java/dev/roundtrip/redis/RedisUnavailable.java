package dev.roundtrip.redis;

/** Redis is away, slow, full or overloaded. The command may or may not have run, so repeat it only idempotently. */
public final class RedisUnavailable extends RuntimeException {
    private static final long serialVersionUID = 1;

    public RedisUnavailable(String message) {
        super(message, null, false, false);
    }

    public RedisUnavailable(Address address, String trouble) {
        this("Redis at " + address + " " + trouble);
    }
}
