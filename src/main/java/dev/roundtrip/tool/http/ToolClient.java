package dev.roundtrip.tool.http;

import dev.roundtrip.runtime.EventLoop;
import io.smallrye.mutiny.Uni;
import io.smallrye.mutiny.subscription.UniEmitter;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpClientRequest;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.tracing.TracingPolicy;
import jakarta.ws.rs.RuntimeType;
import jakarta.ws.rs.client.Client;
import jakarta.ws.rs.client.ClientRequestContext;
import jakarta.ws.rs.client.ClientRequestFilter;
import jakarta.ws.rs.client.Entity;
import jakarta.ws.rs.core.MediaType;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import org.jboss.resteasy.reactive.client.api.LoggingScope;
import org.jboss.resteasy.reactive.client.api.QuarkusRestClientProperties;
import org.jboss.resteasy.reactive.client.impl.ClientImpl;
import org.jboss.resteasy.reactive.client.impl.DefaultClientContext;
import org.jboss.resteasy.reactive.client.spi.ResteasyReactiveClientRequestContext;
import org.jboss.resteasy.reactive.common.jaxrs.ConfigurationImpl;
import org.jspecify.annotations.Nullable;

/**
 * The Quarkus REST client, for HTTP tools and guards. Left to itself it would read a body of any size and hide whether
 * a failed request was sent, so each call also watches the request beneath it.
 */
public final class ToolClient implements AutoCloseable {
    private static final String CALL = Call.class.getName();
    /** Below the 5 s after which many servers close an idle connection, so that no call is lost in that race. */
    private static final int IDLE_SECONDS = 4;

    private final EventLoop loop;
    private final Duration connectTimeout;
    private final Client client;

    public record Request(
            String method,
            URI uri,
            Map<String, String> headers,
            @Nullable Body body) {}

    @SuppressWarnings("ArrayRecordComponent") // never compared
    record Body(MediaType type, byte[] bytes) {}

    /** The content type is in lower case, and empty if none was given. */
    @SuppressWarnings("ArrayRecordComponent") // never compared
    public record Answer(int status, String contentType, byte[] body, boolean cut) {
        public boolean succeeded() {
            return status / 100 == 2;
        }
    }

    public ToolClient(Vertx vertx, EventLoop loop, int maxConnections, Duration connectTimeout) {
        this.loop = loop;
        this.connectTimeout = connectTimeout;
        var configuration = new ConfigurationImpl(RuntimeType.CLIENT);
        configuration.property(QuarkusRestClientProperties.CONNECTION_POOL_SIZE, maxConnections);
        configuration.property(QuarkusRestClientProperties.CONNECT_TIMEOUT, (int) connectTimeout.toMillis());
        configuration.property(QuarkusRestClientProperties.CONNECTION_TTL, IDLE_SECONDS);
        configuration.register(new HandOver());
        var context = new DefaultClientContext() {
            @Override
            public Supplier<Vertx> getVertx() {
                return () -> vertx;
            }
        };
        var options = new HttpClientOptions()
                .setTracingPolicy(TracingPolicy.IGNORE)
                .setMaxHeaderSize(65_536)
                .setDecompressionSupported(true);
        client = new ClientImpl(
                options,
                configuration,
                context,
                null,
                null,
                false,
                null,
                LoggingScope.NONE,
                null,
                "Roundtrip",
                null,
                List.of(request -> Vertx.currentContext().<Call>getLocal(CALL).connected(request)));
    }

    public EventLoop loop() {
        return loop;
    }

    public Duration connectTimeout() {
        return connectTimeout;
    }

    /** Subscribe on the loop. Reading stops soon after {@code textBytes}, or {@code fileBytes} of what may be a file. */
    public Uni<Answer> send(Request request, int textBytes, int fileBytes, Runnable onSend) {
        return Uni.createFrom().emitter(emitter -> {
            var call = new Call(emitter, textBytes, fileBytes, onSend);
            emitter.onTermination(() -> loop.execute(call::abandon));
            var builder = client.target(request.uri()).request().property(CALL, call);
            request.headers().forEach(builder::header);
            if (!request.headers().containsKey("Accept-Encoding")) {
                // A body that is compressed all the same is inflated, but asking for that would only cost CPU.
                builder.header("Accept-Encoding", "identity");
            }
            Body body = request.body();
            builder.rx()
                    .method(request.method(), body == null ? null : Entity.entity(body.bytes(), body.type()))
                    .exceptionally(failure -> {
                        emitter.fail(failure);
                        return null;
                    });
        });
    }

    @Override
    public void close() {
        client.close();
    }

    /** Each request runs in a Vert.x context of its own, where the hook on the connection finds its call. */
    private static final class HandOver implements ClientRequestFilter {
        @Override
        public void filter(ClientRequestContext request) {
            ((ResteasyReactiveClientRequestContext) request).getContext().putLocal(CALL, request.getProperty(CALL));
        }
    }

    private static final class Call {
        private final UniEmitter<? super Answer> emitter;
        private final int textBytes;
        private final int fileBytes;
        private final Runnable onSend;
        private @Nullable HttpClientRequest inFlight;
        private boolean over;

        Call(UniEmitter<? super Answer> emitter, int textBytes, int fileBytes, Runnable onSend) {
            this.emitter = emitter;
            this.textBytes = textBytes;
            this.fileBytes = fileBytes;
            this.onSend = onSend;
        }

        void connected(HttpClientRequest request) {
            // The emitter hears of failures through the REST client; without a handler Vert.x would log them too.
            inFlight = request.exceptionHandler(failure -> {});
            if (over) {
                abandon();
            } else {
                onSend.run();
                request.response().onSuccess(this::read);
            }
        }

        void abandon() {
            over = true;
            if (inFlight != null) {
                inFlight.reset();
            }
        }

        private void read(HttpClientResponse response) {
            int status = response.statusCode();
            String type = Objects.requireNonNullElse(response.getHeader(HttpHeaders.CONTENT_TYPE), "")
                    .toLowerCase(Locale.ROOT);
            Buffer body = Buffer.buffer();
            if (type.startsWith("multipart/form-data")) {
                // The REST client would take this body over, and read all of it.
                emitter.complete(new Answer(status, type, body.getBytes(), true));
                return;
            }
            int limit = status / 100 == 2 && mayBeMedia(type) ? Math.max(textBytes, fileBytes) : textBytes;
            response.exceptionHandler(emitter::fail)
                    .handler(chunk -> {
                        if (!over && body.appendBuffer(chunk).length() > limit) {
                            emitter.complete(new Answer(status, type, body.getBytes(), true));
                        }
                    })
                    .endHandler(ended -> {
                        inFlight = null;
                        emitter.complete(new Answer(status, type, body.getBytes(), false));
                    });
        }

        private static boolean mayBeMedia(String type) {
            return type.startsWith("image/") || type.startsWith("application/pdf") || type.contains("octet-stream");
        }
    }
}
