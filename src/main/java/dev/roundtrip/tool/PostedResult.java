package dev.roundtrip.tool;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.roundtrip.conversation.CallOutcome;
import dev.roundtrip.json.RawJson;
import java.util.List;
import java.util.Map;

/** The result of a client tool or an async job. It is scrubbed and capped like that of any other tool. */
public final class PostedResult {
    private PostedResult() {}

    public static ToolOutcome.Result cleaned(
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
