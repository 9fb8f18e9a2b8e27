package dev.roundtrip.loop.run;

import dev.roundtrip.limit.TurnConfig;
import io.quarkus.runtime.Startup;
import io.quarkus.runtime.configuration.ConfigurationException;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;

/** When Redis was last restored from a backup. A turn that is older may have done more than its log shows. */
@Startup
@Singleton
public final class Restore {
    private static final Duration CLOCK_SKEW = Duration.ofMinutes(1);

    private final long millis;

    Restore(TurnConfig config) {
        millis = config.restoredAt().map(Restore::parse).orElse(Instant.EPOCH).toEpochMilli();
    }

    /** 0 if there was no restore. */
    long millis() {
        return millis;
    }

    static Instant parse(String text) {
        try {
            Instant time = OffsetDateTime.parse(text.strip()).toInstant();
            if (time.isAfter(Instant.now().plus(CLOCK_SKEW))) {
                throw new ConfigurationException(
                        "ROUNDTRIP_RESTORED_AT is in the future, so every new turn would count as restored.");
            }
            return time;
        } catch (DateTimeParseException e) {
            throw new ConfigurationException(
                    "ROUNDTRIP_RESTORED_AT must be a time with its zone, such as 2027-01-31T09:30:00Z.");
        }
    }
}
