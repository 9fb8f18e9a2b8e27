package dev.roundtrip.tool.mcp;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.roundtrip.json.Json;
import io.modelcontextprotocol.client.transport.ResponseBodyHandlers;
import io.modelcontextprotocol.spec.HttpHeaders;
import java.io.IOException;
import java.net.ConnectException;
import java.net.URI;
import java.net.http.HttpConnectTimeoutException;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import javax.net.ssl.SSLHandshakeException;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * One request over Streamable HTTP, and its answer. The request is posted once: the JDK's client follows no redirect,
 * and repeats a POST only when it could not connect.
 */
final class RpcExchange {
    private static final AtomicLong IDS = new AtomicLong();
    private static final int METHOD_NOT_FOUND = -32601;

    private final long id = IDS.incrementAndGet();
    private final ResumableEvents events = new ResumableEvents();
    private final McpCaller caller;
    private final String method;
    private final ObjectNode params;
    private final Map<String, String> mirrored;
    private volatile Connection connection;

    /** @param mirrored the arguments that the stateless revision repeats in headers */
    RpcExchange(
            Connection connection, McpCaller caller, String method, ObjectNode params, Map<String, String> mirrored) {
        this.connection = connection;
        this.caller = caller;
        this.method = method;
        this.params = params;
        this.mirrored = mirrored;
    }

    long id() {
        return id;
    }

    /** After {@code initialize}, it has the session that the server began. */
    Connection connection() {
        return connection;
    }

    /** Fails with an {@link ErrorAnswer} if the server answers anything but a result. */
    Mono<JsonNode> result() {
        // Sent is noted before the sink looks for a cancel, so a call never leaves after it was reported as unsent.
        return Mono.<HttpRequest>create(sink -> {
                    HttpRequest request = request();
                    caller.onSent().accept(true);
                    sink.success(request);
                })
                .flatMap(request -> ResponseBodyHandlers.sendAsync(connection.http(), request))
                .doOnError(
                        RpcExchange::neverConnected, failure -> caller.onSent().accept(false))
                .doOnNext(this::noteSession)
                .flatMap(response -> read(new ResponseBody(response)));
    }

    static boolean neverConnected(Throwable failure) {
        return failure instanceof ConnectException
                || failure instanceof HttpConnectTimeoutException
                || failure instanceof SSLHandshakeException;
    }

    private HttpRequest request() {
        boolean stateless = connection.isStateless();
        ObjectNode message = Json.object()
                .put("id", id)
                .put("method", method)
                .set("params", stateless ? StatelessRevision.withMeta(params) : params);
        HttpRequest.Builder request = connection.post(message, caller);
        if (stateless) {
            StatelessRevision.headers(method, id, params, mirrored).forEach(request::setHeader);
        }
        return request.build();
    }

    private void noteSession(HttpResponse<?> response) {
        if (connection.revision() == null) {
            response.headers()
                    .firstValue(HttpHeaders.MCP_SESSION_ID)
                    .ifPresent(session -> connection = connection.inSession(session));
        }
    }

    private Mono<JsonNode> read(ResponseBody body) {
        HttpResponse<?> response = body.response();
        boolean succeeded = response.statusCode() / 100 == 2;
        if (succeeded && body.isEventStream()) {
            return answerAmong(events.data(body).concatWith(resumptions()), true)
                    .switchIfEmpty(Mono.error(() -> new IOException("The stream ended without an answer")))
                    .map(answer -> resultOf(answer, response, ""));
        }
        Mono<String> text = body.isEventStream() ? events.data(body).last("") : body.text();
        return (succeeded ? text : text.onErrorReturn(""))
                .flatMap(whole -> answerAmong(Flux.just(whole), succeeded)
                        .defaultIfEmpty(MissingNode.getInstance())
                        .map(answer -> resultOf(answer, response, whole)));
    }

    /** In the revisions with sessions a server may close a stream that has ids. Reading on sends no call again. */
    private Flux<String> resumptions() {
        if (connection.isStateless()) {
            return Flux.empty();
        }
        return Mono.fromSupplier(events::lastId)
                .delayUntil(last -> Mono.delay(events.retry()))
                .flatMap(last -> ResponseBodyHandlers.sendAsync(connection.http(), connection.resumption(last, caller)))
                .flatMapMany(response -> response.statusCode() == 200
                        ? events.data(new ResponseBody(response))
                        : ResponseBodyHandlers.<String>cancel(response.body())
                                .concatWith(Mono.error(new IOException())))
                // Without its cause: a refused connection here does not mean that the call was never sent.
                .onErrorMap(failure -> new IOException("The stream cannot be resumed"))
                .repeat(() -> events.lastId() != null);
    }

    private Mono<JsonNode> answerAmong(Flux<String> texts, boolean succeeded) {
        return texts.concatMapIterable(RpcExchange::messages)
                .doOnNext(this::replyIfAsked)
                .filter(message -> isAnswer(message, succeeded))
                .next();
    }

    /** Revision 2025-03-26 allows a batch. Text that is not JSON, such as a keep-alive, holds no message. */
    private static Iterable<JsonNode> messages(String text) {
        try {
            JsonNode json = Json.MAPPER.readTree(text);
            return json.isArray() ? json : List.of(json);
        } catch (JsonProcessingException e) {
            return List.of();
        }
    }

    /** A server that refuses a request before it reads it cannot give its id, and some make one up. */
    private boolean isAnswer(JsonNode message, boolean succeeded) {
        if (message.hasNonNull("error")) {
            return !succeeded || hasOwnId(message) || !message.path("id").isNumber();
        }
        return message.has("result") && hasOwnId(message);
    }

    private boolean hasOwnId(JsonNode message) {
        return message.path("id").asText().equals(Long.toString(id));
    }

    /** A server that asks something, such as for sampling, waits for the reply before it ends the call. */
    private void replyIfAsked(JsonNode message) {
        if (message.has("method") && message.hasNonNull("id") && !connection.isStateless()) {
            ObjectNode reply = Json.object().set("id", message.get("id"));
            if (message.path("method").asText().equals("ping")) {
                reply.putObject("result");
            } else {
                reply.putObject("error").put("code", METHOD_NOT_FOUND).put("message", "Method not found");
            }
            connection.tell(reply, caller).onErrorComplete().subscribe();
        }
    }

    private JsonNode resultOf(JsonNode answer, HttpResponse<?> response, String body) {
        int status = response.statusCode();
        if (status / 100 == 2
                && !answer.hasNonNull("error")
                && answer.path("result").isObject()) {
            return answer.path("result");
        }
        JsonNode code = answer.at("/error/code");
        boolean rpc = code.isInt() && (answer.has("jsonrpc") || hasOwnId(answer));
        throw new ErrorAnswer(
                method,
                status,
                rpc ? code.intValue() : null,
                rpc ? answer.at("/error/message").asText() : body,
                hasOwnId(answer),
                status / 100 == 3 ? location(response) : null);
    }

    private static @Nullable URI location(HttpResponse<?> response) {
        try {
            return response.headers()
                    .firstValue("Location")
                    .map(response.uri()::resolve)
                    .orElse(null);
        } catch (IllegalArgumentException e) {
            return null;
        }
    }
}
