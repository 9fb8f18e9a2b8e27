package dev.roundtrip.api.body;

import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.jspecify.annotations.Nullable;

@Schema(name = "Fork", additionalProperties = Schema.False.class)
public record ForkRequest(
        @Schema(ref = "SessionId") @Nullable String id,

        @Schema(description = "The last turn to copy. By default all that have ended are.") @Nullable
        String afterTurn)
        implements JsonBody {}
