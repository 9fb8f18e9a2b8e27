package dev.roundtrip.model;

import dev.roundtrip.conversation.Reply;
import dev.roundtrip.conversation.Usage;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** How one attempt at a model call ended. */
public sealed interface ModelOutcome {
    /** The reply is complete, and its stop reason allows it to be kept. */
    record Replied(Reply reply) implements ModelOutcome {}

    /**
     * There is no reply.
     *
     * @param code the API's error type, or one of ours such as {@code model_timeout}
     * @param retryAfter the wait that the API asked for
     * @param usage what the attempt had used when it broke off
     */
    record Failed(
            FailureKind kind,
            String code,
            String detail,
            @Nullable String requestId,
            @Nullable Duration retryAfter,
            Usage usage,
            ErrorDetails details)
            implements ModelOutcome {}

    enum FailureKind {
        /** The same request may succeed later. */
        TRANSIENT,
        /** The context is too large, in tokens or in bytes. */
        TOO_LONG,
        /** The API refused something in the request, perhaps its content. */
        REJECTED,
        /** Neither waiting nor another context helps: a bad key, an unknown model, a spend limit. */
        FATAL
    }
}
