package dev.roundtrip.log;

import dev.roundtrip.conversation.ToolCall;
import dev.roundtrip.log.Entry.ToolAnswered;
import dev.roundtrip.log.Entry.ToolAsked;
import dev.roundtrip.log.Entry.ToolCompleted;
import dev.roundtrip.log.Entry.ToolStarted;
import org.jspecify.annotations.Nullable;

/**
 * Where one tool call stands.
 *
 * @param key names the call across sessions and takeovers
 * @param idempotencyKey what it is sent with: its own key, or that of the unknown call which it repeats
 * @param defect why its input could not be read
 * @param resent it was dispatched again after a crash, so it may have run whatever the last dispatch did
 * @param questionPosition where in the log an answer to it was last asked for; 0 if none was
 */
public record CallState(
        ToolCall call,
        String key,
        String idempotencyKey,
        @Nullable String defect,
        boolean resent,
        int questionPosition,
        @Nullable ToolAnswered approval,
        @Nullable ToolStarted started,
        @Nullable ToolAsked asked,
        @Nullable ToolCompleted result) {

    static CallState requested(ToolCall call, String key, @Nullable String defect) {
        return new CallState(call, key, key, defect, false, 0, null, null, null, null);
    }

    /** A call that is sent again keeps the key of its first dispatch. */
    CallState on(ToolStarted entry, String firstKey) {
        String sentWith = started == null ? firstKey : idempotencyKey;
        return new CallState(
                call, key, sentWith, defect, started != null, questionPosition, approval, entry, null, null);
    }

    CallState on(ToolAsked entry, int position) {
        return new CallState(call, key, idempotencyKey, defect, resent, position, approval, started, entry, null);
    }

    CallState on(ToolAnswered entry) {
        ToolAnswered given = entry.approves() ? entry : approval;
        return new CallState(call, key, idempotencyKey, defect, resent, questionPosition, given, started, null, null);
    }

    CallState on(ToolCompleted entry) {
        return new CallState(
                call, key, idempotencyKey, defect, resent, questionPosition, approval, started, null, entry);
    }

    public boolean approved() {
        return approval != null;
    }

    /** Sent, and neither answered nor handed to an async job. */
    public boolean isInFlight() {
        return started != null && asked == null && result == null;
    }

    boolean isUnknown() {
        return result != null && result.unknown();
    }

    public boolean awaitsApproval() {
        return asked != null && asked.needs() == Turn.Needs.APPROVAL;
    }

    public boolean awaitsClient() {
        return asked != null && asked.needs() == Turn.Needs.RESULT && started == null;
    }
}
