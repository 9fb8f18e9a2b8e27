package dev.roundtrip.api;

import static dev.roundtrip.api.Chat.DONE;
import static dev.roundtrip.api.Chat.approve;
import static dev.roundtrip.api.Chat.each;
import static dev.roundtrip.api.Chat.json;
import static dev.roundtrip.api.Chat.outcome;
import static dev.roundtrip.api.Chat.result;
import static dev.roundtrip.testing.Api.pathOf;
import static dev.roundtrip.testing.Backends.APPROVE_KEY;
import static dev.roundtrip.testing.Backends.CHAT_KEY;
import static dev.roundtrip.testing.Backends.api;
import static dev.roundtrip.testing.Backends.tools;
import static dev.roundtrip.testing.FakeReply.reply;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.roundtrip.testing.Api;
import dev.roundtrip.testing.FakeReply;
import dev.roundtrip.testing.FakeTools.Call;
import dev.roundtrip.testing.Gate;
import io.quarkus.test.junit.QuarkusTest;
import java.util.Comparator;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** After a call that may have taken effect, a person decides whether its tool is called again. */
@QuarkusTest
class UnknownOutcomeTest {
    private static final String LOST = json("{'amount':90,'reason':'damaged','status':504}");
    private static final String REWORDED = json("{'amount':90,'reason':'arrived broken'}");

    private final Chat chat = new Chat("payments", reply().tool("lost", "refund", LOST), DONE);

    private static FakeReply refund(String id, String input) {
        return reply().tool(id, "refund", input);
    }

    private static String failed(String call, String content) {
        return json("{'tool_use_id':'%s','content':'%s','is_error':true}", call, content);
    }

    @Test
    void everyCallSaysWhatItDid() {
        var mixed = new Chat(
                "payments",
                reply().tool("a", "email", "{}")
                        .tool("b", "email", json("{'status':422}"))
                        .tool("c", "banned", "{}")
                        .tool("d", "nonesuch", "{}")
                        .tool("e", "refund", json("{'status':500}")),
                DONE);

        JsonNode turn = mixed.run();

        List<String> outcomes = List.of("ok", "error", "not_run", "not_run", "unknown");
        assertThat(mixed.events("tool.completed").stream()
                        .sorted(Comparator.comparing(
                                call -> call.path("tool_use_id").asText())))
                .map(call -> call.path("outcome").asText())
                .isEqualTo(outcomes);
        assertThat(each(api().get(mixed.path + "/transcript").expect(200).at("/messages/2/pairs"), "outcome"))
                .isEqualTo(outcomes);
        assertThat(turn.path("unknown_calls"))
                .isEqualTo(Api.json(json("[{'tool_use_id':'e','name':'refund','input':{'status':500}}]")));
        assertThat(mixed.browser().get(pathOf(turn)).expect(200).path("unknown_calls"))
                .isEqualTo(Api.json(json("[{'tool_use_id':'e','name':'refund','input':null}]")));
    }

    @Test
    void askingAgainInOtherWordsWaitsForApproval() {
        var retrying = new Chat(
                "payments", refund("lost", LOST), refund("again", REWORDED).tool("email", "{}"), DONE);

        JsonNode turn = retrying.run();

        assertThat(each(turn.path("pending"), "tool_use_id")).containsExactly("again");
        assertThat(turn.at("/pending/0/reason").asText()).contains("call lost", LOST, "`repeatable: true`");
        assertThat(turn.at("/pending/0/after_unknown").toString()).isEqualTo(json("['lost']"));
        assertThat(retrying.calls("")).map(Call::uri).containsExactly("/refund", "/email");
    }

    @Test
    void anIdenticalCallInALaterTurnWaitsAndKeepsTheFirstKey() {
        chat.run();

        JsonNode turn = chat.next(refund("again", json("{'status':504,'reason':'damaged','amount':9.0e1}")), DONE);
        assertThat(chat.calls("")).hasSize(1);
        api().answer(turn, approve("again", true)).expect(200);

        assertThat(chat.calls(""))
                .map(Call::idempotencyKey)
                .hasSize(2)
                .containsOnly(chat.calls("").get(0).idempotencyKey());
        // That call is unknown too.
        assertThat(outcome(chat.next(refund("third", REWORDED)))).isEqualTo("waiting");
    }

    @Test
    void oneApprovalLiftsTheHoldAndADenialDoesNot() {
        chat.run();

        api().answer(chat.next(refund("denied", REWORDED), DONE), approve("denied", false))
                .expect(200);
        api().answer(chat.next(refund("approved", REWORDED), DONE), approve("approved", true))
                .expect(200);

        assertThat(outcome(chat.next(refund("free", REWORDED), DONE))).isEqualTo("completed end_turn");
        assertThat(chat.calls("")).map(Call::idempotencyKey).hasSize(3).doesNotHaveDuplicates();
    }

    @Test
    void aQuestionThatIsOpenLearnsOfALaterUnknownOutcome() {
        var both = new Chat("payments", refund("large", json("{'amount':200}")).tool("lost", "refund", LOST), DONE);

        JsonNode turn = both.run();

        assertThat(turn.at("/pending/0/reason").asText()).contains("call lost").endsWith("A manager must approve.");
        assertThat(outcome(api().answer(turn, approve("large", true)).expect(200)))
                .isEqualTo("completed end_turn");
        assertThat(both.calls("")).hasSize(2);
    }

    @Test
    void aCallThatIsCancelledInFlightStartsAHold() {
        var slow = new Chat("payments", refund("cut", json("{'gate':'%s'}", chat.id)));
        JsonNode turn = slow.start();
        tools().gate(chat.id).awaitArrivals(1);

        JsonNode cancelled = api().post(pathOf(turn) + "/cancel", null).expect(200);

        assertThat(each(cancelled.path("unknown_calls"), "tool_use_id")).containsExactly("cut");
        assertThat(outcome(slow.next(refund("again", REWORDED)))).isEqualTo("waiting");
    }

    @Test
    void aForkInheritsTheHoldWhicheverTurnsItCopies() {
        var source = new Chat("payments", DONE);
        JsonNode first = source.run();
        source.next(refund("lost", LOST), refund("again", REWORDED));

        for (Chat fork : List.of(
                source.fork("{}"),
                source.fork("{'after_turn':'" + first.path("id").asText() + "'}")
                        .fork("{}"))) {
            JsonNode turn = fork.next(refund("forked", LOST), DONE);
            assertThat(turn.at("/pending/0/after_unknown").toString()).isEqualTo(json("['lost']"));
            api().answer(turn, approve("forked", true)).expect(200);
            assertThat(fork.calls("").get(0).idempotencyKey())
                    .isEqualTo(source.calls("").get(0).idempotencyKey());
        }
    }

    @Test
    void aForkHoldsAToolWhoseCallIsStillUnderWay() {
        var slow = new Chat("payments", refund("slow", json("{'gate':'%s'}", chat.id)), DONE);
        slow.start();
        tools().gate(chat.id).awaitArrivals(1);

        Chat fork = slow.fork("{}");
        tools().gate(chat.id).open();

        assertThat(fork.next(refund("again", REWORDED))
                        .at("/pending/0/after_unknown")
                        .toString())
                .isEqualTo(json("['slow']"));
    }

    @Test
    void aReportLiftsTheHoldAndTheModelIsTold() {
        JsonNode turn = chat.run();
        String report = result("lost", "Paid as REF-7");

        assertThat(api().as(CHAT_KEY).answer(turn, report).problem(403, "forbidden"))
                .contains("approve");
        chat.browser().answer(turn, report).problem(403, "forbidden");
        assertThat(api().as(APPROVE_KEY).answer(turn, report).expect(200).path("unknown_calls"))
                .isEmpty();
        api().answer(turn, report).expect(200);
        api().answer(turn, failed("lost", "Not paid")).problem(409, "answer_conflict");

        assertThat(outcome(chat.next(refund("other", json("{'amount':5}")), DONE)))
                .isEqualTo("completed end_turn");
        assertThat(chat.scene.requests().get(0).lastMessage().toString())
                .containsSubsequence("Call lost to refund", "Paid as REF-7", chat.scene.marker());
        assertThat(chat.events("tool.reported")).singleElement().satisfies(event -> {
            assertThat(event.path("outcome").asText()).isEqualTo("ok");
            assertThat(event.path("by").asText()).startsWith("key-");
        });
        // An event never changes.
        assertThat(chat.events("turn.completed").get(0).path("unknown_calls")).hasSize(1);
        chat.assertUsable();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aReportEndsTheWaitWithoutRunningTheRetry(boolean postedToTheWaitingTurn) {
        JsonNode first = chat.run();
        JsonNode waiting = chat.next(refund("again", REWORDED), DONE);

        api().answer(postedToTheWaitingTurn ? waiting : first, result("lost", "Paid as REF-7"))
                .expect(200);

        assertThat(outcome(api().atRest(waiting))).isEqualTo("completed end_turn");
        assertThat(chat.calls("")).hasSize(1);
        assertThat(chat.scene.lastRequest().lastMessage().toString())
                .containsSubsequence("did not run", "Paid as REF-7");
        chat.assertUsable();
    }

    @Test
    void aCallThatTheModelAskedForBeforeItHeardTheReportDoesNotRun() {
        var gate = new Gate();
        var racing = new Chat(
                "payments", refund("lost", LOST), refund("blind", REWORDED).holdHeaders(gate), DONE);
        JsonNode turn = racing.start();
        gate.awaitArrivals(1);

        api().async().answer(turn, result("lost", "Paid as REF-7")).expect(202);
        gate.open();

        assertThat(outcome(api().atRest(turn))).isEqualTo("completed end_turn");
        assertThat(racing.calls("")).hasSize(1);
        assertThat(racing.scene.lastRequest().lastMessage().toString()).contains("Paid as REF-7");
    }

    @Test
    void anApproverCanReportAFailureAndApproveTheRetryAtOnce() {
        chat.run();
        JsonNode waiting = chat.next(refund("again", REWORDED), DONE);

        api().answer(waiting, failed("lost", "Never arrived"), approve("again", true))
                .expect(200);

        assertThat(chat.calls("")).hasSize(2);
        assertThat(chat.scene.lastRequest().lastMessage().toString()).contains("it failed", "Never arrived");
    }

    @Test
    void aReportOnAFailedTurnSucceedsAndHoldsNoFile() {
        var broken = new Chat("payments", refund("lost", LOST), FakeReply.error(401, "authentication_error", "No."));
        JsonNode turn = broken.post(api()).expect(502).path("turn");

        api().answer(
                        turn,
                        json(
                                "{'tool_use_id':'lost','content':[{'type':'image','source':{'type':'url','url':'https://example.com/a.png'}}]}"))
                .problem(400, "invalid_content");
        assertThat(outcome(api().answer(turn, result("lost", "Paid")).expect(200)))
                .isEqualTo("failed");
    }

    @Test
    void whereNobodyApprovesTheRetryIsDeniedUntilThereIsAReport() {
        var alone = new Chat(
                "payments", reply().tool("lost", "unattended", LOST), reply().tool("unattended", REWORDED), DONE);

        JsonNode turn = alone.run();

        assertThat(outcome(turn)).isEqualTo("completed end_turn");
        assertThat(alone.results())
                .singleElement()
                .asString()
                .startsWith("error: Denied")
                .contains("call lost");
        api().answer(turn, failed("lost", "Not paid")).expect(200);
        alone.next(reply().tool("unattended", REWORDED), DONE);
        assertThat(alone.calls("")).hasSize(2);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {
                "read | {'reset':true}",
                "read | {'status':504}",
                "keyed | {'status':500}",
                "refund | {'status':402}"
            })
    void ordinaryFailuresHoldNothingBack(String tool, String input) {
        var ordinary = new Chat("payments", reply().tool(tool, json(input)), reply().tool(tool, "{}"), DONE);

        assertThat(outcome(ordinary.run())).isEqualTo("completed end_turn");
        assertThat(ordinary.calls("")).hasSize(2);
    }

    @Test
    void aClientToolStartsNoHold() {
        var asking = new Chat("payments", reply().tool("left", "pick", "{}"));
        JsonNode turn = asking.run();
        api().post(pathOf(turn) + "/cancel", null).expect(200);

        api().answer(turn, result("left", "Too late")).problem(409, "turn_ended");
        assertThat(each(asking.next(reply().tool("pick", "{}")).path("pending"), "needs"))
                .containsExactly("result");
    }
}
