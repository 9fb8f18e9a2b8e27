package dev.roundtrip.redis;

import io.smallrye.config.ConfigMapping;
import io.smallrye.config.WithDefault;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;

/** The settings of docs/redis.md. */
@ConfigMapping(prefix = "roundtrip.redis")
public interface RedisSettings {

    /** {@code REDIS_URL}. */
    Optional<String> url();

    /** The deadline of a command. */
    @WithDefault("3s")
    Duration timeout();

    /** How many replicas must have a durable write, as far as its master has that many. */
    @WithDefault("1")
    int replicas();

    /** Whether to refuse a master that has neither an append-only file nor a replica. */
    @WithDefault("true")
    boolean requireDurable();

    /** How many commands may be unanswered before more are refused. */
    @WithDefault("40000")
    int maxInFlight();

    /** A PEM file of the authorities to trust in place of the JVM's. */
    Optional<Path> ca();

    /** Whether to start a Redis of our own when there is no URL. */
    @WithDefault("true")
    boolean embedded();

    /** The program to run as the embedded Redis, in place of the bundled one. */
    Optional<String> binary();
}
