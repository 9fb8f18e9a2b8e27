package dev.roundtrip.settings;

import dev.roundtrip.tool.catalog.Agents;
import io.quarkus.runtime.StartupEvent;
import io.quarkus.runtime.configuration.ConfigurationException;
import io.smallrye.config.SmallRyeConfig;
import jakarta.annotation.Priority;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.spi.BeanManager;
import jakarta.inject.Singleton;

/** Stops the start if a setting would be ignored or misread. */
@Singleton
final class SettingsCheck {

    /** Comes first, because a misspelt setting often causes some other refusal that does not name it. */
    void check(@Observes @Priority(-1) StartupEvent start, SmallRyeConfig config, BeanManager beans, Agents agents) {
        var faults = new SettingsReview(config, DeclaredSettings.of(beans), agents.variables()).faults();
        if (!faults.isEmpty()) {
            throw new ConfigurationException(String.join("\n", faults));
        }
    }
}
