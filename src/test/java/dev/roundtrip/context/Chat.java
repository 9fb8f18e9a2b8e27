package dev.roundtrip.context;

import static dev.roundtrip.testing.FakeReply.reply;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.roundtrip.testing.Api;
import dev.roundtrip.testing.Backends;
import dev.roundtrip.testing.FakeModel.Request;
import dev.roundtrip.testing.FakeModel.Scene;
import dev.roundtrip.testing.FakeReply;
import java.util.List;
import java.util.function.Function;

/** One session and the scene that answers it. Each of its turns also asserts that no request broke the API's rules. */
record Chat(Api api, String id, String agent, Scene scene) {
    static Chat with(String agent, FakeReply... replies) {
        return new Chat(Backends.api(), Api.freshId(), agent, Backends.model().scene(replies));
    }

    static Chat with(String agent, Function<Request, FakeReply> replies) {
        return new Chat(Backends.api(), Api.freshId(), agent, Backends.model().scene(replies));
    }

    /** One round of tools and then an answer, each with thinking. */
    static FakeReply working(Request request) {
        return request.toolResults().isEmpty()
                ? reply().thinking("Look.").tool("work", "{\"key\":\"a\"}").tool("work", "{\"status\":422}")
                : reply().thinking("Enough.").text("Done.");
    }

    static FakeReply rejection(String message) {
        return FakeReply.error(400, "invalid_request_error", message);
    }

    static boolean holds(Request request, String text) {
        return request.messages().toString().contains(text);
    }

    static List<String> column(JsonNode rows, String field) {
        return rows.valueStream().map(row -> row.path(field).asText()).toList();
    }

    Chat in(String session) {
        return new Chat(api, session, agent, scene);
    }

    ObjectNode body(String text) {
        return Api.message(agent, text + " " + scene.marker());
    }

    /** The blocks are JSON, and the scene's marker follows them. */
    ObjectNode blocks(String blocks) {
        return body("").set(
                        "message",
                        Api.json("[%s,{\"type\":\"text\",\"text\":\"%s\"}]".formatted(blocks, scene.marker())));
    }

    JsonNode say(String text) {
        return turn(body(text), "completed");
    }

    JsonNode turn(ObjectNode body, String status) {
        boolean fails = status.equals("failed");
        Api.Reply reply = api.post(path("/turns"), body);
        assertThat(scene.rejections()).isEmpty();
        JsonNode turn = fails ? reply.expect(502).path("turn") : reply.expect(200);
        assertThat(turn.path("status").asText()).as(reply.text()).isEqualTo(status);
        return turn;
    }

    Chat fork(String body) {
        return in(api.post(path("/fork"), body).expect(201).path("id").asText());
    }

    JsonNode get(String rest) {
        return api.get(path(rest)).expect(200);
    }

    String context() {
        return get("/messages").toString();
    }

    List<String> changes() {
        return get("/transcript")
                .path("changes")
                .valueStream()
                .map(change -> change.path("kind").asText() + ": "
                        + change.path("detail").asText())
                .toList();
    }

    String path(String rest) {
        return "/v1/sessions/" + id + rest;
    }
}
