package dev.roundtrip.tool.mcp;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.roundtrip.json.Json;
import io.modelcontextprotocol.client.transport.ResponseBodyHandlers;
import io.modelcontextprotocol.spec.HttpHeaders;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/**
 * What a handshake with a server has settled. The HTTP connections beneath it come and go.
 *
 * @param uri the address after redirects
 * @param revision null until the server has answered {@code initialize}
 */
record Connection(
        HttpClient http,
        URI uri,
        @Nullable String revision,
        @Nullable String sessionId,
        JsonNode capabilities) {
    static final Duration NOTICE_TIMEOUT = Duration.ofSeconds(30);

    boolean isStateless() {
        return StatelessRevision.NAME.equals(revision);
    }

    Connection inSession(String id) {
        return new Connection(http, uri, revision, id, capabilities);
    }

    Connection agreedOn(String revision, JsonNode capabilities) {
        return new Connection(http, uri, revision, sessionId, capabilities);
    }

    /** The result of a request other than a tool call. */
    Mono<JsonNode> ask(String method, ObjectNode params, McpCaller caller) {
        return Mono.defer(() -> new RpcExchange(this, caller.unwatched(), method, params, Map.of()).result());
    }

    Mono<Void> announce(String method, ObjectNode params, McpCaller caller) {
        return tell(Json.object().put("method", method).set("params", params), caller);
    }

    /** Sends a message that has no answer. */
    Mono<Void> tell(ObjectNode message, McpCaller caller) {
        return sendAndForget(Mono.fromCallable(() -> post(message, caller).build()));
    }

    Mono<Void> end(McpCaller caller) {
        return sessionId == null
                ? Mono.empty()
                : sendAndForget(
                        Mono.fromCallable(() -> request(caller, false).DELETE().build()));
    }

    HttpRequest.Builder post(ObjectNode message, McpCaller caller) {
        return request(caller, message.path("method").asText().equals(ToolRun.METHOD))
                .setHeader("Content-Type", "application/json")
                .POST(HttpRequest.BodyPublishers.ofByteArray(Json.bytes(message.put("jsonrpc", "2.0"))));
    }

    HttpRequest resumption(String lastEventId, McpCaller caller) {
        return request(caller, false)
                .setHeader(HttpHeaders.LAST_EVENT_ID, lastEventId)
                .build();
    }

    private HttpRequest.Builder request(McpCaller caller, boolean toolCall) {
        // A body that is compressed all the same is inflated, but asking for that would only cost CPU.
        var request = HttpRequest.newBuilder(uri).header("Accept-Encoding", "identity");
        caller.headers().forEach((name, value) -> {
            // A gateway that honours the key would give the call the stored answer of any request before it.
            if (toolCall || !name.equalsIgnoreCase("Idempotency-Key")) {
                request.setHeader(name, value);
            }
        });
        if (sessionId != null) {
            request.setHeader(HttpHeaders.MCP_SESSION_ID, sessionId);
        }
        if (revision != null) {
            request.setHeader(HttpHeaders.PROTOCOL_VERSION, revision);
        }
        return request.setHeader("Accept", "application/json, text/event-stream");
    }

    private Mono<Void> sendAndForget(Mono<HttpRequest> request) {
        return request.flatMap(ready -> ResponseBodyHandlers.sendAsync(http, ready))
                .flatMap(response -> new ResponseBody(response).text())
                .timeout(NOTICE_TIMEOUT)
                .then();
    }
}
