package dev.roundtrip.api.agui;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.roundtrip.json.Json;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The messages that a client has, and the events that change them. It sends nothing that the client already has, so
 * every run can replay a turn from its start.
 */
final class Screen {
    /** The two kinds of streamed message. */
    enum Voice {
        ASSISTANT("assistant", "TEXT_MESSAGE_", ""),
        REASONING("reasoning", "REASONING_MESSAGE_", "-reasoning");

        final String role;
        final String events;
        final String idSuffix;

        Voice(String role, String events, String idSuffix) {
            this.role = role;
            this.events = events;
            this.idSuffix = idSuffix;
        }
    }

    private final Function<String, ObjectNode> send;
    private final Map<String, ObjectNode> messages = new LinkedHashMap<>();
    private final Set<String> calls = new HashSet<>();
    private final Set<String> results = new HashSet<>();
    /** What each voice has said so far in the current reply. */
    private final Map<Voice, StringBuilder> said = new EnumMap<>(Voice.class);

    private String reply = "";
    private @Nullable Voice speaking;

    /** {@code send} queues an event of a type, and gives it to be filled in. */
    Screen(List<ObjectNode> held, Function<String, ObjectNode> send) {
        this.send = send;
        for (ObjectNode message : held) {
            messages.put(message.path("id").asText(), message);
            results.add(message.path("toolCallId").asText());
            message.path("toolCalls")
                    .valueStream()
                    .filter(call -> !call.at("/function/arguments").asText().isEmpty())
                    .forEach(call -> calls.add(call.path("id").asText()));
        }
    }

    void beginReply(String id) {
        reply = id;
    }

    void say(Voice voice, String text) {
        StringBuilder whole = said.computeIfAbsent(voice, first -> new StringBuilder());
        int known = Math.max(whole.length(), contentOf(voice).length());
        whole.append(text);
        if (whole.length() > known) {
            open(voice);
            event(voice, voice.events + "CONTENT").put("delta", whole.substring(known));
        }
    }

    void endReply() {
        close();
        said.forEach((voice, text) -> message(voice).put("content", text.toString()));
        said.clear();
    }

    /** Removes the discarded reply with a snapshot of all messages, since AG-UI has no event that deletes one. */
    void discardReply() {
        endReply();
        boolean shown = messages.remove(reply) != null;
        // Clients keep their reasoning messages when a snapshot has none, so this one is emptied instead.
        if (!contentOf(Voice.REASONING).isEmpty()) {
            message(Voice.REASONING).put("content", "");
            shown = true;
        }
        if (shown) {
            send.apply("MESSAGES_SNAPSHOT").putArray("messages").addAll(messages.values());
        }
    }

    /** With {@code again}, a call is sent even if the client has it. */
    void call(String id, String name, String arguments, boolean again) {
        boolean fresh = calls.add(id);
        if (fresh) {
            var siblings = message(Voice.ASSISTANT).withArrayProperty("toolCalls");
            siblings.removeIf(call -> call.path("id").asText().equals(id));
            siblings.addObject()
                    .put("id", id)
                    .put("type", "function")
                    .putObject("function")
                    .put("name", name)
                    .put("arguments", arguments);
        }
        if (fresh || again) {
            send.apply("TOOL_CALL_START")
                    .put("toolCallId", id)
                    .put("toolCallName", name)
                    .put("parentMessageId", reply);
            send.apply("TOOL_CALL_ARGS").put("toolCallId", id).put("delta", arguments);
            send.apply("TOOL_CALL_END").put("toolCallId", id);
        }
    }

    void result(String id, String toolCallId, JsonNode content, boolean isError) {
        if (results.add(toolCallId)) {
            ObjectNode fields = Json.object().put("role", "tool").put("toolCallId", toolCallId);
            fields.set("content", content);
            if (isError) {
                fields.putObject("metadata").put("isError", true);
            }
            messages.put(id, Json.object().put("id", id).setAll(fields));
            send.apply("TOOL_CALL_RESULT").put("messageId", id).setAll(fields);
        }
    }

    private void open(Voice voice) {
        if (speaking != voice) {
            close();
            speaking = voice;
            message(voice);
            if (voice == Voice.REASONING) {
                event(voice, "REASONING_START");
            }
            event(voice, voice.events + "START").put("role", voice.role);
        }
    }

    private void close() {
        if (speaking != null) {
            event(speaking, speaking.events + "END");
            if (speaking == Voice.REASONING) {
                event(speaking, "REASONING_END");
            }
            speaking = null;
        }
    }

    private ObjectNode event(Voice voice, String type) {
        return send.apply(type).put("messageId", reply + voice.idSuffix);
    }

    private ObjectNode message(Voice voice) {
        return messages.computeIfAbsent(
                reply + voice.idSuffix, id -> Json.object().put("id", id).put("role", voice.role));
    }

    private String contentOf(Voice voice) {
        ObjectNode message = messages.get(reply + voice.idSuffix);
        return message == null ? "" : message.path("content").asText("");
    }
}
