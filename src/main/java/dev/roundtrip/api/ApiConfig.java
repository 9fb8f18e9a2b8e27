package dev.roundtrip.api;

import io.smallrye.config.ConfigMapping;
import io.smallrye.config.WithDefault;
import java.time.Duration;

@ConfigMapping(prefix = "roundtrip")
interface ApiConfig {
    /** The time within which the whole of a request's body must arrive. */
    @WithDefault("60s")
    Duration bodyTimeout();
}
