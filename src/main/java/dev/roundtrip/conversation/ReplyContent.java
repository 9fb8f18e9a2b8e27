package dev.roundtrip.conversation;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonValue;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.roundtrip.json.Json;
import dev.roundtrip.json.RawJson;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The blocks of an assistant message, as they were streamed. */
public final class ReplyContent {
    static final RawJson NO_INPUT = RawJson.of(Json.object());

    /** The fields are loosely typed, since a block of an unknown type may use their names for anything. */
    @JsonIgnoreProperties(ignoreUnknown = true)
    private record ReplyBlock(
            @Nullable JsonNode type,
            @Nullable JsonNode text,
            @Nullable JsonNode thinking,
            @Nullable JsonNode signature,
            @Nullable JsonNode id,
            @Nullable JsonNode name,
            @Nullable RawJson input,
            @Nullable JsonNode toolsetName,
            @Nullable JsonNode toolUseId) {

        boolean is(String kind) {
            return string(type).equals(kind);
        }

        RawJson inputOrNone() {
            return input == null ? NO_INPUT : input;
        }

        boolean isServerCall() {
            return is("server_tool_use") || is("mcp_tool_use");
        }
    }

    private final RawJson json;
    private final List<ReplyBlock> blocks;

    @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
    public ReplyContent(RawJson json) {
        this.json = json;
        this.blocks = List.of(Json.read(json.bytes(), ReplyBlock[].class));
    }

    @JsonValue
    public RawJson json() {
        return json;
    }

    public StreamedText speech() {
        var speech = new StreamedText();
        for (ReplyBlock block : blocks) {
            if (block.is("text") || block.is("thinking")) {
                speech.append(block.is("thinking"), string(block.is("text") ? block.text() : block.thinking()));
            }
        }
        return speech;
    }

    /** The text that follows the last server tool's result: the answer, without the narration before it. */
    public String answer() {
        var answer = new StringBuilder();
        for (ReplyBlock block : blocks) {
            if (block.toolUseId() != null) {
                answer.setLength(0);
            } else if (block.is("text")) {
                answer.append(string(block.text()));
            }
        }
        return answer.toString();
    }

    /** The calls to our tools. Those of a model that then fell back to another do not count. */
    public List<ToolCall> calls() {
        var calls = new ArrayList<ToolCall>();
        for (ReplyBlock block : blocks.subList(lastFallback() + 1, blocks.size())) {
            if (block.is("tool_use")) {
                calls.add(new ToolCall(
                        string(block.id()),
                        string(block.name()),
                        block.inputOrNone(),
                        block.toolsetName() == null ? null : block.toolsetName().textValue()));
            }
        }
        return calls;
    }

    /** The same, with these ids for its {@link #calls}. */
    ReplyContent withCallIds(List<String> ids) {
        var renamed = new ArrayList<>(Blocks.split(json));
        Iterator<String> next = ids.iterator();
        for (int i = lastFallback() + 1; i < blocks.size(); i++) {
            if (blocks.get(i).is("tool_use")) {
                var call = (ObjectNode) renamed.get(i).tree();
                // Parsing the block into a tree would change how the input's numbers are written.
                renamed.set(
                        i,
                        RawJson.of(call.put("id", next.next())
                                .putPOJO("input", blocks.get(i).inputOrNone())));
            }
        }
        return new ReplyContent(RawJson.of(renamed));
    }

    /** The server tool calls that have no result once this reply follows those that were open. */
    Set<String> openServerCalls(Set<String> before) {
        var open = new HashSet<>(before);
        int fallback = lastFallback();
        for (int i = 0; i < blocks.size(); i++) {
            ReplyBlock block = blocks.get(i);
            if (block.isServerCall() && i > fallback) {
                open.add(string(block.id()));
            }
            open.remove(string(block.toolUseId()));
        }
        return Set.copyOf(open);
    }

    /**
     * What goes back to the model: everything, less what the API refuses on replay.
     *
     * @param answered whether its tool calls will get results
     * @param continued whether the next request ends with this message
     */
    RawJson replay(boolean answered, boolean continued) {
        int fallback = lastFallback();
        var kept = new ArrayList<Integer>();
        for (int i = 0; i < blocks.size(); i++) {
            ReplyBlock block = blocks.get(i);
            boolean refused = (block.is("text") && UserContent.isBlank(string(block.text())))
                    || (block.is("thinking") && string(block.signature()).isEmpty())
                    || (block.is("tool_use") && !answered)
                    || (i < fallback && isVoidedByFallback(block));
            if (!refused) {
                kept.add(i);
            }
        }
        while (!kept.isEmpty() && Blocks.isThinking(string(lastOf(kept).type()))) {
            kept.remove(kept.size() - 1);
        }
        boolean trimmed = continued && !kept.isEmpty() && lastOf(kept).is("text");
        if (kept.size() == blocks.size() && !trimmed) {
            return json;
        }
        var replay = new ArrayList<>(kept.stream().map(Blocks.split(json)::get).toList());
        if (trimmed) {
            var last = (ObjectNode) replay.remove(replay.size() - 1).tree();
            replay.add(RawJson.of(last.put("text", last.path("text").asText().stripTrailing())));
        }
        return RawJson.of(replay);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof ReplyContent content && json.equals(content.json);
    }

    @Override
    public int hashCode() {
        return json.hashCode();
    }

    private ReplyBlock lastOf(List<Integer> indexes) {
        return blocks.get(indexes.get(indexes.size() - 1));
    }

    private boolean isVoidedByFallback(ReplyBlock block) {
        return Blocks.isThinking(string(block.type()))
                || block.is("connector_text")
                || block.is("tool_use")
                || (block.isServerCall()
                        && blocks.stream()
                                .noneMatch(other -> string(other.toolUseId()).equals(string(block.id()))));
    }

    private int lastFallback() {
        int index = blocks.size() - 1;
        while (index >= 0 && !blocks.get(index).is("fallback")) {
            index--;
        }
        return index;
    }

    private static String string(@Nullable JsonNode node) {
        return node != null && node.isTextual() ? node.textValue() : "";
    }
}
