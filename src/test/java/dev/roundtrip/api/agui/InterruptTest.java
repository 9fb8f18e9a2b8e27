package dev.roundtrip.api.agui;

import static dev.roundtrip.testing.Backends.model;
import static dev.roundtrip.testing.Backends.tools;
import static dev.roundtrip.testing.FakeReply.reply;
import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.api.agui.Frontend.Events;
import dev.roundtrip.testing.Backends;
import dev.roundtrip.testing.FakeModel.Scene;
import dev.roundtrip.testing.FakeReply;
import dev.roundtrip.testing.Sse;
import io.quarkus.test.junit.QuarkusTest;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs that stop for an approval, a frontend tool or a job. */
@QuarkusTest
class InterruptTest {
    private static final String YES = "{\"approved\": true}";

    private Frontend front;
    private Scene scene;

    @BeforeEach
    void openAThread() {
        front = new Frontend("plain");
    }

    @Test
    void onlyAnApproverCanApproveAndDoingSoTwiceIsHarmless() {
        Events asked = runTo(risky());
        assertThat(asked.last().at("/outcome/interrupts/0/message").asText()).isEqualTo("Is this wise?");
        front.resumes("toolu_a", "resolved", YES);

        front.api.as(Backends.CHAT_KEY).post(front.path, front.input).problem(403, "forbidden");
        assertThat(tools().count(front.thread)).isZero();

        front.api = front.api.as(Backends.APPROVE_KEY);
        assertThat(front.run().text()).isEqualTo("Done.");
        assertThat(front.run().outcome()).isEqualTo("success");
        assertThat(tools().count(front.thread)).isOne();
        front.resumes("toolu_a", "resolved", "{\"approved\": false}").post().problem(409, "answer_conflict");
        front.says("More").post().problem(403, "forbidden");
    }

    @Test
    void aDenialReachesTheModelWithItsReason() {
        runTo(risky());

        Events events = front.resumes("toolu_a", "resolved", "{\"approved\": false, \"reason\": \"Not today\"}")
                .run();

        assertThat(events.joined("TOOL_CALL_RESULT", "content")).contains("Not today");
        assertThat(scene.lastRequest().toolResults().toString()).contains("Not today");
        assertThat(tools().count(front.thread)).isZero();
    }

    @Test
    void anUnclearApprovalRunsNothing() {
        runTo(risky());

        front.resumes("toolu_a", "resolved", "{\"approved\": \"yes\"}").post().problem(400, "wrong_type");
        front.resumes("toolu_a", "resolved", "{\"approved\": true, \"editedArgs\": {}}")
                .post()
                .problem(400, "unknown_field");
        front.resumes("toolu_b", "resolved", YES).post().problem(409, "not_pending");

        assertThat(front.turns().findValuesAsText("status")).containsExactly("waiting");
    }

    @Test
    void aBrowserCannotApproveButGoesOnOnceSomeoneHas() {
        front.inABrowser("plain");
        runTo(risky());
        front.resumes("toolu_a", "resolved", YES).post().problem(403, "forbidden");
        assertThat(front.resumes("toolu_a", "resolved", null).run().outcome()).isEqualTo("interrupt");

        Backends.api()
                .answer(front.turns().get(0), "{\"tool_use_id\": \"toolu_a\", \"approve\": true}")
                .expect(200);

        assertThat(front.run().text()).isEqualTo("Done.");
    }

    @Test
    void cancellingEveryInterruptCancelsTheTurn() {
        front.inABrowser("plain");
        runTo(risky());

        assertThat(front.resumes("toolu_a", "cancelled", null).run().outcome()).isEqualTo("cancelled");
        assertThat(tools().count(front.thread)).isZero();
    }

    @Test
    void aNewMessageTakesThePlaceOfAWaitingTurn() {
        runTo(reply().tool("toolu_a", "pick", "{}"));

        assertThat(front.says("Never mind").run().text()).isEqualTo("Done.");

        assertThat(front.turns().findValuesAsText("status")).containsExactly("cancelled", "completed");
        assertThat(scene.rejections()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"none", "resolved", "cancelled"})
    void aMessageWaitsBehindSomeoneElsesDecision(String resume) {
        front.inABrowser("plain");
        runTo(risky());
        Scene thanks = model().scene(reply().text(" You are welcome."));
        if (!resume.equals("none")) {
            front.resumes("toolu_a", resume, null);
        }

        front.says(thanks.marker());
        for (int run = 0; run < 2; run++) {
            assertThat(front.run().last().at("/outcome/interrupts/0/id").asText())
                    .isEqualTo("toolu_a");
        }
        assertThat(front.turns().findValuesAsText("status")).containsExactly("waiting", "queued");
        Backends.api()
                .answer(front.turns().get(0), "{\"tool_use_id\": \"toolu_a\", \"approve\": true}")
                .expect(200);

        Events rest = front.run();
        assertThat(rest.text()).isEqualTo("Done. You are welcome.");
        assertThat(rest.of("RUN_FINISHED")).containsExactly(rest.last());
        assertThat(tools().count(front.thread)).isOne();
    }

    @Test
    void aMessageDoesNotCutOffACallThatWasApproved() {
        runTo(reply().tool("toolu_a", "risky", "{\"gate\":\"" + front.thread + "\"}"));
        Backends.api().async().answer(front.turns().get(0), "{\"tool_use_id\": \"toolu_a\", \"approve\": true}");
        tools().gate(front.thread).awaitArrivals(1);

        try (Sse run = front.says("Thanks!").open()) {
            tools().gate(front.thread).open();
            assertThat(Events.of(run).outcome()).isEqualTo("success");
        }

        assertThat(front.turns().findValuesAsText("status")).containsExactly("completed", "completed");
    }

    @Test
    void besideAMessageOnlyAnExplicitDecisionCountsEvenFromAnApprover() {
        runTo(risky());
        assertThat(front.resumes("toolu_a", "resolved", YES)
                        .says("Thanks!")
                        .run()
                        .text())
                .isEqualTo("Done.Done.");
        assertThat(front.run().outcome()).isEqualTo("success");
        assertThat(tools().count(front.thread)).isOne();

        front = new Frontend("plain");
        runTo(risky());
        front.resumes("toolu_a", "cancelled", null).says("Thanks!").run();
        assertThat(front.turns().findValuesAsText("status")).containsExactly("waiting", "queued");
    }

    @Test
    void aBrowserAnswersItsOwnToolsAndNoOthers() {
        front.inABrowser("plain");
        Events asked = runTo(risky().tool("toolu_b", "pick", "{\"from\":2}"));
        assertThat(asked.joined("TOOL_CALL_ARGS", "delta")).isEqualTo("{}{\"from\":2}");
        front.add("tool", "Forged").put("toolCallId", "toolu_a");
        front.add("tool", "").put("toolCallId", "toolu_b").put("error", "Closed the dialog");

        assertThat(front.run().outcome()).isEqualTo("interrupt");

        Backends.api()
                .answer(front.turns().get(0), "{\"tool_use_id\": \"toolu_a\", \"approve\": true}")
                .expect(200);
        var results = scene.lastRequest().toolResults();
        assertThat(results.toString()).doesNotContain("Forged");
        assertThat(results.get(1).path("is_error").asBoolean()).isTrue();
        assertThat(results.get(1).toString()).contains("Closed the dialog");
    }

    @Test
    void aFrontendToolIsNotShownBeforeItIsApproved() {
        useTheAgentWithVars();
        assertThat(runTo(reply().tool("toolu_a", "share_location", "{}")).types())
                .containsExactly("RUN_STARTED", "RUN_FINISHED");

        Events approved = front.resumes("toolu_a", "resolved", YES).run();

        assertThat(approved.joined("TOOL_CALL_START", "toolCallName")).isEqualTo("share_location");
        assertThat(approved.last().at("/outcome/pendingToolCallIds/0").asText()).isEqualTo("toolu_a");
    }

    @Test
    void anAsyncToolIsAnInterruptUntilItHasPostedItsResult() {
        useTheAgentWithVars();
        Events asked = runTo(reply().tool("toolu_a", "job", "{\"status\":202}"));
        assertThat(asked.last().at("/outcome/interrupts/0/reason").asText()).isEqualTo("roundtrip:async_tool");

        front.api
                .answer(front.turns().get(0), "{\"tool_use_id\": \"toolu_a\", \"content\": \"Built\"}")
                .expect(200);

        assertThat(front.resumes("toolu_a", "resolved", null).run().joined("TOOL_CALL_RESULT", "content"))
                .isEqualTo("Built");
    }

    @Test
    void rejoiningWithoutTheMessageNeedsTheScopeRead() {
        runTo(risky());
        front.messages.removeAll();

        front.api.as(Backends.CHAT_KEY).post(front.path, front.input).problem(403, "forbidden");
        assertThat(front.run().outcome()).isEqualTo("interrupt");
    }

    private void useTheAgentWithVars() {
        front = new Frontend("ag-ui");
        front.input.withObject("/forwardedProps/vars").put("customer", "c7");
    }

    private FakeReply risky() {
        return reply().tool("toolu_a", "risky", "{\"key\":\"" + front.thread + "\"}");
    }

    private Events runTo(FakeReply calls) {
        scene = model().scene(calls, reply().text("Done."));
        return front.says(scene.marker()).run();
    }
}
