package dev.roundtrip.tool;

import dev.roundtrip.conversation.CallOutcome;
import dev.roundtrip.json.RawJson;

/** How a tool call ended. */
public sealed interface ToolOutcome {
    /** The content is a string or an array of blocks, fit for a {@code tool_result}. */
    record ToolResult(CallOutcome outcome, RawJson content) implements ToolOutcome {
        public static ToolResult notRun(String text) {
            return new ToolResult(CallOutcome.NOT_RUN, RawJson.of(text));
        }

        /** The cause reads like "it timed out after 10s". */
        public static ToolResult unknown(String cause) {
            return new ToolResult(
                    CallOutcome.UNKNOWN,
                    RawJson.of("The call has no result (outcome unknown): " + cause
                            + ". It may have taken effect. Check before you ask for it again, or tell the user."));
        }
    }

    /** An async tool took the call, and will post its result. */
    record Accepted() implements ToolOutcome {}
}
