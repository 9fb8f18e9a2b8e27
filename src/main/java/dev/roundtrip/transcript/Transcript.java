package dev.roundtrip.transcript;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.roundtrip.conversation.Usage;
import dev.roundtrip.json.RawJson;
import dev.roundtrip.transcript.check.Label;
import dev.roundtrip.transcript.check.Terminal;
import java.math.BigDecimal;
import java.util.List;
import java.util.Locale;
import java.util.TreeMap;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.jspecify.annotations.Nullable;

/** Some turns of a session, with all that was said in them, whether or not the model still sees it. */
@Schema(description = "Some turns of a session, with all that was said in them.")
public record Transcript(
        List<TranscriptMessage> messages,
        List<ModelCall> calls,
        List<Change> changes,
        Fullness context,
        @Nullable String nextCursor) {

    /** A message as it was first written. An imported one has no turn. */
    public record TranscriptMessage(
            @JsonUnwrapped Label label,
            @Nullable String turn,
            boolean inContext,
            @Schema(ref = "Blocks") RawJson content) {
        String text() {
            return label.text() + (inContext ? "" : Terminal.line("     (not in the context)"));
        }
    }

    /**
     * One request to the model.
     *
     * @param number null for an attempt that does not count among the turn's {@code model_calls}
     * @param event the id of the event with which it ended
     * @param afterMessage the number of the last message before it
     * @param discarded why its reply was not kept
     * @param contextTokens the size of the context with its reply
     */
    public record ModelCall(
            @Nullable Integer number,
            String turn,
            String event,
            int afterMessage,
            boolean summary,
            @Nullable String model,
            @Nullable String stopReason,
            @Nullable String discarded,
            Usage usage,
            @Nullable BigDecimal cost,
            @Nullable Long contextTokens) {

        String text() {
            String tokens = "%s in, %s cached, %s out"
                    .formatted(
                            usage.inputTokens() + usage.cacheCreationInputTokens(),
                            usage.cacheReadInputTokens(),
                            usage.outputTokens());
            return Terminal.line("  -- model call" + (number == null ? "" : " " + number)
                    + (summary ? " for a summary" : "")
                    + (discarded != null
                            ? ", discarded (" + discarded + ")"
                            : stopReason == null ? "" : ", " + stopReason)
                    + ": " + tokens
                    + (cost == null ? "" : ", cost " + cost.stripTrailingZeros().toPlainString()));
        }
    }

    /** An edit of the context. The detail of a compaction is its summary. */
    @Schema(name = "ContextChange")
    public record Change(String kind, String turn, int afterMessage, String detail) {
        String text() {
            return Terminal.line("  == " + kind + ": " + detail);
        }
    }

    /** The session's context as the model last counted it, and the size at which it is summarised. */
    @Schema(name = "ContextSize")
    public record Fullness(long tokens, @Nullable Long compactAt) {
        String text() {
            return compactAt == null
                    ? "Context: " + tokens + " tokens.\n"
                    : String.format(
                            Locale.ROOT,
                            "Context: %d tokens, %d%% of the %d at which it is summarised.\n",
                            tokens,
                            100 * tokens / compactAt,
                            compactAt);
        }
    }

    /** The page for a terminal. */
    public String text() {
        var afterMessage = new TreeMap<Integer, String>();
        messages.forEach(message -> afterMessage.put(message.label().number(), message.text()));
        calls.forEach(call -> afterMessage.merge(call.afterMessage(), call.text(), String::concat));
        changes.forEach(change -> afterMessage.merge(change.afterMessage(), change.text(), String::concat));
        return String.join("", afterMessage.values()) + "\n" + context.text()
                + (nextCursor == null ? "" : "More: ?cursor=" + nextCursor + "\n");
    }
}
