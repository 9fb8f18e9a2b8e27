package dev.roundtrip.tool;

import static dev.roundtrip.tool.Workbench.json;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.roundtrip.json.Json;
import dev.roundtrip.tool.Workbench.Received;
import io.vertx.core.http.HttpServerResponse;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;

/** An MCP server that lists one tool a page, in the stateless revision or in one with sessions. */
final class StandInMcp implements Consumer<Received> {
    static final String OK = "{'content': [{'type': 'text', 'text': 'ok'}]}";

    final Set<String> sessions = ConcurrentHashMap.newKeySet();
    final List<String> methods = new CopyOnWriteArrayList<>();
    final List<Call> calls = new CopyOnWriteArrayList<>();
    volatile List<String> tools = List.of("{'name': 't', 'inputSchema': {'type': 'object'}}");
    volatile String capabilities = "{'tools': {}}";
    volatile Consumer<Call> onCall = call -> call.result(OK);

    volatile boolean stateless;
    volatile Consumer<Call> onUnknownSession = call -> call.error(404, -32001, "Session not found", false);

    StandInMcp(boolean stateless) {
        this.stateless = stateless;
    }

    final class Call {
        final Received http;
        final JsonNode message;

        Call(Received http, JsonNode message) {
            this.http = http;
            this.message = message;
        }

        HttpServerResponse stream() {
            return http.request().response().setChunked(true).putHeader("Content-Type", "text/event-stream");
        }

        String event(String result) {
            ObjectNode body = (ObjectNode) json(result);
            if (stateless && !body.has("resultType")) {
                body.put("resultType", "complete");
            }
            return "event: message\r\ndata: " + reply("result", body) + "\r\n\r\n";
        }

        void result(String result) {
            stream().end(event(result));
        }

        void error(int status, int code, String text) {
            error(status, code, text, true);
        }

        void error(int status, int code, String text, boolean withId) {
            ObjectNode reply = reply("error", Json.object().put("code", code).put("message", text));
            http.request().response().putHeader("Content-Type", "application/json");
            http.answer(status, (withId ? reply : reply.putNull("id")).toString());
        }

        ObjectNode reply(String key, JsonNode value) {
            return Json.object()
                    .put("jsonrpc", "2.0")
                    .<ObjectNode>set("id", message.get("id"))
                    .set(key, value);
        }
    }

    @Override
    public void accept(Received http) {
        if (http.body().isEmpty()) {
            methods.add(http.request().method().name());
            http.answer(405, "");
            return;
        }
        Call call = call(http);
        String method = call.message.path("method").asText();
        String session = http.headers().get("Mcp-Session-Id");
        methods.add(method);
        if (stateless && !"2026-07-28".equals(http.headers().get("MCP-Protocol-Version"))) {
            call.error(400, -32022, "Unsupported protocol version");
        } else if (stateless || method.equals("initialize") || (session != null && sessions.contains(session))) {
            serve(method, call);
        } else if (session == null) {
            call.error(400, -32000, "Bad Request: Server not initialized", false);
        } else {
            onUnknownSession.accept(call);
        }
    }

    /** This server, with one method answered by the handler. */
    Consumer<Received> except(String method, Consumer<Call> handler) {
        return http -> {
            if (http.body().contains("\"" + method + "\"")) {
                methods.add(method);
                handler.accept(call(http));
            } else {
                accept(http);
            }
        };
    }

    private Call call(Received http) {
        return new Call(http, Json.read(http.body().getBytes(UTF_8), JsonNode.class));
    }

    private void serve(String method, Call call) {
        switch (method) {
            case "server/discover" ->
                call.result(
                        "{'supportedVersions': ['2026-07-28'], 'capabilities': {'tools': {}}, 'ttlMs': 0, 'cacheScope': 'private'}");
            case "initialize" -> initialize(call);
            case "tools/list" -> list(call);
            case "tools/call" -> {
                calls.add(call);
                onCall.accept(call);
            }
            default -> call.http.answer(202, "");
        }
    }

    private void initialize(Call call) {
        String session = UUID.randomUUID().toString();
        sessions.add(session);
        call.http.request().response().putHeader("Mcp-Session-Id", session);
        call.result("{'protocolVersion': '2025-06-18', 'capabilities': " + capabilities
                + ", 'serverInfo': {'name': 's', 'version': '1'}}");
    }

    private void list(Call call) {
        int page = call.message.at("/params/cursor").asInt();
        String next = page + 1 < tools.size() ? ", 'nextCursor': '" + (page + 1) + "'" : "";
        call.result("{'tools': [" + tools.get(page) + "], 'ttlMs': 0, 'cacheScope': 'private'" + next + "}");
    }
}
