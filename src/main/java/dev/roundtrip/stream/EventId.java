package dev.roundtrip.stream;

import dev.roundtrip.problem.Problem;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A place in a session's events. It means the same on every replica, whether the reply is streaming or stored.
 *
 * @param position how many entries of the log lie before it
 * @param offset how many characters have streamed of the reply that is open there
 * @param stamp the time of the entry before it, or 0 if that is not given. After a failover that lost entries, or in a
 *     new session of the same name, another entry stands at that position, and its time differs
 */
public record EventId(int position, int offset, long stamp) {
    public static final EventId START = before(0);
    private static final Pattern FORM = Pattern.compile("(\\d{1,9})(?:-(\\d{1,9}))?(?:\\.([0-9a-z]{1,12}))?");

    /** The place before the entry at this position. */
    public static EventId before(int position) {
        return new EventId(position, 0, 0);
    }

    public static EventId parse(String text) {
        Matcher id = FORM.matcher(text);
        if (!id.matches()) {
            throw Problem.invalid(
                    "invalid_event_id",
                    "`Last-Event-ID`, `after` or `before` must be the `id` of an event, as it was given.");
        }
        return new EventId(
                Integer.parseInt(id.group(1)),
                id.group(2) == null ? 0 : Integer.parseInt(id.group(2)),
                id.group(3) == null ? 0 : Long.parseLong(id.group(3), Character.MAX_RADIX));
    }

    @Override
    public String toString() {
        return position
                + (offset == 0 ? "" : "-" + offset)
                + (stamp == 0 ? "" : "." + Long.toString(stamp, Character.MAX_RADIX));
    }
}
