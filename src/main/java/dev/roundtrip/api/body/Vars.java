package dev.roundtrip.api.body;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.databind.JsonNode;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.jspecify.annotations.Nullable;

@Schema(
        description = "Facts that the caller vouches for, as strings, numbers and booleans. The model cannot set them.",
        additionalProperties = Schema.True.class)
public record Vars(@Schema(hidden = true) JsonNode values) {
    @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
    static Vars of(JsonNode given) {
        BadField.requireSmallObject(
                given,
                value -> value.isTextual() || value.isNumber() || value.isBoolean(),
                "an object of strings, numbers and booleans");
        return new Vars(given);
    }

    public static @Nullable JsonNode valuesOf(@Nullable Vars vars) {
        return vars == null ? null : vars.values;
    }
}
