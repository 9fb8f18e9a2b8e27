package dev.roundtrip.model.script;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * A request as a script sees it.
 *
 * @param message the user's newest text block
 * @param rounds for each reply since that message, the results of its calls, in call order
 */
record ScriptedRequest(JsonNode request, String message, List<List<ReceivedResult>> rounds) {
    record ReceivedResult(String text, boolean error) {}

    static ScriptedRequest of(JsonNode request) {
        String message = "";
        var rounds = new ArrayList<List<ReceivedResult>>();
        for (JsonNode entry : request.path("messages")) {
            if (!entry.path("role").asText().equals("user")) {
                continue;
            }
            JsonNode content = entry.path("content");
            List<JsonNode> results = blocks(content, "tool_result");
            if (results.size() == content.size()) {
                rounds.add(results.stream().map(ScriptedRequest::result).toList());
            } else {
                List<JsonNode> texts = blocks(content, "text");
                message = texts.isEmpty()
                        ? ""
                        : texts.get(texts.size() - 1).path("text").asText();
                rounds.clear();
            }
        }
        return new ScriptedRequest(request, message, rounds);
    }

    boolean wantsSummary() {
        return request.at("/tool_choice/type").asText().equals("none");
    }

    boolean offers(String tool) {
        return request.path("tools")
                .valueStream()
                .anyMatch(offered -> tool.equals(offered.path("name").asText()));
    }

    /** The values of placeholders, by name, for a rule to add to. */
    Map<String, String> facts() {
        return new HashMap<>(Map.of(ReplyTemplate.MESSAGE, message));
    }

    private static ReceivedResult result(JsonNode block) {
        JsonNode content = block.path("content");
        String text = content.isTextual()
                ? content.asText()
                : blocks(content, "text").stream()
                        .map(part -> part.path("text").asText())
                        .collect(Collectors.joining("\n"));
        return new ReceivedResult(text, block.path("is_error").asBoolean());
    }

    private static List<JsonNode> blocks(JsonNode content, String type) {
        return content.valueStream()
                .filter(block -> block.path("type").asText().equals(type))
                .toList();
    }
}
