package dev.roundtrip.service;

import io.smallrye.config.ConfigMapping;
import io.smallrye.config.WithDefault;
import java.time.Duration;

@ConfigMapping(prefix = "roundtrip")
interface ViewerConfig {
    /** The longest time for which an event stream stays silent. */
    @WithDefault("15s")
    Duration heartbeat();

    /** A viewer that reads nothing for this long is disconnected. */
    @WithDefault("30s")
    Duration viewerStall();

    /** How many streams and waiting requests one replica holds. */
    @WithDefault("20000")
    int maxViewers();
}
