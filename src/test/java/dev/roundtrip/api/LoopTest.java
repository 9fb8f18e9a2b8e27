package dev.roundtrip.api;

import static dev.roundtrip.api.Chat.DONE;
import static dev.roundtrip.api.Chat.each;
import static dev.roundtrip.api.Chat.json;
import static dev.roundtrip.api.Chat.outcome;
import static dev.roundtrip.api.Chat.result;
import static dev.roundtrip.testing.Api.pathOf;
import static dev.roundtrip.testing.Backends.api;
import static dev.roundtrip.testing.Backends.tools;
import static dev.roundtrip.testing.FakeReply.reply;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.roundtrip.testing.Api;
import dev.roundtrip.testing.FakeReply;
import dev.roundtrip.testing.Gate;
import dev.roundtrip.testing.Sse;
import io.quarkus.test.junit.QuarkusTest;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the model sends and is sent over the rounds of a turn. */
@QuarkusTest
class LoopTest {
    private static final String SEARCH =
            json("{'type':'server_tool_use','id':'srvtoolu_1','name':'web_search','input':{'query':'q'}}");
    private static final String FOUND =
            json("{'type':'web_search_tool_result','tool_use_id':'srvtoolu_1','content':[]}");

    @Test
    void parallelResultsGoBackInOneMessageInCallOrder() {
        String gate = Api.freshId();
        FakeReply calls = reply().text("Looking.");
        for (String name : List.of("a", "b", "c")) {
            calls.tool(name, "work", json("{'key':'%s','gate':'%s'}", name, gate + name));
        }
        var chat = new Chat("plain", calls, DONE);
        try (Sse stream = api().stream(chat.path + "/turns", chat.body)) {
            for (String name : List.of("c", "b", "a")) {
                tools().gate(gate + name).awaitArrivals(1).open();
                assertThat(stream.until("tool.completed")
                                .data()
                                .path("tool_use_id")
                                .asText())
                        .isEqualTo(name);
            }
            JsonNode turn = stream.until("turn.completed").data();
            assertThat(turn.path("text").asText()).isEqualTo("Done.");
            assertThat(turn.path("model_calls").asInt()).isEqualTo(2);
            assertThat(turn.path("tool_calls").asInt()).isEqualTo(3);
            assertThat(turn.at("/usage/input_tokens").asInt()).isEqualTo(20);
        }
        assertThat(chat.scene.lastRequest().messages()).hasSize(3);
        assertThat(each(chat.scene.lastRequest().lastMessage().path("content"), "tool_use_id"))
                .containsExactly("a", "b", "c");
        assertThat(chat.results()).containsExactly("result of a", "result of b", "result of c");
    }

    @Test
    void aFailingCallLeavesItsSiblingsUnharmed() {
        var chat = new Chat(
                "toolkit",
                reply().tool("shout", json("{'text':'hi'}"))
                        .tool("shout", "{}")
                        .tool("job", json("{'status':500,'body':'broken'}"))
                        .tool("impatient", json("{'gate':'never'}"))
                        .tool("no_such_tool", "{}")
                        .tool("job", "{not json")
                        .tool("job", json("{'key':'last'}")),
                DONE);
        assertThat(outcome(chat.run())).isEqualTo("completed end_turn");
        assertThat(chat.results())
                .satisfiesExactly(
                        text -> assertThat(text).isEqualTo("HI"),
                        text -> assertThat(text).startsWith("error: ").contains("IllegalStateException"),
                        text -> assertThat(text).startsWith("error: ").contains("HTTP 500: broken"),
                        text -> assertThat(text).startsWith("error: ").contains("timed out"),
                        text -> assertThat(text).startsWith("error: ").contains("no_such_tool"),
                        text -> assertThat(text).startsWith("error: ").contains("could not be read"),
                        text -> assertThat(text).isEqualTo("result of last"));
    }

    @Test
    void anEmptyAnswerEndsTheTurnAndIsNeverSentBack() {
        for (FakeReply empty : List.of(reply(), reply().text(""), reply().text(" \n"))) {
            var chat = new Chat("plain", reply().tool("work", "{}"), empty);
            assertThat(outcome(chat.run())).isEqualTo("completed end_turn");
            chat.assertUsable();
        }
    }

    @Test
    void whatTheModelSaidGoesBackUnchanged() {
        String numbers = json("{'a':1.10,'b':12345678901234567890123,'c':0.1234567890123456789012345}");
        String redacted = json("{'type':'redacted_thinking','data':'opaque'}");
        String novel = json("{'type':'novel','text':'','size':1.50e+3,'zero':-0.0}");
        var chat = new Chat(
                "plain", reply().thinking().block(redacted).block(novel).tool("work", numbers), DONE);
        chat.run();
        assertThat(chat.calls(""))
                .singleElement()
                .satisfies(call -> assertThat(call.body()).isEqualTo(numbers));
        assertThat(new String(chat.scene.lastRequest().bytes(), UTF_8)).contains(numbers, redacted, novel);

        // A fork is made of what Redis holds.
        String fork =
                api().post(chat.path + "/fork", "{}").expect(201).path("id").asText();
        assertThat(api().get("/v1/sessions/" + fork + "/messages").text()).contains(numbers, redacted, novel);
        assertThat(each(chat.assertUsable().at("/1/content"), "type"))
                .containsExactly("thinking", "redacted_thinking", "novel", "tool_use");
    }

    @Test
    void aReplyCutInsideACallRunsNoTool() {
        var chat = new Chat("plain", reply().text("Let me.").tool("work", "{}").cutTool("work", "{\"amount\": 1"));
        assertThat(outcome(chat.run())).isEqualTo("incomplete max_tokens");
        assertThat(chat.scene.requests()).hasSize(1);
        chat.assertUsable();
        assertThat(chat.calls("")).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "server_timeout, incomplete server_timeout",
        "length, incomplete max_tokens",
        "max_tokens, incomplete max_tokens",
        "model_context_window_exceeded, incomplete model_context_window_exceeded",
        "refusal, incomplete refusal",
        "never_heard_of, incomplete never_heard_of",
        ", incomplete unknown"
    })
    void aReplyThatIsCutShortRunsNoToolAndLeavesAValidSession(String reason, String expected) {
        var chat = new Chat("plain", reply().text("Well.").tool("work", "{}").stop(reason));
        assertThat(outcome(chat.run())).isEqualTo(expected);
        chat.assertUsable();
        assertThat(chat.calls("")).isEmpty();
    }

    @Test
    void aRefusedTurnGivesItsDetailsAndLeavesTheContext() {
        var chat = new Chat(
                "plain", reply().text("I").stop("refusal").stopField("stop_details", json("{'category':'x'}")));
        assertThat(chat.run().at("/stop_details/category").asText()).isEqualTo("x");
        assertThat(chat.assertUsable().toString()).doesNotContain(chat.scene.marker());
    }

    @Test
    void aPausedServerToolIsResumed() {
        var chat = new Chat(
                "toolkit",
                reply().text("Searching. ").block(SEARCH).stop("pause_turn"),
                reply().block(FOUND).text("Found."));
        JsonNode turn = chat.run();
        assertThat(outcome(turn)).isEqualTo("completed end_turn");
        assertThat(turn.path("text").asText()).isEqualTo("Found.");
        assertThat(chat.scene.lastRequest().lastMessage().at("/content/1/id").asText())
                .isEqualTo("srvtoolu_1");
        assertThat(each(chat.scene.lastRequest().json().path("tools"), "name")).contains("web_search");
        assertThat(chat.assertUsable().toString()).contains(SEARCH, FOUND);
    }

    @Test
    void aCallMadeFromCodeIsAnsweredInItsContainer() {
        String caller = json("'caller':{'type':'code_execution_20250825','tool_id':'srvtoolu_1'}");
        var chat = new Chat(
                "toolkit",
                reply().block(SEARCH)
                        .block(json("{'type':'tool_use','id':'a','name':'shout','input':{'text':'hi'},%s}", caller))
                        .stop("tool_use")
                        .stopField("container", json("{'id':'container_1'}")),
                reply().block(FOUND).text("Done."));
        assertThat(outcome(chat.run())).isEqualTo("completed end_turn");
        assertThat(chat.results()).containsExactly("HI");
        assertThat(chat.scene.lastRequest().json().path("container").asText()).isEqualTo("container_1");
        assertThat(chat.scene.lastRequest().messages().toString()).contains(SEARCH, caller);
    }

    @Test
    void anOverloadInsideAStreamIsRetriedAndItsTextDiscarded() {
        var chat = new Chat("plain", reply().text("Half").errorEvent("overloaded_error", "Overloaded"), DONE);
        try (Sse stream = api().stream(chat.path + "/turns", chat.body)) {
            stream.until("model.discarded");
            int discarded = stream.seen().size();
            List<Sse.Event> all = stream.toEnd();
            assertThat(Sse.text(all.subList(discarded, all.size()))).isEqualTo("Done.");
        }
        assertThat(chat.assertUsable()).hasSize(3).asString().doesNotContain("Half");
    }

    @Test
    void aShortRateLimitIsWaitedOut() {
        var chat = new Chat(
                "plain", FakeReply.error(429, "rate_limit_error", "Slow down").header("retry-after-ms", "50"), DONE);
        assertThat(outcome(chat.run())).isEqualTo("completed end_turn");
    }

    @Test
    void aSpendCapFailsAtOnceWithItsReasonAndFreesTheSession() {
        var chat = new Chat(
                "plain",
                FakeReply.error(429, "rate_limit_error", "Your spend limit is reached")
                        .header("retry-after", "3600"));
        Api.Reply reply = chat.post(api());
        assertThat(reply.problem(502, "rate_limit_error")).contains("spend limit");
        JsonNode turn = api().atRest(reply.json().path("turn"));
        assertThat(outcome(turn)).isEqualTo("failed");
        assertThat(turn.at("/error/request_id").asText()).isEqualTo(FakeReply.REQUEST_ID);
        assertThat(chat.scene.requests()).hasSize(1);
        chat.assertUsable();
    }

    @Test
    void aSilentModelCanBeCancelled() {
        var gate = new Gate();
        var chat = new Chat("plain", reply().hold(gate));
        JsonNode turn = chat.start();
        gate.awaitArrivals(1);
        api().post(pathOf(turn) + "/cancel", null);
        assertThat(outcome(api().atRest(turn))).isEqualTo("cancelled");
        await().until(() -> chat.scene.openStreams() == 0);
        chat.assertUsable();
    }

    @Test
    void anAsyncToolPostsItsResultLater() {
        var chat = new Chat("toolkit", reply().tool("a", "job", json("{'status':202}")), DONE);
        JsonNode turn = chat.run();
        assertThat(each(turn.path("pending"), "needs")).containsExactly("result");
        chat.browser().answer(turn, result("a", "forged")).problem(403, "forbidden");
        assertThat(outcome(api().answer(turn, result("a", "late")).expect(200))).isEqualTo("completed end_turn");
        assertThat(chat.results()).containsExactly("late");
        assertThat(chat.calls("")).hasSize(1);
    }

    @Test
    void anAsyncToolMayPostItsResultBeforeItHasSaid202() {
        String gate = Api.freshId();
        var chat = new Chat("toolkit", reply().tool("a", "job", json("{'status':202,'gate':'%s'}", gate)), DONE);
        chat.start();
        tools().gate(gate).awaitArrivals(1);
        var told = chat.calls("").get(0).headers();
        JsonNode turn =
                Api.json(json("{'session':'%s','id':'%s'}", told.get("Roundtrip-Session"), told.get("Roundtrip-Turn")));
        api().async()
                .answer(turn, result(told.get("Roundtrip-Tool-Use-Id"), "early"))
                .expect(202);
        tools().gate(gate).open();
        assertThat(outcome(api().atRest(turn))).isEqualTo("completed end_turn");
        assertThat(chat.results()).containsExactly("early");
    }
}
