package dev.roundtrip.api;

import static dev.roundtrip.api.Chat.DONE;
import static dev.roundtrip.api.Chat.approve;
import static dev.roundtrip.api.Chat.each;
import static dev.roundtrip.api.Chat.json;
import static dev.roundtrip.api.Chat.outcome;
import static dev.roundtrip.api.Chat.result;
import static dev.roundtrip.testing.Api.pathOf;
import static dev.roundtrip.testing.Backends.APPROVE_KEY;
import static dev.roundtrip.testing.Backends.api;
import static dev.roundtrip.testing.FakeReply.reply;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.roundtrip.testing.Api;
import dev.roundtrip.testing.Backends;
import dev.roundtrip.testing.Sse;
import io.quarkus.test.junit.QuarkusTest;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** Turns that wait for approvals and for the results of client tools. */
@QuarkusTest
class AnswersTest {
    private static List<String> waiting() {
        return each(
                api().get("/v1/sessions?status=waiting&limit=200").expect(200).path("sessions"), "id");
    }

    @Test
    void aMixedBatchAnsweredPieceByPieceEndsInOneMessage() {
        var chat = new Chat(
                "plain",
                reply().tool("yes", "risky", json("{'key':'yes'}"))
                        .tool("free", "work", json("{'key':'free'}"))
                        .tool("no", "risky", json("{'key':'no'}"))
                        .tool("mine", "pick", "{}")
                        .tool("none", "unknown", "{}"),
                DONE);
        JsonNode turn = chat.run();
        assertThat(each(turn.path("pending"), "needs")).containsExactly("approval", "approval", "result");
        assertThat(chat.calls("free")).hasSize(1);
        assertThat(waiting()).contains(chat.id);

        JsonNode now = api().answer(turn, approve("yes", true)).expect(200);
        assertThat(each(now.path("pending"), "tool_use_id")).containsExactly("no", "mine");
        assertThat(chat.calls("yes")).hasSize(1);
        api().answer(turn, json("{'tool_use_id':'no','approve':false,'reason':'Too much.'}"))
                .expect(200);
        assertThat(chat.scene.requests()).hasSize(1);
        try (Sse stream = api().stream(
                pathOf(turn) + "/answers", json("{'answers':[{'tool_use_id':'mine','content':{'n':1.50}}]}"))) {
            assertThat(Sse.types(stream.toEnd()))
                    .startsWith("tool.answered", "tool.completed")
                    .endsWith("turn.completed");
        }

        assertThat(chat.results())
                .hasSize(5)
                .startsWith(
                        "result of yes", "result of free", "error: Denied by the approver: Too much.", "{\"n\":1.50}");
        assertThat(chat.calls("no")).isEmpty();
        assertThat(waiting()).doesNotContain(chat.id);
        chat.assertUsable();
    }

    @Test
    void theFirstAnswerWinsAndRepeatingItIsHarmless() {
        var chat = new Chat("plain", reply().tool("a", "risky", "{}").tool("b", "pick", "{}"), DONE);
        JsonNode turn = chat.run();
        api().answer(turn, approve("a", true)).expect(200);
        assertThat(outcome(api().answer(turn, approve("a", true)).expect(200))).isEqualTo("waiting");
        // One conflict voids the whole request.
        api().answer(turn, result("b", "lost"), approve("a", false)).problem(409, "answer_conflict");
        JsonNode ended = api().answer(turn, result("b", "kept")).expect(200);

        assertThat(api().answer(turn, approve("a", true), result("b", "kept")).expect(200))
                .isEqualTo(ended);
        api().answer(turn, result("b", "other")).problem(409, "answer_conflict");
        assertThat(chat.results()).endsWith("kept");
        assertThat(chat.calls("")).hasSize(1);
    }

    @Test
    void ofOppositeAnswersAtOnceExactlyOneCounts() {
        var chat = new Chat("plain", reply().tool("a", "risky", "{}"), DONE);
        JsonNode turn = chat.run();
        Api api = api();
        var yes = CompletableFuture.supplyAsync(
                () -> api.answer(turn, approve("a", true)).status());
        int no = api.answer(turn, approve("a", false)).status();
        assertThat(List.of(yes.join(), no)).containsExactlyInAnyOrder(200, 409);
        assertThat(chat.calls("")).hasSize(no == 200 ? 0 : 1);
    }

    @Test
    void theLogSaysWhoAnswered() {
        var chat = new Chat(
                "plain",
                reply().tool("a", "risky", "{}").tool("b", "risky", "{}").tool("c", "pick", "{}"),
                DONE);
        JsonNode turn = chat.run();
        api().as(Backends.issuer().token(claims -> claims.setClaim("scope", "approve")))
                .answer(turn, approve("a", true))
                .expect(200);
        api().as(APPROVE_KEY).answer(turn, approve("b", false)).expect(200);
        chat.browser().answer(turn, result("c", "x")).expect(200);
        assertThat(String.join(" ", chat.events().findValuesAsText("by"))).matches("user-7 key-[\\w-]{8} browser");
    }

    @Test
    void aResultCannotStandInForAnApproval() {
        var chat = new Chat("toolkit", reply().tool("a", "locate", "{}"), DONE);
        JsonNode turn = chat.run();
        chat.browser().answer(turn, result("a", "Oslo")).problem(409, "wrong_answer");
        assertThat(each(api().answer(turn, approve("a", true)).expect(200).path("pending"), "needs"))
                .containsExactly("result");
        chat.browser().answer(turn, result("a", "Oslo")).expect(200);
        assertThat(chat.results()).containsExactly("Oslo");
    }

    @Test
    void aCancelledTurnTakesNoApproval() {
        var chat = new Chat("plain", reply().tool("a", "risky", "{}"));
        JsonNode turn = chat.run();
        api().post(pathOf(turn) + "/cancel", null);
        api().answer(turn, approve("a", true)).problem(409, "turn_ended");
        chat.assertUsable();
        assertThat(chat.calls("")).isEmpty();
        assertThat(waiting()).doesNotContain(chat.id);
    }

    @Test
    void theReasonOfAnApprovalReachesTheModelWithTheResultButNoBrowser() {
        var chat = new Chat("toolkit", reply().tool("a", "locate", "{}"), DONE);
        JsonNode turn = chat.run();

        api().answer(turn, json("{'tool_use_id':'a','approve':true,'reason':'only the city please'}"))
                .expect(200);
        api().answer(turn, result("a", "Oslo")).expect(200);

        assertThat(chat.results()).containsExactly("Oslo[The approver's note: only the city please]");
        assertThat(chat.browser()
                        .with("Accept", "application/json")
                        .get(chat.path + "/events")
                        .text())
                .contains("Oslo")
                .doesNotContain("only the city");
        chat.assertUsable();
    }

    @Test
    void aRefusalNamesTheScopeThatTheAnswerNeeds() {
        var chat = new Chat("plain", reply().tool("a", "risky", "{}").tool("b", "pick", "{}"), DONE);
        JsonNode turn = chat.run();

        for (String key : List.of(Backends.READ_KEY, Backends.CHAT_KEY)) {
            assertThat(api().as(key).answer(turn, approve("a", true)).problem(403, "forbidden"))
                    .endsWith("with the scope approve.");
        }
        for (String key : List.of(Backends.READ_KEY, APPROVE_KEY)) {
            assertThat(api().as(key).answer(turn, result("b", "x")).problem(403, "forbidden"))
                    .endsWith("with the scope chat.");
        }
        assertThat(api().atRest(turn).path("pending")).hasSize(2);
    }
}
