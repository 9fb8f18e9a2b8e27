package dev.roundtrip.context;

import static dev.roundtrip.context.Chat.column;
import static dev.roundtrip.context.Chat.holds;
import static dev.roundtrip.context.Chat.rejection;
import static dev.roundtrip.testing.FakeReply.coded;
import static dev.roundtrip.testing.FakeReply.reply;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.roundtrip.testing.Api;
import dev.roundtrip.testing.FakeModel.Request;
import dev.roundtrip.testing.FakeReply;
import io.quarkus.test.junit.QuarkusTest;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Content that the API refuses costs at most its own turn, and takes nothing else with it. */
@QuarkusTest
class RefusedContentTest {
    private static final String CONTRACT = """
            {"type":"document","source":{"type":"text","media_type":"text/plain","data":"The contract"}}""";
    private static final String BAD = image("bad.png");
    private static final FakeReply SEEN = reply().thinking("Hm.").text("Seen.");

    /** Ways to refuse the images at these paths. */
    static List<Function<String[], FakeReply>> refusals() {
        return List.of(
                paths -> coded(400, "media_download_failed", "No.", paths),
                paths -> coded(400, "image_dimensions_too_large", "No.", paths),
                paths -> coded(500, "media_processing_failed", "No.", paths),
                paths -> coded(403, "not_invented_yet", "No.", paths),
                paths -> coded(403, "organization_media_urls_disabled", "No."),
                paths -> coded(400, "organization_url_fetch_disabled", "No."),
                paths -> rejection(paths[0] + ".image.source.url: No."));
    }

    @ParameterizedTest(name = "{index}")
    @MethodSource("refusals")
    void aRefusedMessageFailsItsTurnAndTheSessionLives(Function<String[], FakeReply> refusal) {
        Chat chat = Chat.with("plain", request -> answer(request, refusal));
        chat.turn(chat.blocks(CONTRACT), "completed");
        String before = chat.context();

        JsonNode failed = chat.turn(chat.blocks(BAD), "failed");

        assertThat(failed.at("/error/detail").asText()).endsWith("No.");
        assertThat(chat.context()).isEqualTo(before);
        assertThat(chat.say("Hello").path("repairs")).isEmpty();
    }

    @ParameterizedTest(name = "{index}")
    @MethodSource("refusals")
    void onlyTheRefusedBlocksOfAnEarlierTurnGo(Function<String[], FakeReply> refusal) {
        Chat chat = Chat.with("plain", request -> request.number() < 2 ? SEEN : answer(request, refusal));
        chat.turn(chat.blocks(CONTRACT), "completed");
        chat.turn(chat.blocks(BAD + "," + CONTRACT + "," + BAD), "completed");

        JsonNode turn = chat.say("And now?");

        assertThat(turn.path("repairs")).isEqualTo(Api.json("[\"media\"]"));
        assertThat(chat.get("/messages").findValuesAsText("data")).containsExactly("The contract", "The contract");
        assertThat(chat.context()).doesNotContain("bad.png");
        assertTheLogRepeatsTheLastRequest(chat);
    }

    @ParameterizedTest(name = "{index}")
    @MethodSource("refusals")
    void onlyTheRefusedBlockOfAToolResultGoes(Function<String[], FakeReply> refusal) {
        Chat chat = Chat.with(
                "plain",
                request ->
                        request.number() == 0 ? reply().thinking("Ask.").tool("pick", "{}") : answer(request, refusal));
        JsonNode waiting = chat.turn(chat.blocks(CONTRACT), "waiting");
        String result = """
                {"tool_use_id":%s,"content":[{"type":"text","text":"Caption"},%s]}""".formatted(waiting.at("/pending/0/tool_use_id"), BAD);

        JsonNode turn = chat.api().answer(waiting, result).expect(200);

        assertThat(turn.path("repairs")).isEqualTo(Api.json("[\"media\"]"));
        assertThat(chat.context()).contains("The contract", "Ask.", "Caption").doesNotContain("bad.png");
        assertTheLogRepeatsTheLastRequest(chat);
    }

    @Test
    void viewersHearWhichBlocksWentAndOtherImagesStay() {
        Chat chat = Chat.with(
                "plain",
                request ->
                        request.number() < 1 ? SEEN : answer(request, refusals().get(0)));
        chat.turn(chat.blocks(image("good.png") + "," + BAD), "completed");
        chat.say("And now?");

        JsonNode events = Api.json(chat.api()
                        .with("Accept", "application/json")
                        .get(chat.path("/events"))
                        .text())
                .path("events");
        List<String> names = column(events, "event");

        assertThat(names).containsOnlyOnce("context.repaired");
        assertThat(events.get(names.indexOf("context.repaired")).at("/data/paths"))
                .isEqualTo(Api.json("[\"messages.0.content.1\"]"));
        assertThat(chat.context()).contains("good.png");
    }

    @Test
    void namedBlocksGoBesideAnotherRepair() {
        Chat chat = Chat.with("plain", request -> {
            if (request.number() < 2) {
                return request.number() == 0 ? SEEN : FakeReply.error(401, "authentication_error", "No.");
            }
            return holds(request, "Poison")
                    ? rejection("Unreadable.")
                    : answer(request, refusals().get(0));
        });
        chat.turn(chat.blocks(CONTRACT + "," + BAD), "completed");
        chat.turn(chat.body("Poison"), "failed");

        assertThat(chat.say("Hello").path("repairs")).isEqualTo(Api.json("[\"unanswered\",\"media\"]"));
        assertThat(chat.context()).contains("The contract");
        assertTheLogRepeatsTheLastRequest(chat);
    }

    @Test
    void aSessionLivesThoughItsBadImagesAreNamedOneAtATime() {
        Chat chat = Chat.with(
                "plain",
                request -> request.number() < 1 ? SEEN : answer(request, paths -> rejection(paths[0] + ".image: No.")));
        chat.turn(chat.blocks(String.join(",", Collections.nCopies(12, BAD))), "completed");

        assertThat(chat.say("And now?").path("repairs")).isEqualTo(Api.json("[\"media\"]"));
        assertTheLogRepeatsTheLastRequest(chat);
    }

    @Test
    void aMessageThatAFirewallBlocksFailsOnlyItsOwnTurn() {
        Chat chat = Chat.with(
                "plain", request -> holds(request, "DROP TABLE") ? FakeReply.http(403, "text/html", "Blocked") : SEEN);
        chat.turn(chat.body("What does DROP TABLE do?"), "failed");

        assertThat(chat.say("Hello").path("text").asText()).isEqualTo("Seen.");
    }

    @Test
    void aRefusedCompactionBlockIsRetoldAsText() {
        String block = "{\"type\":\"compaction\",\"content\":\"So far.\",\"encrypted_content\":\"stale\"}";
        Chat chat = Chat.with("managed", request -> {
            if (request.number() == 0) {
                return reply().block(block).text("Noted.");
            }
            return holds(request, "stale") ? coded(400, "compaction_content_mismatch", "No.") : SEEN;
        });
        chat.say("First");

        assertThat(chat.say("Second").path("repairs")).isEqualTo(Api.json("[\"history\"]"));
        assertThat(chat.context()).contains("So far.");
    }

    /** A fork folds the log afresh. */
    private static void assertTheLogRepeatsTheLastRequest(Chat chat) {
        assertThat(chat.fork("{}").get("/messages").path("messages"))
                .startsWith(chat.scene().lastRequest().messages().valueStream().toArray(JsonNode[]::new));
    }

    private static FakeReply answer(Request request, Function<String[], FakeReply> refusal) {
        var paths = new ArrayList<String>();
        findBad("messages", request.messages(), paths);
        return paths.isEmpty() ? SEEN : refusal.apply(paths.toArray(String[]::new));
    }

    private static void findBad(String path, JsonNode items, List<String> found) {
        for (int i = 0; i < items.size(); i++) {
            if (items.get(i).equals(Api.json(BAD))) {
                found.add(path + "." + i);
            }
            findBad(path + "." + i + ".content", items.get(i).path("content"), found);
        }
    }

    private static String image(String name) {
        return "{\"type\":\"image\",\"source\":{\"type\":\"url\",\"url\":\"https://example.com/" + name + "\"}}";
    }
}
