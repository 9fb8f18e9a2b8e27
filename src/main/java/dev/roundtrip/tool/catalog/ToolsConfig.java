package dev.roundtrip.tool.catalog;

import io.smallrye.config.ConfigMapping;
import io.smallrye.config.WithDefault;
import io.smallrye.config.WithName;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;

/** {@code ROUNDTRIP_AGENTS} and the {@code ROUNDTRIP_TOOLS_*} settings; see docs/tools.md. */
@ConfigMapping(prefix = "roundtrip")
interface ToolsConfig {
    Optional<Path> agents();

    /** The most connections to each host. */
    @WithName("tools.max-connections")
    @WithDefault("10000")
    int maxConnections();

    @WithName("tools.connect-timeout")
    @WithDefault("10s")
    Duration connectTimeout();
}
