package dev.roundtrip.limit;

import io.smallrye.config.ConfigMapping;
import io.smallrye.config.WithDefault;
import java.time.Duration;
import java.util.Optional;

/** The bounds of one replica. */
@ConfigMapping(prefix = "roundtrip")
public interface TurnConfig {
    /** How long a shutdown waits for tools in flight. */
    @WithDefault("35s")
    Duration drain();

    /** Sessions with a running or queued turn. */
    @WithDefault("15000")
    int maxTurns();

    /** Turns that wait for room under an agent's {@code concurrency}. */
    @WithDefault("1000")
    int agentQueue();

    /** Turns that wait behind the current one of their session. */
    @WithDefault("32")
    int sessionQueue();

    /** Further tries of a model call after transient failures. */
    @WithDefault("4")
    int retries();

    /** When Redis was last restored from a backup, as an ISO 8601 time with its zone. */
    Optional<String> restoredAt();
}
