package dev.roundtrip.api.sse;

import dev.roundtrip.json.Json;
import dev.roundtrip.stream.Event;
import dev.roundtrip.stream.EventId;
import io.vertx.core.buffer.Buffer;

/** Writes an event as any number of SSE frames. */
public interface EventFormat {
    /** Roundtrip's own format: one frame for each event. */
    EventFormat NATIVE =
            (id, event, frames) -> frames.appendString("id: " + id + "\nevent: " + event.type() + "\ndata: ")
                    .appendBytes(Json.bytes(event))
                    .appendString("\n\n");

    void write(EventId id, Event event, Buffer frames);

    /** Adds any last frames. The stream may be ending before its turn has. */
    default void close(Buffer frames) {}
}
