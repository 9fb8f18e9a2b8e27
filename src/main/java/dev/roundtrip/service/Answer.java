package dev.roundtrip.service;

import dev.roundtrip.json.RawJson;
import org.jspecify.annotations.Nullable;

/** What a caller says to a tool call that waits. */
public sealed interface Answer {
    String toolUseId();

    record Approval(
            @Override String toolUseId,
            boolean approve,
            @Nullable String reason) implements Answer {}

    record CallResult(@Override String toolUseId, RawJson content, boolean isError) implements Answer {}
}
