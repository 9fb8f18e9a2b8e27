package dev.roundtrip.model;

import static java.util.stream.Collectors.toMap;

import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The events of the API's stream that matter. All others are skipped unread. */
enum ApiEvent {
    CONTENT_BLOCK_DELTA,
    CONTENT_BLOCK_START,
    CONTENT_BLOCK_STOP,
    MESSAGE_START,
    MESSAGE_DELTA,
    MESSAGE_STOP,
    ERROR,
    /** An event without a name, or a reply that comes whole. */
    MESSAGE;

    private static final Map<String, ApiEvent> BY_NAME =
            Stream.of(values()).collect(toMap(event -> event.name().toLowerCase(Locale.ROOT), event -> event));

    static @Nullable ApiEvent named(String name) {
        return BY_NAME.get(name);
    }
}
