package dev.roundtrip.api.body;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.databind.JsonNode;
import java.util.Map;
import java.util.stream.Collectors;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.jspecify.annotations.Nullable;

@Schema(
        name = "Credentials",
        description =
                "The end user's tokens for tools. Stored encrypted, never returned, and erased when the turn ends.",
        additionalProperties = String.class)
public record UserCredentials(@Schema(hidden = true) Map<String, String> values) {
    @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
    static UserCredentials of(JsonNode given) {
        BadField.requireSmallObject(given, JsonNode::isTextual, "an object of strings");
        return new UserCredentials(given.propertyStream()
                .collect(Collectors.toMap(
                        Map.Entry::getKey, field -> field.getValue().textValue())));
    }

    public static Map<String, String> valuesOf(@Nullable UserCredentials credentials) {
        return credentials == null ? Map.of() : credentials.values;
    }

    /** Leaves the values out, so that they cannot reach a log. */
    @Override
    public String toString() {
        return values.size() + " credentials";
    }
}
