package dev.roundtrip.api;

import static dev.roundtrip.api.Chat.DONE;
import static dev.roundtrip.api.Chat.approve;
import static dev.roundtrip.api.Chat.each;
import static dev.roundtrip.api.Chat.json;
import static dev.roundtrip.api.Chat.outcome;
import static dev.roundtrip.testing.Backends.api;
import static dev.roundtrip.testing.Backends.model;
import static dev.roundtrip.testing.Backends.tools;
import static dev.roundtrip.testing.FakeReply.reply;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.roundtrip.testing.Api;
import dev.roundtrip.testing.FakeReply;
import dev.roundtrip.testing.Sse;
import io.quarkus.test.junit.QuarkusTest;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Each limit ends a turn by name, with no call left open. */
@QuarkusTest
class TurnLimitsTest {
    private static final String WORK = json("{'key':'k'}");

    @Test
    void anEndlessLoopEndsAtTheLimitOfModelCalls() {
        var chat = new Chat("tight", reply().tool("work", WORK));
        assertThat(outcome(chat.run())).isEqualTo("incomplete limit_model_calls");
        assertThat(chat.scene.requests()).hasSize(4);
        assertThat(chat.assertUsable().toString()).contains("never started");
        assertThat(chat.calls("k")).hasSize(3);
    }

    @Test
    void anEndlessPauseEndsThereToo() {
        var chat = new Chat("tight", reply().text("More.").stop("pause_turn"));
        assertThat(outcome(chat.run())).isEqualTo("incomplete limit_model_calls");
        chat.assertUsable();
    }

    @Test
    void tokensAreBounded() {
        var chat = new Chat("tight", reply().tool("work", WORK).usage(500, 100));
        assertThat(outcome(chat.run())).isEqualTo("incomplete limit_tokens");
        assertThat(chat.scene.requests()).hasSize(2);
        chat.assertUsable();
    }

    @Test
    void invalidCallsAreExplainedAndThenGivenUpOn() {
        var chat = new Chat("tight", reply().tool("work", "{}"));
        assertThat(outcome(chat.run())).isEqualTo("incomplete limit_tool_failures");
        assertThat(chat.results())
                .singleElement()
                .asString()
                .startsWith("error: ")
                .contains("key");
        chat.assertUsable();
        assertThat(chat.calls("")).isEmpty();
    }

    @Test
    void timeRunsOutOnASilentModelAPingingOneAndAStuckTool() {
        var chats = List.of(
                new Chat("hasty", reply().stall()),
                new Chat("hasty", reply().pings(Duration.ofMillis(100))),
                new Chat("hasty", reply().tool("work", json("{'gate':'never'}"))));
        for (JsonNode turn : chats.stream().map(Chat::start).toList()) {
            assertThat(outcome(api().atRest(turn))).isEqualTo("incomplete limit_duration");
        }
        for (Chat chat : chats) {
            await().until(() -> chat.scene.openStreams() == 0);
            chat.assertUsable();
        }
    }

    @Test
    void waitingEndsAndALateApprovalRunsNothing() {
        var chat = new Chat("tight", reply().tool("a", "risky", "{}"));
        try (Sse stream =
                api().stream("/v1/sessions/" + chat.start().path("session").asText() + "/events")) {
            JsonNode turn = stream.until("turn.incomplete").data();
            assertThat(outcome(turn)).isEqualTo("incomplete limit_wait");
            assertThat(turn.path("pending")).isEmpty();
            api().answer(turn, approve("a", true)).problem(409, "turn_ended");
        }
        chat.assertUsable();
        assertThat(chat.calls("")).isEmpty();
    }

    @Test
    void noMoreToolsRunAtOnceThanTheAgentAllows() {
        String gate = Api.freshId();
        String input = json("{'key':'k','gate':'%s'}", gate);
        var chat = new Chat(
                "tight", reply().tool("work", input).tool("work", input).tool("work", input), DONE);
        JsonNode turn = chat.start();
        tools().gate(gate).awaitArrivals(2);
        assertThat(each(chat.events(), "event"))
                .filteredOn("tool.started"::equals)
                .hasSize(2);
        tools().gate(gate).open();
        api().atRest(turn);
        assertThat(chat.results()).hasSize(3).containsOnly("result of k");
    }

    @Test
    void resultsAreCutOneByOneAndAsABatch() {
        String huge = json("{'key':'k','bytes':2000000}");
        var chat = new Chat(
                "tight", reply().tool("work", huge), reply().tool("work", huge).tool("work", huge), DONE);
        chat.run();
        assertThat(chat.scene.requests().get(1).lastMessage().toString())
                .contains("[cut: the result is longer than 2000 bytes]")
                .hasSizeLessThan(2300);
        assertThat(chat.results())
                .hasSize(2)
                .allSatisfy(text -> assertThat(text).contains("[cut").hasSizeLessThan(1600));
    }

    @Test
    void aResultThatOverflowsTheContextLeavesTheSessionUsable() {
        var scene = model().scene(request -> request.bytes().length > 50_000
                ? FakeReply.error(400, "invalid_request_error", "prompt is too long")
                : request.number() == 0 ? reply().tool("work", json("{'bytes':2000000}")) : DONE);
        String session = Api.freshId();
        assertThat(outcome(api().turn(session, "plain", scene.marker()).expect(200)))
                .isEqualTo("completed end_turn");
        assertThat(outcome(api().turn(session, "plain", scene.marker()).expect(200)))
                .isEqualTo("completed end_turn");
        assertThat(scene.rejections()).isEmpty();
    }
}
