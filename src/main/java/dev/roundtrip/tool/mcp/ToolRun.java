package dev.roundtrip.tool.mcp;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.roundtrip.json.Json;
import dev.roundtrip.tool.CallFailure;
import java.time.Duration;
import java.util.Map;
import reactor.core.publisher.Mono;

/** A call of one tool over one connection, with the further requests that the server asks for before it has a result. */
record ToolRun(Connection connection, JsonNode tool, JsonNode arguments, McpCaller caller) {
    static final String METHOD = "tools/call";

    private static final int MAX_ROUNDS = 10;
    private static final Duration ROUND_PAUSE = Duration.ofMillis(100);

    /** Only the first request can fail with an {@link ErrorAnswer}. After it, the tool has begun. */
    Mono<JsonNode> result() {
        return Mono.defer(
                () -> mustRunAsTask() ? asTask() : send(params(), caller).flatMap(first -> finish(first, 1)));
    }

    private boolean mustRunAsTask() {
        return tool.at("/execution/taskSupport").asText().equals("required")
                && connection.capabilities().at("/tasks/requests/tools").has("call");
    }

    private Mono<JsonNode> asTask() {
        return send(params().set("task", Json.object()), caller).flatMap(created -> {
            JsonNode id = created.at("/task/taskId");
            if (!id.isTextual()) {
                return Mono.just(created);
            }
            ObjectNode task = Json.object().set("taskId", id);
            return afterStart(tellingIfAbandoned(
                    connection.ask("tasks/result", task, caller), connection.ask("tasks/cancel", task, caller)));
        });
    }

    /** A stateless server may stop half way and hand out its state, to be called with it and go on from there. */
    private Mono<JsonNode> finish(JsonNode result, int round) {
        String type = result.path("resultType").asText("complete");
        if (type.equals("complete")) {
            return Mono.just(result);
        } else if (!type.equals("input_required")) {
            return Mono.error(new CallFailure("it answered with a kind of result that Roundtrip does not know"));
        } else if (!result.path("inputRequests").isEmpty() || !result.hasNonNull("requestState")) {
            return Mono.error(new CallFailure("it asked for more input, which Roundtrip cannot give"));
        } else if (round > MAX_ROUNDS) {
            return Mono.error(new CallFailure("it had not finished after " + MAX_ROUNDS + " more requests"));
        }
        ObjectNode params = params().set("requestState", result.get("requestState"));
        return afterStart(Mono.delay(ROUND_PAUSE).then(send(params, caller.unwatched())))
                .flatMap(next -> finish(next, round + 1));
    }

    private ObjectNode params() {
        return Json.object().put("name", tool.path("name").asText()).set("arguments", arguments);
    }

    /** In the revisions with sessions, a closed HTTP connection does not stop the server's work. */
    private Mono<JsonNode> send(ObjectNode params, McpCaller sender) {
        if (connection.isStateless()) {
            return new RpcExchange(connection, sender, METHOD, params, StatelessRevision.mirrored(tool, arguments))
                    .result();
        }
        var exchange = new RpcExchange(connection, sender, METHOD, params, Map.of());
        return tellingIfAbandoned(
                exchange.result(),
                connection.announce("notifications/cancelled", Json.object().put("requestId", exchange.id()), caller));
    }

    private static Mono<JsonNode> afterStart(Mono<JsonNode> request) {
        return request.onErrorMap(ErrorAnswer.class, FailedAfterStart::new);
    }

    private static Mono<JsonNode> tellingIfAbandoned(Mono<JsonNode> request, Mono<?> notice) {
        return Abandonment.watch(
                request,
                () -> notice.timeout(Connection.NOTICE_TIMEOUT)
                        .onErrorComplete()
                        .subscribe());
    }
}
