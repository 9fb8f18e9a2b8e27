package dev.roundtrip.transcript.check;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonValue;
import dev.roundtrip.conversation.CallOutcome;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.jspecify.annotations.Nullable;

/**
 * What one message is. Messages and model calls are numbered from 1.
 *
 * @param fromCall the model call that wrote it
 * @param intoCall the first model call that read it, if one has
 * @param pairs the tool calls that it makes or answers
 * @param preview the start of its text
 */
@Schema(description = "What one message is. Messages and model calls are numbered from 1.")
public record Label(
        int number,
        String role,
        MessageKind kind,
        @Nullable Integer fromCall,
        @Nullable Integer intoCall,
        List<Pair> pairs,
        String preview) {

    public enum MessageKind {
        USER_MESSAGE,
        TOOL_REQUEST,
        TOOL_RESULTS,
        FINAL_ANSWER,
        /** The model stopped for a server tool or a compaction, and goes on in the next call. */
        PAUSED,
        /** Assistant content that the next message continues. */
        NARRATION,
        SYSTEM_MESSAGE,
        INVALID;

        @JsonValue
        public String label() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /**
     * A tool call and its result, by message number. A broken or unfinished history lacks one of the two.
     *
     * @param outcome known only for a call that Roundtrip handled
     */
    @Schema(name = "CallPair")
    public record Pair(
            String toolUseId,
            @Nullable String name,
            @Nullable Integer callMessage,
            @Nullable Integer resultMessage,
            boolean isError,

            @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable
            CallOutcome outcome) {}

    /** The label in a longer history, where this many messages come first and the calls are known. */
    public Label placed(
            int before,
            @Nullable Integer from,
            @Nullable Integer into,
            Function<String, @Nullable CallOutcome> outcomeOf) {
        List<Pair> moved = pairs.stream()
                .map(pair -> new Pair(
                        pair.toolUseId,
                        pair.name,
                        pair.callMessage == null ? null : pair.callMessage + before,
                        pair.resultMessage == null ? null : pair.resultMessage + before,
                        pair.isError,
                        outcomeOf.apply(pair.toolUseId)))
                .toList();
        return new Label(number + before, role, kind, from, into, moved, preview);
    }

    /** A heading and indented lines, safe to print in a terminal. */
    public String text() {
        String call = fromCall != null
                ? "from model call " + fromCall
                : intoCall != null ? "into model call " + intoCall : "";
        var text = new StringBuilder(Terminal.line(
                "%3s  %-9s  %-14s  %s".formatted(number, role, kind.label().replace('_', ' '), call)));
        if (!preview.isEmpty()) {
            text.append(Terminal.line("     " + preview));
        }
        for (Pair pair : pairs) {
            String name = pair.name == null ? "" : pair.name + " ";
            text.append(Terminal.line("     " + name + pair.toolUseId + ": " + otherHalf(pair)));
        }
        return text.toString();
    }

    private String otherHalf(Pair pair) {
        String result = pair.outcome == CallOutcome.UNKNOWN
                ? "unknown outcome"
                : pair.outcome == CallOutcome.NOT_RUN ? "not-run notice" : pair.isError ? "error" : "result";
        if (kind == MessageKind.TOOL_RESULTS) {
            return result + (pair.callMessage == null ? " of no call" : " of the call in message " + pair.callMessage);
        }
        return pair.resultMessage == null ? "no result" : result + " in message " + pair.resultMessage;
    }
}
