package dev.roundtrip.context;

import static dev.roundtrip.context.Chat.column;
import static dev.roundtrip.context.Chat.holds;
import static dev.roundtrip.context.Chat.rejection;
import static dev.roundtrip.testing.FakeReply.reply;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.roundtrip.testing.Api;
import dev.roundtrip.testing.FakeModel.Request;
import dev.roundtrip.testing.FakeReply;
import io.quarkus.test.junit.QuarkusTest;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;

@QuarkusTest
class CompactionTest {
    private static final FakeReply TOO_LONG = rejection("prompt is too long: 9 tokens > 8 maximum");

    @Test
    void aFullContextIsSummarisedAndTheLogStaysWhole() {
        Chat chat = Chat.with(
                "forgetful",
                request -> request.toolsOff()
                        ? reply().text("The gist.").usage(1000, 100)
                        : reply().thinking("Hm.").text("Noted.").usage(request.number() == 0 ? 995 : 10, 5));
        chat.say("First " + "word ".repeat(100));
        JsonNode turn = chat.say("Second");

        Request summary = chat.scene().requests().get(1);
        assertThat(summary.json().path("max_tokens").asInt()).isEqualTo(16_000);
        assertThat(summary.messages().toString()).contains("First").doesNotContain("Second");
        assertThat(chat.scene().lastRequest().json().path("max_tokens").asInt()).isEqualTo(50);
        assertThat(chat.context()).contains("The gist.", "Second").doesNotContain("First");
        assertThat(turn.at("/usage/input_tokens").asInt()).isEqualTo(1010);
        assertThat(chat.changes()).containsExactly("compacted: The gist.");
        assertThat(column(chat.get("/transcript").path("messages"), "in_context"))
                .containsExactly("false", "false", "true", "true");
        assertThat(chat.fork("{}").context()).isEqualTo(chat.context());
    }

    @Test
    void summariesStopOnceTheyFreeNothingAndStartAgainWhenOneWould() {
        int systemPrompt = 2000;
        Chat chat = Chat.with(
                "forgetful",
                request -> reply().text(request.toolsOff() ? "The gist." : "Noted.")
                        .usage(systemPrompt + request.messages().toString().length() / 4, 5));
        Collections.nCopies(8, "Two words").forEach(chat::say);
        assertThat(chat.changes()).hasSize(1);

        chat.say("word ".repeat(1000));
        Collections.nCopies(4, "Two words").forEach(chat::say);

        assertThat(chat.changes()).hasSize(2);
        assertThat(chat.context()).doesNotContain("word word");
    }

    @Test
    void aLongMessageThatOneSummaryHadToKeepGoesWithTheNext() {
        Chat chat = Chat.with(
                "forgetful",
                request -> reply().text(request.toolsOff() ? "The gist." : "Noted.")
                        .usage(request.messages().toString().length() / 4, 5));
        List.of("word ".repeat(1000), "more ".repeat(1000), "Third").forEach(chat::say);

        assertThat(chat.changes()).hasSize(2);
        assertThat(chat.context()).doesNotContain("more more");
    }

    @Test
    void whereverTheLimitFallsNoResultIsPartedFromItsCall() {
        for (int full = 0; full < 6; full++) {
            int at = full;
            Chat chat = Chat.with(
                    "forgetful",
                    request -> request.toolsOff()
                            ? reply().text("The gist.")
                            : (request.number() % 4 < 3 && request.number() < 9
                                            ? reply().thinking("Look.")
                                                    .tool("work", "{}")
                                                    .tool("work", "{}")
                                            : reply().thinking("Enough.").text("Done."))
                                    .usage(request.number() >= at ? 1000 : 10, 5));
            chat.say("First");
            chat.say("Second");

            assertThat(chat.changes()).contains("compacted: The gist.");
            assertThat(chat.context()).contains("Second");
        }
    }

    @Test
    void aPromptThatIsTooLongIsSummarisedInTheMiddleOfATurn() {
        Chat chat = Chat.with(
                "plain",
                reply().thinking("One.").tool("work", "{\"bytes\":3000}"),
                reply().thinking("Two.").tool("work", "{\"key\":\"latest\"}"),
                TOO_LONG,
                reply().text("The gist."),
                reply().text("Done."));

        assertThat(chat.say("The task").path("text").asText()).isEqualTo("Done.");
        assertThat(chat.scene().lastRequest().messages().toString())
                .contains("The task", "The gist.", "result of latest")
                .doesNotContain("xxx", "thinking");
    }

    @Test
    void aContextIsSummarisedHoweverItIsCalledTooLong() {
        for (FakeReply tooLong : List.of(
                rejection("context window exceeded"),
                FakeReply.http(400, "application/json", "{\"error\":\"The maximum context length is 8 tokens.\"}"),
                FakeReply.coded(400, "request_json_values_limit_exceeded", "No."),
                FakeReply.coded(400, "document_text_limit_exceeded", "No."))) {
            Chat chat = Chat.with(
                    "plain", reply().text("Noted."), tooLong, reply().text("The gist."), reply().text("Done."));
            chat.say("First");

            assertThat(chat.say("Second").path("text").asText()).isEqualTo("Done.");
            assertThat(chat.changes()).containsExactly("compacted: The gist.");
        }
    }

    @Test
    void aRequestForASummaryThatIsItselfTooLongShrinksUntilItFits() {
        Chat chat = Chat.with(
                "plain",
                request -> request.number() > 0 && request.messages().toString().length() > 3000
                        ? TOO_LONG
                        : reply().text(request.toolsOff() ? "The gist." : "Noted."));
        chat.say("word ".repeat(2000));
        chat.say("Second");

        assertThat(chat.changes()).containsExactly("compacted: The gist.");
    }

    @Test
    void aTurnGoesOnWithoutASummaryThatFailsAndDoesNotAskAgain() {
        for (FakeReply failure : List.of(reply().stop("refusal"), FakeReply.error(403, "permission_error", "No."))) {
            Chat chat = Chat.with(
                    "forgetful",
                    request ->
                            request.toolsOff() ? failure : Chat.working(request).usage(1000, 5));
            chat.say("First");
            chat.say("Second");

            assertThat(chat.scene().requests()).filteredOn(Request::toolsOff).hasSize(1);
            assertThat(chat.changes()).isEmpty();
            assertThat(chat.context()).contains("First");
        }
    }

    @Test
    void aHistoryThatIsTooLongAndGetsNoSummaryIsShortened() {
        Chat chat = Chat.with(
                "plain", reply().text("Noted."), TOO_LONG, reply().stop("refusal"), TOO_LONG, reply().text("Done."));
        chat.say("Start " + "word ".repeat(2000) + "end");
        chat.say("Second");

        assertThat(chat.changes()).containsExactly("repaired: shortened");
        assertThat(chat.context())
                .contains("Start", "left out", "end", "Second")
                .hasSizeLessThan(4000);
    }

    @Test
    void aSummaryThatFailedOnceIsTriedAgainBeforeAnythingIsCut() {
        Chat chat = Chat.with(
                "forgetful", reply().text("Noted.").usage(1000, 5), reply(), TOO_LONG, reply().text("The gist."));
        chat.say("word ".repeat(2000));
        chat.say("Second");

        assertThat(chat.changes()).containsExactly("compacted: The gist.");
    }

    @Test
    void aMessageThatIsTooLongByItselfCostsNoHistory() {
        Chat chat = Chat.with("plain", request -> holds(request, "word word") ? TOO_LONG : reply().text("Noted."));
        chat.say("First");
        String before = chat.context();
        chat.turn(chat.body("word ".repeat(2000)), "failed");

        assertThat(chat.context()).isEqualTo(before);
    }

    @Test
    void theApiCompactsAndEditsWhenTheAgentAsksItTo() {
        String block = "{\"type\":\"compaction\",\"content\":\"So far.\",\"encrypted_content\":\"abc\"}";
        Chat chat = Chat.with(
                "managed",
                reply().text("Noted.").usage(900_000, 5),
                reply().block(block).stop("compaction"),
                reply().thinking("Hm.").text("Done."));
        chat.say("First");
        assertThat(chat.say("Second").path("text").asText()).isEqualTo("Done.");
        chat.say("Third");

        Request resumed = chat.scene().requests().get(2);
        assertThat(resumed.lastMessage().at("/content/0")).isEqualTo(Api.json(block));
        assertThat(chat.scene().requests()).hasSize(4).allSatisfy(request -> {
            assertThat(request.json().at("/context_management/edits")).hasSize(2);
            assertThat(request.headers().get("anthropic-beta")).contains("compact-2026-01-12");
            assertThat(holds(request, "First")).isTrue();
        });
        assertThat(chat.get("/transcript").at("/context/compact_at").isNull()).isTrue();
    }
}
