package dev.roundtrip.context;

import static dev.roundtrip.context.Chat.column;
import static dev.roundtrip.testing.FakeReply.reply;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.roundtrip.testing.Api;
import dev.roundtrip.testing.Backends;
import dev.roundtrip.testing.FakeReply;
import io.quarkus.test.junit.QuarkusTest;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a turn makes of replies that are not quite as the API's rules have them. */
@QuarkusTest
class RepliesTest {
    private final String key = Api.freshId();
    private final String input = "{\"key\":\"" + key + "\"}";

    @ParameterizedTest
    @ValueSource(strings = {"end_turn", "stop_sequence", "tool_calls"})
    void aWholeCallRunsThoughItsReplySaysThatItIsDone(String stopReason) {
        Chat chat = Chat.with(
                "plain",
                reply().text("I will look it up.").tool("work", input).stop(stopReason),
                reply().text("Found."));

        assertThat(chat.say("Where is it?").path("text").asText()).isEqualTo("Found.");
        assertThat(Backends.tools().count(key)).isOne();
    }

    @ParameterizedTest
    @CsvSource({"end_turn, '{\"key\": \"ha'", "stop_sequence, ''"})
    void theModelIsToldOfACutCallInAReplyThatSaysThatItIsDone(String stopReason, String partialInput) {
        Chat chat = Chat.with("plain", reply().tool("work", partialInput).stop(stopReason), reply().text("Sorry."));
        chat.say("Go");

        assertThat(chat.scene().lastRequest().toolResults().toString()).contains("cut off");
    }

    @Test
    void aReplyThatBrokeItsSchemaIsDiscardedAndAskedForAgain() {
        Chat chat = Chat.with(
                "plain",
                reply().text("Fragment").tool("work", input).stop("schema_enforcement_failed"),
                reply().text("Whole."));

        assertThat(chat.say("Go").path("text").asText()).isEqualTo("Whole.");
        assertThat(chat.context()).doesNotContain("Fragment");
        assertThat(Backends.tools().count(key)).isZero();
        assertThat(column(chat.get("/transcript").path("calls"), "discarded")).startsWith("schema_enforcement_failed");
    }

    @Test
    void aCallRunsUnderAFreshIdThoughItsOwnWasUsedBeforeASummary() {
        Chat chat = Chat.with("forgetful", request -> {
            if (request.toolsOff()) {
                return reply().text("The gist.");
            }
            return request.toolResults().isEmpty()
                    ? reply().thinking("Look.").tool("call_0", "work", input)
                    : reply().text("Done.").usage(request.number() == 3 ? 1000 : 10, 5);
        });
        List.of("First", "Second", "Third").forEach(chat::say);

        assertThat(Backends.tools().count(key)).isEqualTo(3);
        assertThat(chat.changes()).containsExactly("compacted: The gist.");
        assertThat(chat.get("/transcript").path("messages").findValuesAsText("id"))
                .hasSize(3)
                .startsWith("call_0")
                .doesNotHaveDuplicates();
    }

    @Test
    void callsWithRepeatedOrMalformedIdsEachGetTheirOwnResult() {
        String exact = "{\"key\":\"" + key + "\",\"n\":1e2}";
        FakeReply calls = reply().tool("same", "work", "{broken");
        Stream.of("same", "functions.work:0", "", null, "i".repeat(60_000))
                .forEach(id -> calls.tool(id, "work", exact));
        Chat chat = Chat.with("plain", calls, reply().text("Done."));
        chat.say("Go");

        assertThat(Backends.tools().count(key)).isEqualTo(5);
        assertThat(chat.scene().lastRequest().toolResults())
                .map(result -> result.path("is_error").asBoolean())
                .containsExactly(true, false, false, false, false, false);
        assertThat(chat.api().get(chat.path("/messages")).text()).contains(exact);
    }

    @Test
    void anImportedIdIsNotUsedAgainAndTheCallerAnswersTheFreshOne() {
        Chat chat = Chat.with("plain", reply().tool("call_0", "pick", "{}"), reply().text("Done."));
        chat.api().post("/v1/sessions", """
                {"id":"%s","agent":"plain","messages":[{"role":"user","content":"Pick"},
                {"role":"assistant","content":[{"type":"tool_use","id":"call_0","name":"pick","input":{}}]},
                {"role":"user","content":[{"type":"tool_result","tool_use_id":"call_0","content":"Red"}]},
                {"role":"assistant","content":"Red."}]}""".formatted(chat.id())).expect(201);

        JsonNode waiting = chat.turn(chat.body("Again"), "waiting");
        JsonNode id = waiting.at("/pending/0/tool_use_id");
        JsonNode ended = chat.api()
                .answer(waiting, "{\"tool_use_id\":" + id + ",\"content\":\"Blue\"}")
                .expect(200);

        assertThat(id.asText()).isNotEqualTo("call_0");
        assertThat(ended.path("text").asText()).isEqualTo("Done.");
    }

    @Test
    void anErrorWithNoEventNameIsTheTurnsError() {
        Chat chat = Chat.with(
                "plain",
                reply().text("Hel").raw("data: {\"error\":{\"type\":\"billing_error\",\"message\":\"Pay up.\"}}\n\n"));

        JsonNode error = chat.turn(chat.body("Go"), "failed").path("error");

        assertThat(error.path("code").asText()).isEqualTo("billing_error");
        assertThat(error.path("detail").asText()).isEqualTo("Pay up.");
    }

    @Test
    void oneHourCacheWritesCostTwiceTheInputInEveryKindOfCall() {
        FakeReply cached = reply().text("Noted.").cacheWrites(20_000, 80_000);
        FakeReply discarded = reply().cacheWrites(20_000, 80_000).stop("schema_enforcement_failed");
        Chat chat = Chat.with("forgetful", cached, cached, discarded, cached);

        JsonNode first = chat.say("First");
        JsonNode withSummaryAndRetry = chat.say("Second");

        assertThat(first.path("cost").decimalValue()).isEqualByComparingTo("0.74");
        assertThat(first.at("/usage/cache_creation_input_tokens").asInt()).isEqualTo(100_000);
        assertThat(first.at("/usage/cache_creation_1h_input_tokens").asInt()).isEqualTo(80_000);
        assertThat(withSummaryAndRetry.path("cost").decimalValue()).isEqualByComparingTo("2.22");
        assertThat(chat.get("").path("cost").decimalValue()).isEqualByComparingTo("2.96");
    }
}
