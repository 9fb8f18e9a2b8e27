package dev.roundtrip.conversation;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.roundtrip.json.RawJson;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A whole answer of the Messages API.
 *
 * @param content every block as it was streamed; see {@link ReplyContent}
 * @param usage all that the call is billed for, server-side iterations included
 * @param contextTokens the size of the context once this reply is part of it
 * @param unreadableInputs by call id, why a tool's input was no JSON object; that block's input is then {@code {}}
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record Reply(
        String model,
        ReplyContent content,
        @Nullable String stopReason,
        @Nullable RawJson stopDetails,
        Usage usage,
        long contextTokens,
        @Nullable String container,
        @Nullable Map<String, String> unreadableInputs) {

    /** The calls to answer. Only {@code tool_use} runs tools: under any other stop reason a call may be cut short. */
    public List<ToolCall> calls() {
        return "tool_use".equals(stopReason) ? content.calls() : List.of();
    }

    /** Without the usage and the code container, which belong to the session that made the call. */
    public Reply forFork() {
        return new Reply(model, content, stopReason, stopDetails, Usage.NONE, contextTokens, null, unreadableInputs);
    }

    /** Whether the model said all that it meant to. */
    public boolean finished() {
        return "end_turn".equals(stopReason) || "stop_sequence".equals(stopReason);
    }

    /** Whether the API stopped half way, and goes on when it gets this reply back. */
    public boolean paused() {
        return "pause_turn".equals(stopReason) || "compaction".equals(stopReason);
    }
}
