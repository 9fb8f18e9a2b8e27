package dev.roundtrip.model;

import dev.roundtrip.conversation.ReplyContent;
import dev.roundtrip.model.ModelOutcome.FailureKind;
import org.jspecify.annotations.Nullable;

/** Settles why a reply stopped. It is done before the reply is stored, since the stored reason decides what runs. */
final class StopReasons {
    private StopReasons() {}

    /** The reason in the API's terms. Gateways use other providers' words, and say "done" beside a call. */
    static @Nullable String meaning(@Nullable String given, ReplyContent content) throws NoReply {
        if (given == null) {
            return null;
        }
        return switch (given) {
            case "end_turn", "stop" -> content.calls().isEmpty() ? "end_turn" : "tool_use";
            case "stop_sequence" -> content.calls().isEmpty() ? given : "tool_use";
            case "tool_calls", "function_call" -> "tool_use";
            case "length" -> "max_tokens";
            case "content_filter", "content_filtered", "guardrail_intervened" -> "refusal";
            case "schema_enforcement_failed" ->
                throw discarded(given, "The model's reply broke the output schema, or that of a strict tool.");
            case "error" -> throw discarded("model_stream_error", "The model's reply stopped for an error.");
            default -> given;
        };
    }

    private static NoReply discarded(String code, String detail) {
        return new NoReply(ApiError.own(FailureKind.TRANSIENT, code, detail));
    }
}
