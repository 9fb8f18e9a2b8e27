package dev.roundtrip.settings;

import io.quarkus.runtime.configuration.DurationConverter;
import java.lang.reflect.Type;
import java.time.Duration;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A property that the service reads. In its name, a star stands for any key of a map. */
record Setting(String name, Type type) {
    static final String PREFIX = "roundtrip.";

    private static final Set<Type> SWITCHES = Set.of(boolean.class, Boolean.class);
    private static final Set<Type> COUNTS = Set.of(int.class, Integer.class, long.class, Long.class);
    private static final Pattern ON_OR_OFF = Pattern.compile("(?i)true|false|yes|no|on|off|1|0");
    private static final Pattern NEVER_ZERO = Pattern.compile(".*(timeout|heartbeat|stall)");

    /** The environment variable that sets a property. */
    static String variable(String property) {
        return property.replaceAll("[^A-Za-z0-9*]", "_").toUpperCase(Locale.ROOT);
    }

    /** Finds the values that Quarkus would take without complaint, but not as they were meant. */
    @Nullable
    String faultIn(String value) {
        if (SWITCHES.contains(type) && !ON_OR_OFF.matcher(value).matches()) {
            return "must be true or false";
        }
        if (COUNTS.contains(type) && value.startsWith("-")) {
            return "must not be negative";
        }
        return type.equals(Duration.class) ? faultInDuration(value) : null;
    }

    private @Nullable String faultInDuration(String value) {
        var duration = DurationConverter.parseDuration(value);
        if (duration.isNegative()) {
            return "must not be negative";
        }
        if (duration.isZero()) {
            return NEVER_ZERO.matcher(name).matches() ? "must be above zero" : null;
        }
        return value.matches("\\+?\\d+") ? "needs a unit, as in " + value + "ms or " + value + "s" : null;
    }
}
