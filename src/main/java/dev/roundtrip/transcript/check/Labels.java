package dev.roundtrip.transcript.check;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import dev.roundtrip.conversation.Message;
import dev.roundtrip.json.Json;
import dev.roundtrip.transcript.check.Label.MessageKind;
import dev.roundtrip.transcript.check.Label.Pair;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Labels each message of a history, valid or not. */
public final class Labels {
    private final JsonNode messages;
    private final List<List<Block>> blocks;
    private final IdentityHashMap<Block, Block> otherHalf = new IdentityHashMap<>();

    private Labels(JsonNode messages) {
        this.messages = messages;
        blocks = IntStream.range(0, messages.size())
                .mapToObj(i -> Block.of(messages, i))
                .toList();
        var open = new HashMap<String, Block>();
        blocks.stream().flatMap(List::stream).forEach(block -> {
            if (block.isCall()) {
                open.put(block.callId(), block);
            } else if (block.isResult() && open.containsKey(block.callId())) {
                Block call = open.remove(block.callId());
                otherHalf.put(call, block);
                otherHalf.put(block, call);
            }
        });
    }

    public static List<Label> of(List<Message> messages) {
        ArrayNode json = Json.array();
        for (Message message : messages) {
            json.addObject()
                    .put("role", message.role() == Message.Role.USER ? "user" : "assistant")
                    .set("content", message.content().tree());
        }
        return of(json);
    }

    /** One label for each element of the array. */
    public static List<Label> of(ArrayNode messages) {
        return new Labels(messages).all();
    }

    private List<Label> all() {
        int size = blocks.size();
        List<MessageKind> kinds = IntStream.range(0, size).mapToObj(this::kind).toList();
        int[] callsSoFar = new int[size];
        int calls = 0;
        for (int i = 0; i < size; i++) {
            if (isAssistant(i) && (!isAssistant(i - 1) || kinds.get(i - 1) == MessageKind.PAUSED)) {
                calls++;
            }
            callsSoFar[i] = calls;
        }
        var labels = new ArrayList<Label>();
        for (int i = 0; i < size; i++) {
            labels.add(new Label(
                    i + 1,
                    Findings.clip(SameRoleRun.role(messages, i)),
                    kinds.get(i),
                    isAssistant(i) ? callsSoFar[i] : null,
                    callsSoFar[i] < calls ? callsSoFar[i] + 1 : null,
                    pairs(blocks.get(i)),
                    preview(blocks.get(i))));
        }
        return labels;
    }

    private boolean isAssistant(int message) {
        return SameRoleRun.role(messages, message).equals("assistant");
    }

    private MessageKind kind(int message) {
        List<Block> content = blocks.get(message);
        return switch (SameRoleRun.role(messages, message)) {
            case "user" ->
                content.stream().anyMatch(Block::isResult) ? MessageKind.TOOL_RESULTS : MessageKind.USER_MESSAGE;
            case "assistant" -> {
                if (content.stream().anyMatch(Block::isCall)) {
                    yield MessageKind.TOOL_REQUEST;
                }
                yield paused(content)
                        ? MessageKind.PAUSED
                        : isAssistant(message + 1) ? MessageKind.NARRATION : MessageKind.FINAL_ANSWER;
            }
            case "system" -> MessageKind.SYSTEM_MESSAGE;
            default -> MessageKind.INVALID;
        };
    }

    private static boolean paused(List<Block> content) {
        var open = new HashSet<String>();
        for (Block block : content) {
            if (block.isServerCall()) {
                open.add(block.callId());
            } else if (block.isServerResult()) {
                open.remove(block.callId());
            }
        }
        Block last = content.isEmpty() ? null : content.get(content.size() - 1);
        return !open.isEmpty()
                || (last != null && (last.isServerResult() || last.type().equals("compaction")));
    }

    private List<Pair> pairs(List<Block> content) {
        return content.stream()
                .filter(block -> block.isCall() || block.isResult())
                .map(block -> block.isCall()
                        ? pair(block.callId(), block, otherHalf.get(block))
                        : pair(block.callId(), otherHalf.get(block), block))
                .toList();
    }

    private static Pair pair(String id, @Nullable Block call, @Nullable Block result) {
        return new Pair(
                id,
                call == null ? null : call.text("name"),
                call == null ? null : call.message() + 1,
                result == null ? null : result.message() + 1,
                result != null && result.json().path("is_error").booleanValue(),
                null);
    }

    private static String preview(List<Block> content) {
        return content.stream()
                .filter(block -> block.type().equals("text"))
                .findFirst()
                .map(block -> Findings.clip(block.text("text").strip()))
                .orElse("");
    }
}
