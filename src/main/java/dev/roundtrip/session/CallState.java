package dev.roundtrip.session;

import dev.roundtrip.conversation.ToolCall;
import dev.roundtrip.json.Digest;
import dev.roundtrip.json.Json;
import dev.roundtrip.session.Entry.ToolAnswered;
import dev.roundtrip.session.Entry.ToolAsked;
import dev.roundtrip.session.Entry.ToolCompleted;
import dev.roundtrip.session.Entry.ToolStarted;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where one tool call stands.
 *
 * @param key names the call across sessions and takeovers
 * @param defect why its input could not be read
 */
public record CallState(
        ToolCall call,
        String key,
        @Nullable String defect,
        boolean approved,
        @Nullable ToolStarted started,
        @Nullable ToolAsked asked,
        @Nullable ToolCompleted result) {

    CallState on(ToolStarted entry) {
        return new CallState(call, key, defect, approved, entry, null, null);
    }

    CallState on(ToolAsked entry) {
        return new CallState(call, key, defect, approved, started, entry, null);
    }

    CallState on(ToolAnswered entry) {
        return new CallState(call, key, defect, approved || Boolean.TRUE.equals(entry.approve()), started, null, null);
    }

    CallState on(ToolCompleted entry) {
        return new CallState(call, key, defect, approved, started, null, entry);
    }

    /** Sent, and neither answered nor handed to an async job. */
    public boolean isInFlight() {
        return started != null && asked == null && result == null;
    }

    boolean isUnknown() {
        return result != null && result.unknown();
    }

    public boolean awaitsClient() {
        return asked != null && asked.needs() == Turn.Needs.RESULT && started == null;
    }

    /** Equal for calls that ask the same tool for the same thing. */
    public String fingerprint() {
        return Digest.of(List.of(call.name(), Json.canonical(call.input().tree())));
    }
}
