package dev.roundtrip.transcript.check;

import java.util.regex.Pattern;

/** Text from a transcript must not move a terminal's cursor, recolour it or forge a line. */
public final class Terminal {
    private static final Pattern UNPRINTABLE = Pattern.compile("[\\p{Cc}\\p{Cf}\\p{Cs}\\p{Zl}\\p{Zp}]");

    private Terminal() {}

    /** The text as exactly one line, with its line end. */
    public static String line(String text) {
        return UNPRINTABLE.matcher(text).replaceAll(" ").stripTrailing() + "\n";
    }
}
