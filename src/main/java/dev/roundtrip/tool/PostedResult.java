package dev.roundtrip.tool;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.roundtrip.conversation.CallOutcome;
import dev.roundtrip.json.RawJson;
import dev.roundtrip.problem.Problem;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** The result of a client tool or an async job. It is scrubbed and capped like that of any other tool. */
public final class PostedResult {
    private PostedResult() {}

    public static ToolOutcome.ToolResult cleaned(
            RawJson blocks, boolean isError, Map<String, String> credentials, int maxBytes, int maxMediaBytes) {
        var output = new ResultBuilder(List.of(), credentials, maxBytes, maxMediaBytes);
        for (JsonNode block : blocks.tree()) {
            if (block.has("text")) {
                output.text(block.get("text").asText());
            } else {
                scrub(block, output);
                output.media((ObjectNode) block);
            }
        }
        return output.result(isError ? CallOutcome.ERROR : CallOutcome.OK);
    }

    /** For a report, which goes to the model as plain text. */
    public static String text(RawJson blocks, Map<String, String> credentials, int maxBytes) {
        JsonNode given = blocks.tree();
        if (!given.valueStream().allMatch(block -> block.has("text"))) {
            throw Problem.invalid(
                    "invalid_content", "The `content` of a report is text or JSON, and can hold no file.");
        }
        String text =
                given.valueStream().map(block -> block.get("text").asText()).collect(Collectors.joining("\n"));
        return new ResultBuilder(List.of(), credentials, maxBytes, 0)
                .text(text)
                .result(CallOutcome.OK)
                .content()
                .tree()
                .asText();
    }

    /** A document may be text, and have a title or URL. */
    private static void scrub(JsonNode json, ResultBuilder output) {
        if (json instanceof ObjectNode object && !json.path("type").asText().equals("base64")) {
            for (String field : List.of("data", "text", "content", "url", "title", "context")) {
                if (object.path(field).isTextual()) {
                    object.put(field, output.scrubbed(object.get(field).asText(), false));
                }
            }
        }
        json.forEach(child -> scrub(child, output));
    }
}
