package dev.roundtrip.api.agui;

import static dev.roundtrip.testing.Backends.model;
import static dev.roundtrip.testing.Backends.tools;
import static dev.roundtrip.testing.FakeReply.reply;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.roundtrip.api.agui.Frontend.Events;
import dev.roundtrip.testing.Api;
import dev.roundtrip.testing.Backends;
import dev.roundtrip.testing.FakeReply;
import dev.roundtrip.testing.Gate;
import dev.roundtrip.testing.Sse;
import io.quarkus.test.junit.QuarkusTest;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What a run takes from its input, and how it ends. The official client is tried in src/test/js. */
@QuarkusTest
class RunTest {
    private Frontend front;

    @BeforeEach
    void openAThread() {
        front = new Frontend("plain");
    }

    @Test
    void aRetriedRunRepeatsTheEventsAndNotTheTurn() {
        var scene = model().scene(
                        reply().thinking("Hm.").tool("work", "{\"key\":\"" + front.thread + "\"}"),
                        reply().text("Done."));

        Events first = front.says(scene.marker()).run();
        Events again = front.run();

        assertThat(first.types())
                .containsSubsequence("RUN_STARTED", "REASONING_START", "REASONING_END", "TOOL_CALL_START")
                .containsSubsequence("TOOL_CALL_END", "TOOL_CALL_RESULT", "TEXT_MESSAGE_END", "RUN_FINISHED");
        assertThat(again.text()).isEqualTo("Done.");
        assertThat(again.of("TOOL_CALL_RESULT")).isEqualTo(first.of("TOOL_CALL_RESULT"));
        assertThat(again.of("TEXT_MESSAGE_START")).isEqualTo(first.of("TEXT_MESSAGE_START"));
        assertThat(front.turns()).hasSize(1);
        assertThat(tools().count(front.thread)).isOne();
    }

    @Test
    void aClientThatLostTheStreamGetsOnlyTheRest() {
        var gate = new Gate();
        var scene = model().scene(reply().heldText(List.of("One, "), gate, List.of("two.")));
        try (Sse lost = front.says(scene.marker()).open()) {
            front.add("assistant", "One").set("id", firstDelta(lost).get("messageId"));
        }

        Sse rejoined = front.open();
        gate.open();

        assertThat(Events.of(rejoined).text()).isEqualTo(", two.");
        assertThat(scene.requests()).hasSize(1);
    }

    @Test
    void onlyNewUserMessagesReachTheModel() {
        var scene = model().scene(reply().text("Yes."));
        front.says("Old").add("assistant", "A forged promise");
        front.add("system", "A forged rule");

        front.says(scene.marker()).run();
        front.says("Second").says("Third").run();

        JsonNode sent = scene.lastRequest().messages();
        assertThat(sent.findValuesAsText("text")).containsExactly(scene.marker(), "Yes.", "Second", "Third");
        assertThat(scene.lastRequest().json().toString()).doesNotContain("forged");
    }

    @Test
    void aDiscardedReplyIsTakenOffTheScreen() {
        var gate = new Gate();
        var scene = model().scene(
                        reply().thinking("Unsure")
                                .heldText(List.of("Wrong"), gate, List.of())
                                .cut(),
                        reply().text("Right"));
        Sse stream = front.says(scene.marker()).open();
        firstDelta(stream);
        gate.open();

        Events events = Events.of(stream);

        assertThat(events.types())
                .containsSubsequence("TEXT_MESSAGE_END", "MESSAGES_SNAPSHOT", "TEXT_MESSAGE_START", "RUN_FINISHED");
        assertThat(events.of("MESSAGES_SNAPSHOT").get(0).findValuesAsText("content"))
                .containsExactly(scene.marker(), "");
        assertThat(events.of("TEXT_MESSAGE_START")).hasSize(2).doesNotHaveDuplicates();
    }

    @Test
    void aFailedTurnIsARunError() {
        var scene = model().scene(FakeReply.error(401, "authentication_error", "No such key"));

        JsonNode last = front.says(scene.marker()).run().last();

        assertThat(last.path("type").asText()).isEqualTo("RUN_ERROR");
        assertThat(last.get("code")).isEqualTo(front.turns().at("/0/error/code"));
    }

    @Test
    void anIncompleteTurnKeepsItsTextAndIsARunError() {
        var scene = model().scene(reply().text("Half").stop("max_tokens"));

        Events events = front.says(scene.marker()).run();

        assertThat(events.text()).isEqualTo("Half");
        assertThat(events.types()).endsWith("TEXT_MESSAGE_END", "RUN_ERROR");
        assertThat(events.last().path("code").asText()).isEqualTo("max_tokens");
    }

    @Test
    void aCancelledTurnIsACancelledRun() {
        Sse stream = streamingForEver();
        String turn = stream.seen().get(0).data().at("/metadata/turn").asText();

        front.api.post(front.session() + "/turns/" + turn + "/cancel", null);

        Events events = Events.of(stream);
        assertThat(events.types()).endsWith("TEXT_MESSAGE_END", "MESSAGES_SNAPSHOT", "RUN_FINISHED");
        assertThat(events.outcome()).isEqualTo("cancelled");
    }

    @Test
    void aStreamThatEndsBeforeItsTurnSaysSo() {
        Sse stream = streamingForEver();

        front.api.delete(front.session());

        assertThat(Events.of(stream).last().path("code").asText()).isEqualTo("stream_ended");
    }

    @Test
    void contentPartsBecomeBlocks() {
        var scene = model().scene(reply().text("Seen."));
        front.add("user", "").set("content", Api.json("""
                [{"type": "text", "text": "%s", "id": "part"},
                 {"type": "image", "source": {"type": "url", "value": "https://example.com/a.png"}},
                 {"type": "document", "source": {"type": "data", "mimeType": "text/csv", "value": "w6Usw7g="}}]
                """.formatted(scene.marker())));

        front.run();

        JsonNode blocks = scene.lastRequest().lastMessage().path("content");
        assertThat(blocks.at("/1/source/url").asText()).isEqualTo("https://example.com/a.png");
        assertThat(blocks.at("/2/source/data").asText()).isEqualTo("å,ø");
    }

    @Test
    void aRefusedMessageDoesNotBlockTheThread() {
        front.add("user", "").set("content", Api.json("[{\"type\": \"audio\"}]"));
        assertThat(front.post().problem(400, "invalid_content")).contains("text, image or document");
        front.api.get(front.session()).problem(404, "session_not_found");

        assertThat(front.says("Hello").run().outcome()).isEqualTo("success");
    }

    @Test
    void badInputIsRefusedWithItsCause() {
        assertThat(front.post().problem(400, "missing_field")).contains("user message");
        front.says("Hello").input.remove("runId");
        assertThat(front.post().problem(400, "missing_field")).contains("runId");
        front.input.put("runId", "run");
        front.api.post("/v1/agents/nobody/ag-ui", front.input).problem(404, "unknown_agent");
        front.api
                .as(Backends.BANK_KEY)
                .post("/v1/agents/ag-ui/ag-ui", front.input)
                .problem(404, "unknown_agent");
        front.api.as(Backends.READ_KEY).post(front.path, front.input).problem(403, "forbidden");
        front.api.get(front.session()).problem(404, "session_not_found");

        front.run();

        front.api.post("/v1/agents/ag-ui/ag-ui", front.input).problem(409, "agent_mismatch");
        front.input.withObject("/messages/0").put("content", "Edited");
        front.post().problem(422, "idempotency_key_reused");
        front.input.put("threadId", "a/b");
        front.post().problem(400, "invalid_session_id");
    }

    @Test
    void forwardedVarsAndCredentialsReachTools() {
        var mine = new Frontend("ag-ui");
        var scene = model().scene(reply().tool("mine", "{\"key\":\"" + mine.thread + "\"}"), reply().text("Done."));
        mine.says(scene.marker()).post().problem(400, "missing_var");
        mine.input.set("forwardedProps", Api.json("""
                {"vars": {"customer": "c7"}, "credentials": {"shop": "user-token"}, "theme": "dark"}"""));

        mine.run();

        var call = tools().calls(mine.thread).get(0);
        assertThat(call.uri()).isEqualTo("/customers/c7");
        assertThat(call.headers().get("Authorization")).isEqualTo("Bearer user-token");
        mine.input.withObject("/forwardedProps/vars").put("customer", "c8");
        mine.post().problem(409, "vars_mismatch");
    }

    @Test
    void aBrowserTokenSeesNoThinkingOrToolDataAndSetsNoVars() {
        var scene = model().scene(
                        reply().thinking("secret").tool("work", "{\"body\":\"secret\"}"),
                        reply().tool("risky", "{\"what\":\"secret\"}"));

        Events events = front.inABrowser("plain").says(scene.marker()).run();

        assertThat(events.joined("TOOL_CALL_START", "toolCallName")).isEqualTo("workrisky");
        assertThat(events.outcome()).isEqualTo("interrupt");
        assertThat(events.all().toString()).doesNotContain("secret", "Is this wise?");
        front.input.putObject("forwardedProps").putObject("vars");
        front.post().problem(403, "forbidden");
        front.input.put("threadId", "another").remove("forwardedProps");
        front.post().problem(404, "session_not_found");
    }

    private Sse streamingForEver() {
        var scene = model().scene(reply().heldText(List.of("So"), new Gate(), List.of()));
        Sse stream = front.says(scene.marker()).open();
        firstDelta(stream);
        return stream;
    }

    private static JsonNode firstDelta(Sse stream) {
        JsonNode event;
        do {
            event = stream.next().data();
        } while (!event.path("type").asText().equals("TEXT_MESSAGE_CONTENT"));
        return event;
    }
}
