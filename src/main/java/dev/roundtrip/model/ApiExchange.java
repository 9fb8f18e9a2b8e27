package dev.roundtrip.model;

import static dev.roundtrip.model.ModelOutcome.FailureKind.FATAL;
import static dev.roundtrip.model.ModelOutcome.FailureKind.TRANSIENT;

import dev.roundtrip.model.ModelOutcome.Failed;
import dev.roundtrip.model.ModelOutcome.FailureKind;
import dev.roundtrip.model.ModelOutcome.Replied;
import dev.roundtrip.outbound.Timeouts;
import dev.roundtrip.runtime.EventLoop;
import dev.roundtrip.runtime.Scheduler.Timer;
import io.netty.buffer.ByteBuf;
import io.vertx.core.Future;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.ConnectionPoolTooBusyException;
import io.vertx.core.http.HttpClientRequest;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.HttpHeaders;
import java.io.IOException;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** One HTTP exchange with the Messages API, from its wait for a connection to its one outcome. */
final class ApiExchange {
    private static final Logger LOG = Logger.getLogger(ApiExchange.class);
    private static final int MAX_ERROR_BYTES = 64 * 1024;
    private static final int MAX_DETAIL_CHARS = 2000;

    private final EventLoop loop;
    private final ModelConfig config;
    private final ApiEndpoint endpoint;
    private final ReplyAssembler assembler;
    private final Consumer<ModelOutcome> outcome;

    private Timer timer = Timer.NONE;
    private @Nullable HttpClientRequest request;
    private @Nullable HttpClientResponse response;
    private long startedAt;
    private long heardAt;
    private long received;
    private boolean settled;

    ApiExchange(
            EventLoop loop,
            ModelConfig config,
            ApiEndpoint endpoint,
            ReplyAssembler assembler,
            Consumer<ModelOutcome> outcome) {
        this.loop = loop;
        this.config = config;
        this.endpoint = endpoint;
        this.assembler = assembler;
        this.outcome = outcome;
    }

    void start(long pauseMillis, Supplier<Future<HttpClientRequest>> connect, Supplier<ByteBuf> body) {
        if (pauseMillis > 0) {
            timer = loop.after(pauseMillis, () -> send(connect, body));
        } else {
            send(connect, body);
        }
    }

    /** Does nothing once there is an outcome, so a finished reply keeps its connection for the next call. */
    void cancel() {
        if (!settled) {
            settled = true;
            close();
        }
    }

    private void send(Supplier<Future<HttpClientRequest>> connect, Supplier<ByteBuf> body) {
        startedAt = heardAt = System.nanoTime();
        watchDeadlines();
        try {
            connect.get().onComplete(connected -> write(connected, body), this::connectionFailed);
        } catch (RuntimeException e) {
            bug(e);
        }
    }

    // Vert.x 4 has no other way to send a Netty buffer without copying it.
    @SuppressWarnings("deprecation")
    private void write(HttpClientRequest connected, Supplier<ByteBuf> body) {
        request = connected.exceptionHandler(this::connectionFailed);
        if (settled) {
            close();
            return;
        }
        try {
            connected.response().onComplete(this::read, this::connectionFailed);
            ByteBuf bytes = body.get();
            // Vert.x never releases what it is given, but it always reports the end of a write.
            connected.end(Buffer.buffer(bytes)).onComplete(written -> bytes.release());
        } catch (RuntimeException e) {
            bug(e);
        }
    }

    private void read(HttpClientResponse head) {
        response = head;
        heardAt = System.nanoTime();
        if (config.idleTimeout().compareTo(config.firstByteTimeout()) < 0 && !settled) {
            timer.cancel();
            watchDeadlines();
        }
        head.exceptionHandler(this::connectionFailed);
        if (head.statusCode() == 200) {
            var body = new ReplyBody(assembler, head.getHeader(HttpHeaders.CONTENT_TYPE));
            head.handler(chunk -> readReply(body, chunk)).endHandler(end -> replyEnded(body));
        } else {
            readError(head);
        }
    }

    private void readReply(ReplyBody body, Buffer chunk) {
        heardAt = System.nanoTime();
        received += chunk.length();
        if (received > config.maxReplyBytes()) {
            fail(FATAL, "model_reply_too_large", "The reply is over " + config.maxReplyBytes() + " bytes.");
        } else if (!settled) {
            assemble(() -> body.feed(chunk));
        }
    }

    private void replyEnded(ReplyBody body) {
        release();
        if (!settled) {
            assemble(body::end);
        }
        fail(TRANSIENT, "model_stream_cut", "The model's stream ended before message_stop.");
    }

    private interface Reading {
        void run() throws IOException;
    }

    private void assemble(Reading reading) {
        try {
            reading.run();
            if (assembler.complete()) {
                settle(new Replied(assembler.reply()));
            }
        } catch (NoReply e) {
            fail(e.error());
        } catch (IOException e) {
            fail(TRANSIENT, "model_bad_stream", "The model's stream is malformed: " + e.getMessage());
        } catch (RuntimeException e) {
            bug(e);
        }
    }

    private void readError(HttpClientResponse head) {
        Buffer body = Buffer.buffer();
        Runnable report = () -> fail(ApiError.ofResponse(head.statusCode(), head.headers(), body.toString()));
        head.handler(chunk -> {
            if (body.appendBuffer(chunk).length() > MAX_ERROR_BYTES) {
                report.run();
            }
        });
        head.exceptionHandler(cut -> report.run()).endHandler(end -> {
            release();
            report.run();
        });
    }

    /** One timer serves every deadline: when it fires it looks at the time of the last chunk, and sets itself anew. */
    private void watchDeadlines() {
        long now = System.nanoTime();
        Duration silence = response == null ? config.firstByteTimeout() : config.idleTimeout();
        long untilSilent = silence.toNanos() - (now - heardAt);
        long untilTotal = config.totalTimeout().toNanos() - (now - startedAt);
        if (untilTotal <= 0) {
            fail(TRANSIENT, "model_timeout", "The reply took over " + Timeouts.text(config.totalTimeout()) + ".");
        } else if (untilSilent <= 0) {
            fail(TRANSIENT, "model_timeout", "The model sent nothing for " + Timeouts.text(silence) + ".");
        } else {
            long millis = TimeUnit.NANOSECONDS.toMillis(Math.min(untilSilent, untilTotal)) + 1;
            timer = loop.after(millis, this::watchDeadlines);
        }
    }

    private void connectionFailed(Throwable cause) {
        if (cause instanceof ConnectionPoolTooBusyException) {
            fail(TRANSIENT, "model_busy", "All " + config.maxStreams() + " model connections are in use.");
        } else {
            String code = response == null ? "model_unreachable" : "model_stream_cut";
            fail(TRANSIENT, code, "The connection to the model failed: " + reason(cause));
        }
    }

    /** The innermost message says the most, such as why a certificate was refused. */
    private static String reason(Throwable failure) {
        return failure.getCause() != null
                ? reason(failure.getCause())
                : Objects.requireNonNullElse(
                        failure.getMessage(), failure.getClass().getSimpleName());
    }

    private void bug(RuntimeException e) {
        LOG.error("A model call failed inside Roundtrip", e);
        fail(FATAL, "internal_error", "The model call failed inside Roundtrip; its log has the cause.");
    }

    private void fail(FailureKind kind, String code, String detail) {
        fail(ApiError.own(kind, code, detail));
    }

    private void fail(ApiError error) {
        // Closing reports a failure of its own, which must not take this one's place.
        boolean first = !settled;
        settled = true;
        close();
        if (first) {
            String id = error.requestId() != null || response == null
                    ? error.requestId()
                    : response.getHeader("request-id");
            String safe = endpoint.withoutKey(error.message());
            String brief = safe.substring(0, Math.min(safe.length(), MAX_DETAIL_CHARS));
            outcome.accept(new Failed(
                    error.kind(), error.code(), brief, id, error.retryAfter(), assembler.usage(), error.details()));
        }
    }

    private void settle(Replied replied) {
        if (!settled) {
            settled = true;
            outcome.accept(replied);
        }
    }

    /** The response has ended, and its connection belongs to the pool again. */
    private void release() {
        timer.cancel();
        request = null;
    }

    private void close() {
        HttpClientRequest open = request;
        release();
        assembler.abandon();
        if (open != null) {
            open.reset();
        }
    }
}
