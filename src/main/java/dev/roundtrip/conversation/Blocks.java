package dev.roundtrip.conversation;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.databind.JsonNode;
import dev.roundtrip.json.Json;
import dev.roundtrip.json.RawJson;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Arrays of content blocks, made and taken apart without changing a byte of any block. */
public final class Blocks {
    static final RawJson NONE = RawJson.of(List.of());

    private record Text(String type, String text) {}

    /** A {@code tool_result} block. */
    @JsonInclude(JsonInclude.Include.NON_DEFAULT)
    public record ResultBlock(
            String type, String toolUseId, @Nullable String toolsetName, RawJson content, boolean isError) {
        public static ResultBlock of(ToolCall call, RawJson content, boolean isError) {
            return new ResultBlock("tool_result", call.id(), call.toolset(), content, isError);
        }
    }

    private Blocks() {}

    public static RawJson text(String text) {
        return RawJson.of(List.of(new Text("text", text)));
    }

    /** The content of a tool result, which is a string or blocks, with one more text block. */
    public static RawJson withText(RawJson content, String text) {
        JsonNode given = content.tree();
        return given.isTextual() && UserContent.isBlank(given.textValue())
                ? text(text)
                : join(List.of(given.isTextual() ? text(given.textValue()) : content, text(text)));
    }

    static List<RawJson> split(RawJson blocks) {
        return List.of(Json.read(blocks.bytes(), RawJson[].class));
    }

    /** The words of the text blocks, without even their citations, which quote what tools returned. */
    public static RawJson textOnly(RawJson blocks) {
        return RawJson.of(blocks.tree()
                .valueStream()
                .filter(block -> block.path("type").asText().equals("text"))
                .map(block -> new Text("text", block.path("text").asText()))
                .toList());
    }

    /** The blocks whose type passes the test. */
    static RawJson filter(RawJson blocks, Predicate<String> type) {
        return RawJson.of(split(blocks).stream()
                .filter(block -> type.test(block.tree().path("type").asText()))
                .toList());
    }

    /** Joins arrays, none of them empty. */
    static RawJson join(List<RawJson> arrays) {
        if (arrays.size() == 1) {
            return arrays.get(0);
        }
        var joined = ByteBuffer.allocate(
                1 + arrays.stream().mapToInt(array -> array.size() - 1).sum());
        for (RawJson array : arrays) {
            joined.put((byte) (joined.position() == 0 ? '[' : ',')).put(array.bytes(), 1, array.size() - 2);
        }
        return RawJson.wrap(joined.put((byte) ']').array());
    }

    /** Looks for ASCII JSON without parsing. With a quote in it, it cannot match inside a string, where those are escaped. */
    static boolean hold(RawJson blocks, String json) {
        return new String(blocks.bytes(), ISO_8859_1).contains(json);
    }

    static boolean isThinking(String type) {
        return type.equals("thinking") || type.equals("redacted_thinking");
    }
}
