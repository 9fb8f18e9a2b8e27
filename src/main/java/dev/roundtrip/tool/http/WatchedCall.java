package dev.roundtrip.tool.http;

import dev.roundtrip.tool.CallFailure;
import dev.roundtrip.tool.Dispatch;
import io.quarkus.rest.client.reactive.QuarkusRestClientBuilder;
import io.smallrye.common.vertx.VertxContext;
import io.smallrye.mutiny.Uni;
import io.vertx.core.Context;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClientRequest;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.HttpHeaders;
import jakarta.ws.rs.client.ClientRequestContext;
import jakarta.ws.rs.client.ClientRequestFilter;
import jakarta.ws.rs.client.Entity;
import java.io.IOException;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One call of a REST client's method. The client alone would read a body of any size and hide whether a failed request
 * was sent, so this watches the Vert.x request beneath it. It also does the cancelling: a method that returns a Uni
 * keeps its connection for good if it is cancelled while it waits for one.
 */
public final class WatchedCall<T> {
    private static final Set<String> COMPRESSIONS = Set.of("gzip", "x-gzip", "deflate");

    private final OutgoingRequest request;
    private final Dispatch dispatch;
    private final int textBytes;
    private final int fileBytes;
    private final Supplier<CompletionStage<T>> method;
    private final Promise<HttpAnswer> answer = Promise.promise();
    private final CompletableFuture<T> returned = new CompletableFuture<>();
    private @Nullable HttpClientRequest inFlight;
    private boolean over;

    /** Reading stops soon after {@code textBytes}, or after {@code fileBytes} if the body may be an image or a PDF. */
    public WatchedCall(
            OutgoingRequest request,
            Dispatch dispatch,
            int textBytes,
            int fileBytes,
            Supplier<CompletionStage<T>> method) {
        this.request = request;
        this.dispatch = dispatch;
        this.textBytes = textBytes;
        this.fileBytes = fileBytes;
        this.method = method;
    }

    /** Adds the hooks that a client needs for its methods to be called through this class. */
    public static QuarkusRestClientBuilder hooked(QuarkusRestClientBuilder builder) {
        return builder.register((ClientRequestFilter) outgoing -> current().address(outgoing))
                .httpClientRequestCustomizer(connected -> current().connected(connected));
    }

    /** Calls the method. Subscribe once, on the event loop; cancelling aborts the request. */
    public Uni<HttpAnswer> answer() {
        return Uni.createFrom().emitter(emitter -> {
            emitter.onTermination(() -> dispatch.loop().execute(this::abandon));
            answer.future().onComplete(emitter::complete, emitter::fail);
            Context context = VertxContext.createNewDuplicatedContext();
            context.putLocal(WatchedCall.class, this);
            context.runOnContext(ignored -> Uni.createFrom()
                    .completionStage(method)
                    .onFailure()
                    .invoke(answer::tryFail)
                    .subscribe()
                    .with(returned::complete, returned::completeExceptionally));
        });
    }

    /** What the method returns, which is known only after an answer that was not cut. */
    public Uni<T> returned() {
        return Uni.createFrom().completionStage(returned);
    }

    /** Each call runs in a Vert.x context of its own, which is how the hooks find it. */
    private static WatchedCall<?> current() {
        return Vertx.currentContext().getLocal(WatchedCall.class);
    }

    private void address(ClientRequestContext outgoing) {
        outgoing.setMethod(request.method());
        outgoing.setUri(request.uri());
        // A body that is compressed all the same is inflated, but asking for that would only cost CPU.
        outgoing.getHeaders().putSingle("Accept-Encoding", "identity");
        outgoing.getHeaders().remove("Accept");
        dispatch.putIdentity(outgoing.getHeaders()::putSingle);
        request.headers().forEach(outgoing.getHeaders()::putSingle);
        Entity<byte[]> body = request.body();
        if (body != null) {
            outgoing.getHeaders().remove("Content-Type");
            outgoing.setEntity(body.getEntity(), body.getAnnotations(), body.getMediaType());
        }
    }

    private void connected(HttpClientRequest connected) {
        // The REST client reports failures; without a handler Vert.x would log them too.
        inFlight = connected.exceptionHandler(failure -> {});
        if (over) {
            abandon();
        } else {
            dispatch.sent().set(true);
            connected.response().onSuccess(this::read);
        }
    }

    private void abandon() {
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
            answer.tryComplete(new HttpAnswer(status, type, body.getBytes(), true));
            return;
        }

        int limit = status / 100 == 2 && mayBeMedia(type) ? Math.max(textBytes, fileBytes) : textBytes;
        String encoding = Objects.requireNonNullElse(response.getHeader(HttpHeaders.CONTENT_ENCODING), "")
                .toLowerCase(Locale.ROOT);
        // Data that does not compress is a little longer than what it stands for.
        int readLimit = COMPRESSIONS.contains(encoding) ? limit + limit / 8 + 1024 : limit;
        response.exceptionHandler(answer::tryFail)
                .handler(chunk -> {
                    if (!over && body.appendBuffer(chunk).length() > readLimit) {
                        finish(new HttpAnswer(status, type, body.getBytes(), true), encoding, limit);
                    }
                })
                .endHandler(ended -> {
                    inFlight = null;
                    finish(new HttpAnswer(status, type, body.getBytes(), false), encoding, limit);
                });
    }

    /** Vert.x could inflate the body, but it passes a stream that was cut short for a whole one. */
    private void finish(HttpAnswer read, String encoding, int limit) {
        try {
            answer.tryComplete(
                    COMPRESSIONS.contains(encoding) && read.body().length > 0 ? read.inflated(encoding, limit) : read);
        } catch (IOException broken) {
            answer.tryFail(new CallFailure("its compressed answer is damaged or cut short"));
        }
    }

    private static boolean mayBeMedia(String type) {
        return type.startsWith("image/") || type.startsWith("application/pdf") || type.contains("octet-stream");
    }
}
