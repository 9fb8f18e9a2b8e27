package dev.roundtrip.transcript.check;

import com.fasterxml.jackson.databind.JsonNode;
import dev.roundtrip.json.Json;
import java.util.ArrayList;
import java.util.List;

/** A content block of any shape, and its place in the messages. The index is -1 for content that was a plain string. */
record Block(JsonNode json, int message, int index) {
    static List<Block> of(JsonNode messages, int message) {
        JsonNode content = messages.path(message).path("content");
        var blocks = new ArrayList<Block>();
        if (content.isTextual() && !content.asText().isEmpty()) {
            blocks.add(new Block(Json.object().put("type", "text").set("text", content), message, -1));
        }
        for (int i = 0; content.isArray() && i < content.size(); i++) {
            blocks.add(new Block(content.get(i), message, i));
        }
        return blocks;
    }

    static String messagePath(int message) {
        return "messages[" + message + "]";
    }

    String path() {
        return messagePath(message) + ".content" + (index < 0 ? "" : "[" + index + "]");
    }

    String type() {
        return text("type");
    }

    /** Empty unless the field holds a string. */
    String text(String field) {
        return json.path(field).isTextual() ? json.path(field).asText() : "";
    }

    /** The id of the call that this block makes or answers. */
    String callId() {
        return text(isCall() || isServerCall() ? "id" : "tool_use_id");
    }

    boolean isCall() {
        return type().equals("tool_use");
    }

    boolean isResult() {
        return type().equals("tool_result");
    }

    boolean isServerCall() {
        return type().endsWith("_tool_use");
    }

    boolean isServerResult() {
        return type().endsWith("_tool_result");
    }

    boolean isThinking() {
        return type().equals("thinking") || type().equals("redacted_thinking");
    }
}
