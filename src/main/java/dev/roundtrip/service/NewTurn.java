package dev.roundtrip.service;

import com.fasterxml.jackson.databind.JsonNode;
import dev.roundtrip.json.RawJson;
import dev.roundtrip.log.Entry.Idempotency;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A user message for a session, and how to take it. */
public record NewTurn(
        @Nullable String agent,
        RawJson message,
        @Nullable JsonNode vars,
        Map<String, String> credentials,
        OnBusy onBusy,
        @Nullable JsonNode outputSchema,
        boolean upgrade,
        @Nullable Idempotency idempotency,
        @Nullable String traceparent) {

    /** What to do if the session has an unfinished turn. */
    public enum OnBusy {
        QUEUE,
        REJECT,
        INTERRUPT,
        /** Queues behind a turn in which an approval is pending or being carried out, and interrupts any other. */
        INTERRUPT_UNLESS_APPROVAL
    }

    /** Leaves the credentials out. */
    @Override
    public String toString() {
        return "a turn for " + agent;
    }
}
