package dev.roundtrip.api.agui;

import static dev.roundtrip.testing.Api.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.roundtrip.api.body.BodyBinder;
import org.junit.jupiter.api.Test;

class PartsTest {
    @Test
    void mediaKeepTheirSourcesAndComeBackAsNotes() {
        JsonNode parts = json("""
                [{"type": "text", "text": "Look"},
                 {"type": "image", "source": {"type": "data", "value": "AAAA", "mimeType": "image/png"}},
                 {"type": "image", "source": {"type": "url", "value": "https://example.com/a.png"}}]""");
        JsonNode blocks = json("""
                [{"type": "text", "text": "Look"},
                 {"type": "image", "source": {"type": "base64", "data": "AAAA", "media_type": "image/png"}},
                 {"type": "image", "source": {"type": "url", "url": "https://example.com/a.png"}}]""");

        assertThat(Parts.toBlocks(parts)).isEqualTo(blocks);
        assertThat(Parts.fromBlocks(blocks)).isEqualTo("Look\n[image]\n[image]");
    }

    @Test
    void aResultOfOnlyTextIsOneString() {
        JsonNode blocks = json("""
                [{"type": "text", "text": "One"}, {"type": "text", "text": "Two"}]""");

        assertThat(Parts.fromBlocks(blocks)).isEqualTo("One\nTwo");
        assertThat(Parts.fromBlocks(json("[]"))).isEmpty();
    }

    @Test
    void aFileIdIsRefused() {
        JsonNode parts = json("""
                [{"type": "document", "source": {"type": "file", "value": "file_1"}}]""");

        assertThatThrownBy(() -> Parts.toBlocks(parts)).hasMessageContaining("Files API");
    }

    @Test
    void aRunKeepsOnlyTheFilesOfItsOwnPrompt() {
        String content = """
                [{"type": "document", "source": {"type": "data", "value": "SGkh", "mimeType": "text/plain"}}]""";
        RunInput input = BodyBinder.bind(json("""
                {"threadId": "t", "runId": "r", "messages": [
                  {"id": "1", "role": "user", "content": %s}, {"id": "2", "role": "assistant"},
                  {"id": "3", "role": "user", "content": %s}, {"id": "4", "role": "assistant"}]}""".formatted(content, content)), RunInput.class, "");

        assertThat(input.dropOldFiles()).isEqualTo(4);
        assertThat(Parts.text(input.messages().get(0).path("content"))).isEqualTo("[document]");
        assertThat(input.messages().get(2).path("content")).isEqualTo(json(content));
    }
}
