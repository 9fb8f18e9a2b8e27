package dev.roundtrip.tool.mcp;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.roundtrip.outbound.SseParser;
import io.vertx.core.buffer.Buffer;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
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
    Flux<String> data(ResponseBody body) {
        var reader = new ConnectionReader();
        return body.chunks()
                .concatMap(chunk -> Mono.fromCallable(() -> reader.read(chunk)))
                .concatWith(Mono.fromCallable(() -> reader.read(null)))
                .concatMapIterable(texts -> texts);
    }

    private final class ConnectionReader implements SseParser.EventHandler {
        private final SseParser parser = new SseParser(this);
        private final List<String> texts = new ArrayList<>();
        private @Nullable String id;

        /** The events that end in this chunk, or with null at the end of the body. */
        List<String> read(@Nullable Buffer chunk) throws IOException {
            texts.clear();
            if (chunk == null) {
                parser.end();
            } else {
                parser.feed(chunk);
            }
            if (parser.pendingBytes() > ResponseBody.MAX_BYTES) {
                throw ResponseBody.tooLarge();
            }
            return List.copyOf(texts);
        }

        @Override
        public void event(String name, byte[] data, int from, int to) {
            String text = new String(data, from, to - from, UTF_8).strip();
            if (!text.isEmpty()) {
                texts.add(text);
            }
        }

        @Override
        public void otherLine(byte[] bytes, int from, int to) {
            String line = new String(bytes, from, to - from, UTF_8);
            String value = line.substring(line.indexOf(':') + 1).strip();
            if (line.startsWith("id:")) {
                id = value;
            } else if (line.startsWith("retry:") && value.matches("\\d{1,9}")) {
                retry = Duration.ofMillis(Math.max(SHORTEST_RETRY_MILLIS, Long.parseLong(value)));
            }
        }

        /** An id counts only once its event is whole, or resuming would skip the rest of that event. */
        @Override
        public void eventEnded() {
            lastId = id == null ? lastId : id;
        }
    }
}
