package dev.roundtrip.transcript.check;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.roundtrip.json.Json;
import java.nio.charset.StandardCharsets;
import java.util.List;

/** Histories for tests. */
final class Histories {
    private Histories() {}

    /** JSON with single quotes. */
    static JsonNode json(String json) {
        return Json.read(json.replace('\'', '"').getBytes(StandardCharsets.UTF_8), JsonNode.class);
    }

    /** From shorthand such as "U text / A think call:a / U result:a": messages by role, and a word for each block. */
    static ArrayNode history(String shorthand) {
        ArrayNode messages = Json.array();
        for (String message : shorthand.split("/", -1)) {
            List<String> words = List.of(message.strip().split(" +", -1));
            String role = switch (words.get(0)) {
                case "U" -> "user";
                case "A" -> "assistant";
                default -> words.get(0);
            };
            ArrayNode content = messages.addObject().put("role", role).putArray("content");
            words.stream().skip(1).forEach(word -> content.add(block(word)));
        }
        return messages;
    }

    static ObjectNode block(String word) {
        String[] parts = word.split(":", -1);
        String json = switch (parts[0]) {
            case "text" -> "{'type':'text','text':'Hello'}";
            case "blank" -> "{'type':'text','text':' '}";
            case "think" -> "{'type':'thinking','thinking':'','signature':'c2ln'}";
            case "call" -> "{'type':'tool_use','id':'ID','name':'lookup','input':{}}";
            case "result" -> "{'type':'tool_result','tool_use_id':'ID','content':'ok'}";
            case "search" -> "{'type':'server_tool_use','id':'ID','name':'web_search','input':{}}";
            case "found" -> "{'type':'web_search_tool_result','tool_use_id':'ID','content':[]}";
            default -> "{'type':'" + word + "'}";
        };
        return (ObjectNode) json(json.replace("ID", parts[parts.length - 1]));
    }

    static List<String> rules(JsonNode input) {
        return TranscriptCheck.of(input).problems().stream()
                .map(Violation::rule)
                .toList();
    }
}
