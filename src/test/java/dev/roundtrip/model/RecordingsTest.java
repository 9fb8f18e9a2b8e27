package dev.roundtrip.model;

import static dev.roundtrip.model.ReplyAssemblerTest.assemble;
import static dev.roundtrip.model.ReplyAssemblerTest.splitAt;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.roundtrip.conversation.Reply;
import dev.roundtrip.json.RawJson;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Each stream NAME.sse must give the message in NAME.expected.json. The streams in {@code src/test/resources/streams}
 * are written by hand in the API's shapes, not recorded from it. Each expected message is what the official
 * {@code @anthropic-ai/sdk} 1.25.0 makes of its stream ({@code beta.messages.stream(...).finalMessage()}), so it is
 * independent of our assembler. {@code -Drecordings=FOLDER} adds the pairs in that folder.
 */
class RecordingsTest {
    private static final int MOST_SPLITS = 2000;

    static List<Path> recordings() throws IOException {
        var all = new ArrayList<>(streamsIn("src/test/resources/streams"));
        String more = System.getProperty("recordings");
        if (more != null) {
            all.addAll(streamsIn(more));
        }
        return all;
    }

    private static List<Path> streamsIn(String folder) throws IOException {
        try (Stream<Path> files = Files.list(Path.of(folder))) {
            List<Path> streams = files.filter(file -> file.toString().endsWith(".sse"))
                    .sorted()
                    .toList();
            assertThat(streams).as("The streams in %s", folder).isNotEmpty();
            return streams;
        }
    }

    @ParameterizedTest
    @MethodSource("recordings")
    void assemblesToItsMessageAtAnyChunkSplit(Path file) throws IOException {
        JsonNode expected =
                Clients.json(Files.readString(Path.of(file.toString().replaceFirst("sse$", "expected.json"))));
        byte[] stream = Files.readAllBytes(file);

        Reply reply = assemble(stream, () -> stream.length);

        assertIs(expected, reply);
        byte[] crlf = new String(stream, UTF_8).replace("\n", "\r\n").getBytes(UTF_8);
        for (int size : new int[] {1, 2, 3, 7, 64, 1000}) {
            assertSame(assemble(stream, () -> size), reply);
            assertSame(assemble(crlf, () -> size), reply);
        }
        for (int offset = 1; offset < stream.length; offset += 1 + stream.length / MOST_SPLITS) {
            assertSame(assemble(stream, splitAt(offset)), reply);
        }
    }

    private static void assertIs(JsonNode expected, Reply reply) {
        JsonNode content = expected.get("content");
        JsonNode last = content.path(content.size() - 1);
        if (expected.path("stop_reason").asText().equals("max_tokens")
                && last instanceof ObjectNode cut
                && cut.has("input")) {
            // The official SDK guesses how a cut input goes on. We do not.
            cut.putObject("input");
            assertThat(reply.unreadableInputs()).containsOnlyKeys(cut.get("id").asText());
        } else {
            assertThat(reply.unreadableInputs()).isNull();
        }
        assertThat(reply.content().json().tree()).isEqualTo(content);
        assertThat(reply.model()).isEqualTo(expected.path("model").textValue());
        assertThat(reply.stopReason()).isEqualTo(expected.path("stop_reason").textValue());
        assertThat(reply.container()).isEqualTo(expected.at("/container/id").textValue());
        assertThat(reply.stopDetails())
                .isEqualTo(expected.hasNonNull("stop_details") ? RawJson.of(expected.get("stop_details")) : null);
        JsonNode usage = expected.get("usage");
        List<JsonNode> billed = usage.hasNonNull("iterations")
                ? usage.get("iterations").valueStream().toList()
                : List.of(usage);
        assertThat(reply.usage().inputTokens()).isEqualTo(sum(billed, "input_tokens"));
        assertThat(reply.usage().outputTokens()).isEqualTo(sum(billed, "output_tokens"));
        assertThat(reply.usage().cacheReadInputTokens()).isEqualTo(sum(billed, "cache_read_input_tokens"));
        assertThat(reply.usage().cacheCreationInputTokens()).isEqualTo(sum(billed, "cache_creation_input_tokens"));
    }

    private static long sum(List<JsonNode> usages, String field) {
        return usages.stream().mapToLong(usage -> usage.path(field).asLong()).sum();
    }

    private static void assertSame(Reply actual, Reply expected) {
        assertThat(RawJson.of(actual)).isEqualTo(RawJson.of(expected));
    }
}
