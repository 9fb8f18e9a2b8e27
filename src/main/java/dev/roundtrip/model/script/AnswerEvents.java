package dev.roundtrip.model.script;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.roundtrip.conversation.Usage;
import dev.roundtrip.json.Json;
import dev.roundtrip.json.RawJson;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.regex.Pattern;

/** An answer as the events that the Messages API would stream. */
final class AnswerEvents {
    private static final Pattern AFTER_EACH_WORD = Pattern.compile("(?<=\\S)(?=\\s)");
    private static final int CHARS_PER_TOKEN = 4;

    private final List<ObjectNode> events = new ArrayList<>();
    private int index;

    private AnswerEvents() {}

    static List<String> of(ScriptedAnswer answer, JsonNode request) {
        var stream = new AnswerEvents();
        ObjectNode message = stream.event("message_start").putObject("message");
        message.put("id", id("msg_")).put("type", "message").put("role", "assistant");
        message.put("model", ScriptedModel.NAME).putPOJO("usage", promptUsage(request));
        message.putArray("content");
        if (!answer.text().isEmpty()) {
            stream.text(answer.text());
        }
        answer.calls().forEach(stream::call);
        ObjectNode end = stream.event("message_delta");
        end.putObject("delta").put("stop_reason", answer.calls().isEmpty() ? "end_turn" : "tool_use");
        end.putObject("usage").put("output_tokens", tokens(answer));
        stream.event("message_stop");
        return stream.events.stream()
                .map(event -> "event: " + event.path("type").asText() + "\ndata: " + RawJson.of(event) + "\n\n")
                .toList();
    }

    private void text(String text) {
        start("text").put("text", "");
        AFTER_EACH_WORD.splitAsStream(text).forEach(word -> delta("text_delta").put("text", word));
        stop();
    }

    private void call(ScriptedAnswer.ScriptedCall call) {
        start("tool_use").put("id", id("toolu_")).put("name", call.tool()).putObject("input");
        delta("input_json_delta").put("partial_json", call.input().toString());
        stop();
    }

    private ObjectNode start(String type) {
        return event("content_block_start")
                .put("index", index)
                .putObject("content_block")
                .put("type", type);
    }

    private ObjectNode delta(String type) {
        return event("content_block_delta")
                .put("index", index)
                .putObject("delta")
                .put("type", type);
    }

    private void stop() {
        event("content_block_stop").put("index", index++);
    }

    private ObjectNode event(String type) {
        ObjectNode event = Json.object().put("type", type);
        events.add(event);
        return event;
    }

    /** An estimate, as if the cache held what the call before this one sent: all but the last two messages. */
    private static Usage promptUsage(JsonNode request) {
        List<JsonNode> messages = request.path("messages").valueStream().toList();
        long prompt = tokens(request.path("system")) + tokens(request.path("tools"));
        long all = prompt + tokens(messages);
        if (!request.hasNonNull("cache_control")) {
            return new Usage(all, 1, 0, 0);
        }
        long cached = messages.size() < 3 ? 0 : prompt + tokens(messages.subList(0, messages.size() - 2));
        return new Usage(1, 1, cached, all - cached);
    }

    private static long tokens(Object value) {
        return Json.bytes(value).length / CHARS_PER_TOKEN;
    }

    private static String id(String prefix) {
        return prefix + UUID.randomUUID().toString().replace("-", "");
    }
}
