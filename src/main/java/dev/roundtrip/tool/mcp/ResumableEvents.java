package dev.roundtrip.tool.mcp;

import java.time.Duration;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** The server-sent events that answer one request, over as many connections as that takes. */
final class ResumableEvents {
    private static final long SHORTEST_RETRY_MILLIS = 100;

    private volatile @Nullable String lastId;
    private volatile Duration retry = Duration.ofSeconds(1);

    @Nullable
    String lastId() {
        return lastId;
    }

    Duration retry() {
        return retry;
    }

    /** The data of each event on one connection. Some servers leave out the blank line after the last one. */
    Flux<String> data(Flux<String> lines) {
        var event = new Event();
        return lines.mapNotNull(event::add).concatWith(Mono.fromSupplier(event::takeData));
    }

    private final class Event {
        private final StringBuilder data = new StringBuilder();
        private @Nullable String id;

        @Nullable
        String add(String line) {
            if (line.isEmpty()) {
                lastId = id == null ? lastId : id;
                return takeData();
            }
            String value = line.substring(line.indexOf(':') + 1).strip();
            if (line.startsWith("data:") && data.append(value).append('\n').length() > ResponseBody.MAX_BYTES) {
                throw ResponseBody.tooLarge();
            } else if (line.startsWith("id:")) {
                id = value;
            } else if (line.startsWith("retry:") && value.matches("\\d{1,9}")) {
                retry = Duration.ofMillis(Math.max(SHORTEST_RETRY_MILLIS, Long.parseLong(value)));
            }
            return null;
        }

        @Nullable
        String takeData() {
            String whole = data.toString();
            data.setLength(0);
            return whole.isBlank() ? null : whole;
        }
    }
}
