package dev.roundtrip.api;

import dev.roundtrip.problem.Problem;
import dev.roundtrip.runtime.EventLoop;
import dev.roundtrip.runtime.ProblemResponse;
import dev.roundtrip.runtime.Scheduler;
import io.quarkus.runtime.configuration.MemorySize;
import io.quarkus.vertx.http.runtime.RouteConstants;
import io.smallrye.mutiny.Uni;
import io.smallrye.mutiny.subscription.UniEmitter;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.eclipse.microprofile.config.inject.ConfigProperty;

/**
 * Reads the bodies of authenticated requests, and limits the size of each and the total in memory. A byte counts from
 * when it arrives, so a declared length reserves nothing. It stops counting when the response ends, or when the request
 * releases it.
 */
@Singleton
final class Uploads {
    private static final String KEY = Uploads.class.getName();

    /** Bodies up to this size have a further budget, so that they are still taken when large ones have used theirs. */
    private static final int SMALL = 64 << 10;

    /** A client may look at a refusal only once it has sent everything, so this much is read and dropped. */
    private static final long MAX_DROPPED = 256L << 20;

    private final AtomicLong held = new AtomicLong();
    private final EventLoop loop;
    private final Duration timeout;
    private final long maxBody;
    private final long roomForLarge;
    private final long roomForSmall;

    Uploads(
            EventLoop loop,
            ApiConfig config,
            @ConfigProperty(name = "quarkus.http.limits.max-body-size") MemorySize maxBody) {
        this.loop = loop;
        this.timeout = config.bodyTimeout();
        this.maxBody = maxBody.asLongValue();
        // On its way to Redis and the model, a body takes about ten times its size.
        long heap = Runtime.getRuntime().maxMemory();
        roomForLarge = Math.max(this.maxBody + heap / 256, heap / 32);
        roomForSmall = roomForLarge + heap / 16;
    }

    /** The handler runs after authentication, and before Quarkus would refuse a large body without giving a reason. */
    void register(@Observes Router router) {
        router.route().order(RouteConstants.ROUTE_ORDER_UPLOAD_LIMIT - 1).handler(http -> {
            boolean hasBody = http.request().method().equals(HttpMethod.POST)
                    || http.request().headers().contains(HttpHeaders.CONTENT_LENGTH);
            if (hasBody && http.normalizedPath().startsWith("/v1")) {
                new Upload(http).admit();
            } else {
                http.next();
            }
        });
    }

    /** Starts to read the body when it is subscribed to. */
    static Uni<byte[]> bodyOf(RoutingContext http) {
        Upload upload = http.get(KEY);
        return Uni.createFrom().<byte[]>emitter(upload::read);
    }

    static void release(RoutingContext http, long bytes) {
        http.<Upload>get(KEY).release(bytes);
    }

    private Problem tooLarge() {
        return new Problem(
                413, "body_too_large", "The body is larger than " + maxBody + " bytes (ROUNDTRIP_MAX_BODY).");
    }

    private final class Upload {
        private final RoutingContext http;
        private final HttpServerRequest request;
        private final boolean asksFirst;
        private final AtomicLong charged = new AtomicLong();
        private Buffer body = Buffer.buffer(0);
        private long received;
        private boolean dropping;

        Upload(RoutingContext http) {
            this.http = http;
            this.request = http.request();
            this.asksFirst = request.headers().contains(HttpHeaders.EXPECT, HttpHeaders.CONTINUE, true);
        }

        void admit() {
            String declared = request.getHeader(HttpHeaders.CONTENT_LENGTH);
            String encoding = request.getHeader(HttpHeaders.CONTENT_ENCODING);
            if (declared != null && Long.parseLong(declared) > maxBody) {
                refuse(tooLarge());
            } else if (encoding != null && !encoding.equalsIgnoreCase("identity")) {
                refuse(new Problem(415, "unsupported_encoding", "Send the body without `Content-Encoding`."));
            } else {
                // Every body is JSON, whatever `curl -d` or `fetch` call it.
                request.headers().set(HttpHeaders.CONTENT_TYPE, "application/json");
                http.put(KEY, this).next();
            }
        }

        private void refuse(Problem problem) {
            dropping = true;
            ProblemResponse.write(http, problem);
            if (!request.isEnded()) {
                request.handler(chunk -> take(chunk, failure -> {})).resume();
            }
        }

        void read(UniEmitter<? super byte[]> reader) {
            if (request.isEnded()) {
                reader.complete(new byte[0]);
                return;
            }
            Scheduler.Timer deadline = loop.after(timeout.toMillis(), () -> reader.fail(tooSlow()));
            reader.onTermination(() -> {
                deadline.cancel();
                dropping = true;
                body = Buffer.buffer(0);
            });
            http.addEndHandler(ended -> {
                release(Long.MAX_VALUE);
                reader.fail(Problem.invalid("malformed_json", "The connection closed before the body ended."));
            });
            if (asksFirst) {
                request.response().writeContinue();
            }
            request.handler(chunk -> take(chunk, reader::fail))
                    .endHandler(ended -> reader.complete(body.getBytes()))
                    .resume();
        }

        /** Any thread may call this, since large bodies are parsed off the loop. */
        void release(long bytes) {
            long before = charged.getAndUpdate(now -> Math.max(0, now - bytes));
            held.addAndGet(-Math.min(bytes, before));
        }

        private void take(Buffer chunk, Consumer<Problem> refusal) {
            received += chunk.length();
            if (dropping) {
                if (received > maxBody + MAX_DROPPED) {
                    request.connection().close();
                }
                return;
            }
            charged.addAndGet(chunk.length());
            long all = held.addAndGet(chunk.length());
            if (received > maxBody) {
                refusal.accept(tooLarge());
            } else if (all > (received <= SMALL ? roomForSmall : roomForLarge)) {
                refusal.accept(Problem.unavailable(
                        "overloaded", "This replica holds as many request bodies as its heap allows. Try again."));
            } else {
                body.appendBuffer(chunk);
            }
        }

        private Problem tooSlow() {
            return new Problem(
                    408,
                    "body_timeout",
                    "The body took more than " + timeout.toSeconds() + "s (ROUNDTRIP_BODY_TIMEOUT).");
        }
    }
}
