package dev.roundtrip.outbound;

import java.time.Duration;

/** Puts timeouts into error messages. */
public final class Timeouts {
    private Timeouts() {}

    /** As it is written in a setting or an agent file, such as {@code 10s} or {@code 250ms}. */
    public static String text(Duration timeout) {
        return timeout.toMillisPart() == 0 ? timeout.toSeconds() + "s" : timeout.toMillis() + "ms";
    }
}
