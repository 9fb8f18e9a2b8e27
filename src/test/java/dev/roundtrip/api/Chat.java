package dev.roundtrip.api;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.roundtrip.testing.Api;
import dev.roundtrip.testing.Backends;
import dev.roundtrip.testing.FakeModel.Scene;
import dev.roundtrip.testing.FakeReply;
import dev.roundtrip.testing.FakeTools.Call;
import java.util.List;

/** A fresh session of the shared application, and the replies that its model will give. */
final class Chat {
    static final FakeReply DONE = FakeReply.reply().text("Done.");

    final String id = Api.freshId();
    final String path = "/v1/sessions/" + id;
    /** That of its latest turn. */
    Scene scene;

    /** The body of its first turn. */
    final ObjectNode body;

    Chat(String agent, FakeReply... replies) {
        scene = Backends.model().scene(replies);
        body = Api.message(agent, scene.marker());
    }

    /** JSON with ' for ". */
    static String json(String text, Object... values) {
        return text.replace('\'', '"').formatted(values);
    }

    static String approve(String call, boolean approve) {
        return json("{'tool_use_id':'%s','approve':%s}", call, approve);
    }

    static String result(String call, String content) {
        return json("{'tool_use_id':'%s','content':'%s'}", call, content);
    }

    static List<String> each(JsonNode array, String field) {
        return array.valueStream().map(item -> item.path(field).asText()).toList();
    }

    /** A turn's status, with its stop reason if it has one. */
    static String outcome(JsonNode turn) {
        return (turn.path("status").asText() + " " + turn.path("stop_reason").asText("")).strip();
    }

    Chat with(String field, String json) {
        body.set(field, Api.json(json(json)));
        return this;
    }

    Api.Reply post(Api api) {
        return api.post(path + "/turns", body);
    }

    /** The first turn, once it has ended or waits. */
    JsonNode run() {
        return post(Backends.api()).expect(200);
    }

    /** A further turn with replies of its own, once it has ended or waits. */
    JsonNode next(FakeReply... replies) {
        scene = Backends.model().scene(replies);
        return Backends.api()
                .turn(id, body.path("agent").asText(), scene.marker())
                .expect(200);
    }

    Chat fork(String request) {
        var fork = new Chat(body.path("agent").asText(), DONE);
        Backends.api()
                .post(path + "/fork", ((ObjectNode) Api.json(json(request))).put("id", fork.id))
                .expect(201);
        return fork;
    }

    /** The data of its events of one type. */
    List<JsonNode> events(String type) {
        return events().valueStream()
                .filter(event -> event.path("event").asText().equals(type))
                .map(event -> event.path("data"))
                .toList();
    }

    JsonNode start() {
        return post(Backends.api().async()).expect(202);
    }

    Api browser() {
        Api api = Backends.api();
        return api.as(api.post(path + "/tokens", "{}").expect(201).path("token").asText());
    }

    JsonNode events() {
        return Backends.api()
                .with("Accept", "application/json")
                .get(path + "/events")
                .expect(200)
                .path("events");
    }

    /** The results that the model was last sent. Each error begins with "error: ". */
    List<String> results() {
        return scene.lastRequest().toolResults().stream()
                .map(result -> (result.path("is_error").asBoolean() ? "error: " : "")
                        + (result.path("content").isTextual()
                                ? result.path("content").asText()
                                : String.join("", each(result.path("content"), "text"))))
                .toList();
    }

    /** What reached the tool server from this session under that key, which is empty if the input has none. */
    List<Call> calls(String key) {
        return Backends.tools().calls(key).stream()
                .filter(call -> id.equals(call.headers().get("Roundtrip-Session")))
                .toList();
    }

    /** Asserts that a further turn works, and that no request broke the API's rules. Gives that turn's messages. */
    JsonNode assertUsable() {
        Scene next = Backends.model().scene(DONE);
        JsonNode turn = Backends.api()
                .turn(id, body.path("agent").asText(), next.marker())
                .expect(200);
        assertThat(scene.rejections()).isEmpty();
        assertThat(next.rejections()).isEmpty();
        assertThat(outcome(turn)).isEqualTo("completed end_turn");
        return next.lastRequest().messages();
    }
}
