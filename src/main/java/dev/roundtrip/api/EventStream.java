package dev.roundtrip.api;

import dev.roundtrip.json.Json;
import dev.roundtrip.stream.Event;
import dev.roundtrip.stream.EventId;
import dev.roundtrip.stream.EventReader;
import dev.roundtrip.stream.EventReader.Item;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.core.http.HttpVersion;
import io.vertx.core.net.impl.ConnectionBase;
import java.time.Duration;
import java.util.List;

/** One SSE response. It reads on only when the socket has taken what it wrote, so a slow viewer costs no memory. */
public final class EventStream {
    static final String MEDIA_TYPE = "text/event-stream";

    /** Writes an event as any number of SSE frames. */
    public interface Format {
        void write(EventId id, Event event, Buffer frames);

        /** Adds any last frames. The stream may be ending before its turn has. */
        default void close(Buffer frames) {}
    }

    static final Format NATIVE =
            (id, event, frames) -> frames.appendString("id: " + id + "\nevent: " + event.type() + "\ndata: ")
                    .appendBytes(Json.bytes(event))
                    .appendString("\n\n");

    private static final String HEARTBEAT = ":\n\n";

    private final Exchange exchange;
    private final HttpServerResponse response;
    private final EventReader reader;
    private final Format format;
    private final Duration stall;
    private final Runnable onEnd;
    private boolean reading;
    private boolean pumping;
    private boolean stale;
    private boolean quiet;
    private boolean ended;
    private long fullSince;

    EventStream(Exchange exchange, EventReader reader, Format format, Duration stall, Runnable onEnd) {
        this.exchange = exchange;
        this.response = exchange.http().response();
        this.reader = reader;
        this.format = format;
        this.stall = stall;
        this.onEnd = onEnd;
    }

    void start() {
        response.setChunked(true)
                .putHeader("Content-Type", MEDIA_TYPE)
                .putHeader("Cache-Control", "no-cache, no-transform")
                .putHeader("X-Accel-Buffering", "no")
                .drainHandler(drained -> pump());
        pump();
        if (!ended && !response.headWritten()) {
            send(Buffer.buffer(HEARTBEAT));
        }
    }

    /** The session has changed, or the socket has room again. */
    void pump() {
        stale = true;
        if (pumping) {
            return;
        }
        pumping = true;
        while (stale && !reading && !ended) {
            if (response.closed() || reader.isDone()) {
                end();
            } else if (response.writeQueueFull()) {
                break;
            } else {
                stale = false;
                reading = true;
                reader.next().subscribe().with(this::write, failure -> end());
            }
        }
        pumping = false;
    }

    private void write(List<Item> items) {
        reading = false;
        fullSince = 0;
        Buffer frames = Buffer.buffer(256 * items.size());
        for (Item item : items) {
            exchange.visible(item.event()).ifPresent(event -> format.write(item.id(), event, frames));
        }
        if (reader.isDone()) {
            end(frames);
            return;
        }
        if (frames.length() > 0) {
            send(frames);
        }
        if (stale || reader.isBehind()) {
            pump();
        }
    }

    /** Comes twice in each heartbeat interval. */
    void tick() {
        long now = System.currentTimeMillis();
        if (response.closed() || now >= exchange.caller().expiresAt()) {
            end();
        } else if (!response.writeQueueFull()) {
            if (quiet) {
                send(Buffer.buffer(HEARTBEAT));
            }
            quiet = true;
            fullSince = 0;
        } else if (fullSince == 0) {
            fullSince = now;
        } else if (now - fullSince >= stall.toMillis()) {
            drop();
        }
    }

    private void send(Buffer frames) {
        quiet = false;
        if (!ended && !response.closed()) {
            response.write(frames);
        }
    }

    void end() {
        end(Buffer.buffer(0));
    }

    private void end(Buffer last) {
        if (!ended) {
            ended = true;
            if (!response.closed() && !response.ended()) {
                format.close(last);
                response.end(last);
            }
            onEnd.run();
        }
    }

    /** An orderly close would wait for the viewer to read what is queued. */
    private void drop() {
        ended = true;
        if (exchange.http().request().version() == HttpVersion.HTTP_2) {
            response.reset();
        } else {
            var unused = ((ConnectionBase) exchange.http().request().connection())
                    .channelHandlerContext()
                    .close();
        }
        onEnd.run();
    }
}
