package dev.roundtrip.context;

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
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** No rule about citations costs the model a document. */
@QuarkusTest
class CitationsTest {
    private static final String SCHEMA = "{\"type\":\"object\",\"properties\":{\"score\":{\"type\":\"integer\"}}}";
    private static final FakeReply SCORE = reply().thinking("Rate.").text("{\"score\":4}");
    private static final FakeReply CITING = reply().thinking("Read.").block("""
            {"type":"text","text":"It says so.","citations":[{"type":"char_location","document_index":0}]}""");

    @Test
    void citationsAreOffForATurnWithASchemaAndOnAgainAfterIt() {
        Chat chat = Chat.with("plain", CITING, reply().thinking("Look.").tool("work", "{}"), SCORE, CITING);
        chat.turn(chat.blocks(document("The essay", true)), "completed");

        JsonNode scored = chat.turn(chat.body("Rate it").set("output_schema", Api.json(SCHEMA)), "completed");
        JsonNode after = chat.say("Quote it");

        List<Request> requests = chat.scene().requests();
        assertThat(scored.at("/output/score").asInt()).isEqualTo(4);
        assertThat(scored.path("repairs")).isEqualTo(Api.json("[\"citations\"]"));
        assertThat(after.path("repairs")).isEmpty();
        assertThat(requests).hasSize(4).allMatch(request -> holds(request, "The essay"));
        assertThat(requests.get(2).messages().toString())
                .contains("It says so.", "Look.")
                .doesNotContain("citations");
        assertThat(requests.get(3).messages().toString()).contains("\"enabled\":true", "char_location");
        assertThat(chat.get("/messages?before="
                                + chat.get("/transcript").at("/calls/2/event").asText())
                        .path("messages"))
                .isEqualTo(requests.get(2).messages());
    }

    @Test
    void aTurnsOwnCitedDocumentIsReadUnderTheAgentsSchema() {
        Chat chat = Chat.with("scorer", SCORE);

        JsonNode turn = chat.turn(chat.blocks(document("The essay", true)), "completed");
        chat.say("Again");

        assertThat(turn.path("repairs")).isEqualTo(Api.json("[\"citations\"]"));
        assertThat(chat.scene().requests()).hasSize(2).allMatch(request -> holds(request, "The essay"));
    }

    @Test
    void aSchemaAloneRepairsNothing() {
        Chat chat = Chat.with("scorer", SCORE);

        assertThat(chat.turn(chat.blocks(document("The essay", false)), "completed")
                        .path("repairs"))
                .isEmpty();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void earlierDocumentsFollowANewOneInHavingCitations(boolean cited) {
        Chat chat = Chat.with(
                "plain",
                request -> holds(request, "\"enabled\":true") && holds(request, "\"enabled\":false")
                        ? rejection("messages.2.content: Citations must be on for every `document` block, or for none.")
                        : reply().thinking("Hm.").text("Seen."));
        chat.turn(chat.blocks(document("The essay", !cited)), "completed");

        JsonNode turn = chat.turn(chat.blocks(document("The review", cited)), "completed");

        assertThat(turn.path("repairs")).isEqualTo(Api.json("[\"earlier_citations\"]"));
        assertThat(chat.context()).contains("The essay", "The review").doesNotContain("\"enabled\":" + !cited);
    }

    @Test
    void aDocumentThatGoesTakesTheReferencesToItAlong() {
        Chat chat =
                Chat.with("plain", CITING, coded(400, "media_processing_failed", "No.", "messages.0.content.0"), SCORE);
        chat.turn(chat.blocks(document("The essay", true) + "," + document("The review", true)), "completed");
        chat.say("And now?");

        assertThat(chat.context()).contains("The review", "It says so.").doesNotContain("The essay", "document_index");
    }

    private static String document(String text, boolean cited) {
        return """
                {"type":"document","source":{"type":"text","media_type":"text/plain","data":"%s"},\
                "citations":{"enabled":%s}}""".formatted(text, cited);
    }
}
