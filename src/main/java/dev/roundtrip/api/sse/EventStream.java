package dev.roundtrip.api.sse;

import dev.roundtrip.service.EventFeed;
import dev.roundtrip.service.Viewer;
import dev.roundtrip.stream.EventReader.Item;
import io.smallrye.mutiny.Uni;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.core.http.HttpVersion;
import io.vertx.core.net.impl.ConnectionBase;
import java.time.Duration;
import java.util.List;

/** One SSE response. It reads further events only when the socket has room, so a slow viewer costs no memory. */
public final class EventStream implements Viewer {
    private static final String HEARTBEAT = ":\n\n";

    private final HttpServerRequest request;
    private final HttpServerResponse response;
    private final EventFeed feed;
    private final EventFormat format;
    private final Runnable onEnd;
    private boolean reading;
    private boolean pumping;
    private boolean stale;
    private boolean quiet;
    private boolean ended;
    private long fullSince;

    private EventStream(HttpServerRequest request, EventFeed feed, EventFormat format, Runnable onEnd) {
        this.request = request;
        this.response = request.response();
        this.feed = feed;
        this.format = format;
        this.onEnd = onEnd;
    }

    /** Answers the request with the feed's events, and completes when the stream has ended. */
    public static Uni<Void> send(HttpServerRequest request, EventFeed feed, EventFormat format) {
        return request.method().equals(HttpMethod.HEAD)
                ? Uni.createFrom().voidItem()
                : feed.follow(onEnd -> new EventStream(request, feed, format, onEnd));
    }

    @Override
    public void start() {
        response.setChunked(true)
                .putHeader("Content-Type", "text/event-stream")
                .putHeader("Cache-Control", "no-cache, no-transform")
                .putHeader("X-Accel-Buffering", "no")
                .drainHandler(drained -> onChange());
        onChange();
        if (!ended && !response.headWritten()) {
            emit(Buffer.buffer(HEARTBEAT));
        }
    }

    /** Writes all that can be written. It is also called when the socket has room again. */
    @Override
    public void onChange() {
        stale = true;
        if (pumping) {
            return;
        }
        pumping = true;
        while (stale && !reading && !ended) {
            if (response.closed() || feed.isDone()) {
                end();
            } else if (response.writeQueueFull()) {
                break;
            } else {
                stale = false;
                reading = true;
                feed.next().subscribe().with(this::write, failure -> end());
            }
        }
        pumping = false;
    }

    private void write(List<Item> items) {
        reading = false;
        fullSince = 0;
        Buffer frames = Buffer.buffer(256 * items.size());
        for (Item item : items) {
            format.write(item.id(), item.event(), frames);
        }
        if (feed.isDone()) {
            end(frames);
            return;
        }
        if (frames.length() > 0) {
            emit(frames);
        }
        if (stale || feed.isBehind()) {
            onChange();
        }
    }

    @Override
    public void tick(Duration stall) {
        long now = System.currentTimeMillis();
        if (response.closed() || feed.hasExpired()) {
            end();
        } else if (!response.writeQueueFull()) {
            if (quiet) {
                emit(Buffer.buffer(HEARTBEAT));
            }
            quiet = true;
            fullSince = 0;
        } else if (fullSince == 0) {
            fullSince = now;
        } else if (now - fullSince >= stall.toMillis()) {
            drop();
        }
    }

    private void emit(Buffer frames) {
        quiet = false;
        if (!ended && !response.closed()) {
            response.write(frames);
        }
    }

    @Override
    public void end() {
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
        if (request.version() == HttpVersion.HTTP_2) {
            response.reset();
        } else {
            var unused = ((ConnectionBase) request.connection())
                    .channelHandlerContext()
                    .close();
        }
        onEnd.run();
    }
}
