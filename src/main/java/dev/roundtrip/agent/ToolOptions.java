package dev.roundtrip.agent;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.roundtrip.json.Json;
import dev.roundtrip.json.Yaml;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a file can say about a tool of any kind. Null leaves the choice to the tool's source.
 *
 * @param at the tool or the override in the file
 * @param afterUnknown the key {@code after_unknown}, wherever it is written for this tool
 * @param fields further fields of the tool's definition, for the Messages API
 * @param pinned values of OpenAPI parameters that the model neither sees nor sets
 */
public record ToolOptions(
        Yaml at,
        @Nullable String name,
        @Nullable String description,
        @Nullable Boolean repeatable,
        boolean serial,
        boolean async,
        Yaml afterUnknown,
        Duration timeout,
        List<Guard> guards,
        ObjectNode fields,
        Map<String, Template> pinned) {
    private static final Yaml NOWHERE = Yaml.parse("", "");

    static final ToolOptions DEFAULT = new ToolOptions(
            NOWHERE,
            null,
            null,
            null,
            false,
            false,
            NOWHERE,
            Duration.ofSeconds(30),
            List.of(),
            Json.object(),
            Map.of());

    public boolean deniesAfterUnknown() {
        return afterUnknown.json().asText().equals("deny");
    }

    public boolean strict() {
        return fields.path("strict").asBoolean();
    }
}
