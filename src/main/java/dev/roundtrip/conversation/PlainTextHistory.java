package dev.roundtrip.conversation;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;

/** A conversation as plain text, which no rule about blocks can refuse. */
final class PlainTextHistory {
    private PlainTextHistory() {}

    static String of(List<Part> parts) {
        var text = new StringBuilder("[The conversation so far, retold as text.]");
        for (Part part : parts) {
            text.append(part.isReply() ? "\n\nAssistant:" : "\n\nUser:");
            tell(part.content().tree(), text);
        }
        return wellFormed(text);
    }

    /** Keeps the start and the end of the text, within about this many characters. */
    static String shortened(String text, int length) {
        if (text.length() <= length) {
            return text;
        }
        int head = length / 4;
        return wellFormed(text.substring(0, head) + "\n[The middle is left out.]\n"
                + text.substring(text.length() - (length - head)));
    }

    private static void tell(JsonNode content, StringBuilder text) {
        if (content.isTextual()) {
            text.append('\n').append(content.textValue());
        }
        for (JsonNode block : content) {
            String type = block.path("type").asText();
            switch (type) {
                case "text" -> tell(block.path("text"), text);
                case "thinking", "redacted_thinking" -> {}
                case "tool_use" ->
                    text.append("\n[Calls " + block.path("name").asText() + " with " + block.path("input") + "]");
                case "tool_result", "compaction" -> tell(block.path("content"), text.append("\n[" + type + "]"));
                default -> text.append("\n[" + type + "]");
            }
        }
    }

    private static String wellFormed(CharSequence text) {
        var whole = new StringBuilder(text.length());
        text.codePoints()
                .filter(point -> Character.getType(point) != Character.SURROGATE)
                .forEach(whole::appendCodePoint);
        return whole.toString();
    }
}
