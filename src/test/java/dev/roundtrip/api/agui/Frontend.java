package dev.roundtrip.api.agui;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.roundtrip.json.Json;
import dev.roundtrip.testing.Api;
import dev.roundtrip.testing.Backends;
import dev.roundtrip.testing.Sse;
import java.util.List;

/** One AG-UI thread. Its next run sends {@link #input}, which the test writes: it does not apply events. */
final class Frontend {
    final String thread = Api.freshId();
    final ObjectNode input = Json.object().put("threadId", thread).put("runId", "run");
    final ArrayNode messages = input.putArray("messages");
    Api api = Backends.api();
    String path;

    Frontend(String agent) {
        path = "/v1/agents/" + agent + "/ag-ui";
    }

    ObjectNode add(String role, String content) {
        return messages.addObject().put("id", Api.freshId()).put("role", role).put("content", content);
    }

    Frontend says(String text) {
        add("user", text);
        return this;
    }

    /** The payload may be null. */
    Frontend resumes(String interrupt, String status, String payload) {
        ObjectNode entry = input.putArray("resume")
                .addObject()
                .put("interruptId", interrupt)
                .put("status", status);
        if (payload != null) {
            entry.set("payload", Api.json(payload));
        }
        return this;
    }

    Frontend inABrowser(String agent) {
        api.post("/v1/sessions", Json.object().put("id", thread).put("agent", agent))
                .expect(201);
        api = api.as(
                api.post(session() + "/tokens", "{}").expect(201).path("token").asText());
        return this;
    }

    String session() {
        return "/v1/sessions/" + thread;
    }

    JsonNode turns() {
        return Backends.api().get(session() + "/turns").expect(200).path("turns");
    }

    Sse open() {
        return api.stream(path, input);
    }

    Events run() {
        return Events.of(open());
    }

    Api.Reply post() {
        return api.post(path, input);
    }

    record Events(List<JsonNode> all) {
        static Events of(Sse stream) {
            return new Events(stream.toEnd().stream().map(Sse.Event::data).toList());
        }

        List<String> types() {
            return all.stream().map(event -> event.path("type").asText()).toList();
        }

        List<JsonNode> of(String type) {
            return all.stream()
                    .filter(event -> event.path("type").asText().equals(type))
                    .toList();
        }

        String joined(String type, String field) {
            return of(type).stream().map(event -> event.path(field).asText()).collect(joining());
        }

        String text() {
            return joined("TEXT_MESSAGE_CONTENT", "delta");
        }

        JsonNode last() {
            return all.get(all.size() - 1);
        }

        String outcome() {
            return last().at("/outcome/type").asText();
        }
    }
}
