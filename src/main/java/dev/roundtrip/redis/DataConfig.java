package dev.roundtrip.redis;

import io.smallrye.config.ConfigMapping;
import io.smallrye.config.WithDefault;
import java.nio.file.Path;

/** {@code ROUNDTRIP_DATA}: the folder in which the embedded Redis keeps its files. */
@ConfigMapping(prefix = "roundtrip")
interface DataConfig {
    String DEFAULT = "data";

    @WithDefault(DEFAULT)
    Path data();
}
