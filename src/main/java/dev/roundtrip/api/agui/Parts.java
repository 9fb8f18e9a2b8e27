package dev.roundtrip.api.agui;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.roundtrip.conversation.Media;
import dev.roundtrip.json.Json;
import dev.roundtrip.problem.Problem;
import java.util.Base64;

/** AG-UI's content parts as the Messages API's blocks. Plain text is the same in both. */
final class Parts {
    private Parts() {}

    /** Changes only the shape; whether the blocks are acceptable is for {@code UserContent} to say. */
    static JsonNode toBlocks(JsonNode content) {
        return content.isArray()
                ? Json.array().addAll(content.valueStream().map(Parts::block).toList())
                : content;
    }

    /** Files become notes, since a client would send them back with every later run. */
    static String fromBlocks(JsonNode content) {
        return content.isArray() ? content.valueStream().map(Parts::shown).collect(joining("\n")) : content.asText();
    }

    /** Puts a note in the place of each inline file, and tells how many characters that frees. */
    static long dropFiles(JsonNode content) {
        long freed = 0;
        for (JsonNode part : content) {
            if (part instanceof ObjectNode file
                    && part.at("/source/type").asText().equals("data")) {
                freed += part.at("/source/value").asText().length();
                String note = note(part);
                file.removeAll().put("type", "text").put("text", note);
            }
        }
        return freed;
    }

    static String text(JsonNode content) {
        return content.isArray()
                ? content.valueStream()
                        .filter(part -> part.has("text"))
                        .map(part -> part.get("text").asText())
                        .collect(joining("\n"))
                : content.asText("");
    }

    private static ObjectNode block(JsonNode part) {
        String type = part.path("type").asText();
        ObjectNode block = Json.object().put("type", type);
        return switch (type) {
            case "text" -> block.set("text", part.get("text"));
            case "image", "document" -> block.set("source", source(part.path("source")));
            default -> throw invalid("A content part's `type` must be text, image or document.");
        };
    }

    private static ObjectNode source(JsonNode given) {
        String value = given.path("value").asText();
        String mediaType = given.path("mimeType").asText();
        ObjectNode source = Json.object();
        return switch (given.path("type").asText()) {
            case "url" -> source.put("type", "url").put("url", value);
            case "file" -> throw invalid("A content part's `source.type` is file, but " + Media.NO_FILES + ".");
            case "data" ->
                mediaType.startsWith("text/")
                        ? source.put("type", "text")
                                .put("media_type", "text/plain")
                                .put("data", decode(value))
                        : source.put("type", "base64")
                                .put("media_type", mediaType)
                                .put("data", value);
            default -> throw invalid("A content part's `source.type` must be data or url.");
        };
    }

    private static String shown(JsonNode block) {
        JsonNode source = block.path("source");
        return switch (source.path("type").asText()) {
            case "" -> block.path("text").asText();
            case "text" -> text(source.path("data"));
            case "content" -> text(source.path("content"));
            default -> note(block);
        };
    }

    private static String note(JsonNode file) {
        return "[" + file.path("type").asText() + "]";
    }

    private static String decode(String base64) {
        try {
            return new String(Base64.getDecoder().decode(base64), UTF_8);
        } catch (IllegalArgumentException e) {
            throw invalid("A content part's `source.value` must be base64.");
        }
    }

    private static Problem invalid(String detail) {
        return Problem.invalid("invalid_content", detail);
    }
}
