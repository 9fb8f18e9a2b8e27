package dev.roundtrip.replicas;

import static dev.roundtrip.testing.FakeReply.reply;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.roundtrip.testing.Api;
import dev.roundtrip.testing.FakeModel.Scene;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Sessions as the first release stored them. Every later one must open and continue them: never edit the file. */
class StoredDataIT extends TwoReplicas {
    private static Scene afterTheCrash;

    @BeforeAll
    static void load() throws IOException {
        afterTheCrash = model.on("Charge order 2", reply().text("Recovered."));
        RedisText.load(redis, Files.readAllLines(Path.of("src/test/resources/replicas/format-1.txt")));
    }

    @Test
    void aFinishedSessionIsReadAndGoesOn() {
        JsonNode turn = firstTurnOf("stored-finished");
        assertThat(turn.path("text").asText()).isEqualTo("Order 1 has shipped.");
        assertThat(turn.at("/usage/input_tokens").asInt()).isEqualTo(20);
        assertThat(first.with("Idempotency-Key", "first")
                        .turn("stored-finished", "archive", "Where is order 1?")
                        .expect(200))
                .isEqualTo(turn);
        assertThat(first.with("Accept", "application/json")
                        .get("/v1/sessions/stored-finished/events")
                        .text())
                .containsSubsequence("turn.accepted", "text.delta", "tool.started", "tool.completed", "turn.completed");

        assertThat(contextOfNextTurn("stored-finished"))
                .containsSubsequence("Where is order 1?", "toolu_1", "result of order 1", "Order 1 has shipped.");
    }

    @Test
    void aWaitingTurnIsListedAndCanBeApproved() {
        model.on("Refund order 3", reply().text("Refunded."));
        assertThat(first.get("/v1/sessions?status=waiting").text()).contains("stored-waiting");

        JsonNode ended = first.answer(firstTurnOf("stored-waiting"), "{\"tool_use_id\":\"toolu_4\",\"approve\":true}")
                .expect(200);

        assertThat(ended.path("text").asText()).isEqualTo("Refunded.");
        assertThat(tools.count("refund 3")).isEqualTo(1);
    }

    @Test
    void aTurnCaughtMidToolIsTakenOver() {
        tools.gate("stored").open();

        assertCompletes(first, firstTurnOf("stored-mid-tool"));

        assertThat(results(afterTheCrash))
                .satisfiesExactly(
                        charge -> assertThat(charge).contains("outcome unknown"),
                        lookup -> assertThat(lookup).contains("result of order 2"));
        assertThat(tools.count("charge 2")).isZero();
        Scene again = model.scene(reply().tool("charge", "{}"));
        assertThat(second.turn("stored-mid-tool", "archive", again.marker())
                        .expect(200)
                        .at("/pending/0/after_unknown"))
                .hasSize(1);
    }

    @Test
    void aCompactedSessionGoesOnFromItsSummary() {
        assertThat(contextOfNextTurn("stored-compacted"))
                .containsSubsequence("A story was told.", "And then?", "The end.")
                .doesNotContain("Once upon a time.");
    }

    private static JsonNode firstTurnOf(String id) {
        return first.get("/v1/sessions/" + id + "/turns").expect(200).at("/turns/0");
    }

    private static String contextOfNextTurn(String id) {
        Scene scene = model.scene(reply().text("Fine."));
        second.post("/v1/sessions/" + id + "/turns", Api.message("archive", scene.marker()))
                .expect(200);
        return scene.lastRequest().messages().toString();
    }
}
