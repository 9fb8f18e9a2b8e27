package dev.roundtrip.model.script;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.roundtrip.json.Json;
import dev.roundtrip.json.Yaml;
import dev.roundtrip.runtime.LoopbackServer;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import java.util.Iterator;
import java.util.List;

/** Serves a script as the Messages API, so that all from the model client on runs as it does in production. */
public final class ScriptedModel implements AutoCloseable {
    static final String NAME = "scripted";

    private final ReplyScript script;
    private final LoopbackServer server;

    /** Throws, with file, line and cause, if the script is faulty. */
    public ScriptedModel(Yaml file) {
        this.script = ReplyScript.read(file);
        this.server = new LoopbackServer(this::handle);
    }

    public String url() {
        return server.url();
    }

    @Override
    public void close() {
        server.close();
    }

    private void handle(HttpServerRequest request, Buffer body) {
        HttpServerResponse response = request.response();
        try {
            Iterator<String> events = events(body).iterator();
            stream(response.setChunked(true).putHeader(HttpHeaders.CONTENT_TYPE, "text/event-stream"), events);
        } catch (RuntimeException e) {
            refuse(response, e);
        }
    }

    private List<String> events(Buffer body) {
        JsonNode request = Json.read(body.getBytes(), JsonNode.class);
        return AnswerEvents.of(script.answer(ScriptedRequest.of(request)), request);
    }

    private void stream(HttpServerResponse response, Iterator<String> events) {
        while (events.hasNext() && !response.closed()) {
            response.write(events.next());
            if (!script.pace().isZero() && events.hasNext()) {
                server.after(script.pace(), () -> stream(response, events));
                return;
            }
        }
        response.end();
    }

    /** The type marks the fault as the script's, so neither another context nor another try would help. */
    private static void refuse(HttpServerResponse response, Throwable cause) {
        ObjectNode body = Json.object().put("type", "error");
        body.putObject("error").put("type", "script_error").put("message", cause.getMessage());
        response.setStatusCode(422).end(body.toString());
    }
}
