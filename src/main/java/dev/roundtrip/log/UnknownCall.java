package dev.roundtrip.log;

import dev.roundtrip.conversation.ToolCall;

/** A call that was sent with this {@code Idempotency-Key}, and may or may not have taken effect. */
public record UnknownCall(String turn, ToolCall call, String idempotencyKey) {}
