package dev.roundtrip.agent;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.roundtrip.json.Json;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a file can say about a tool of any kind. Null leaves the choice to the tool's source.
 *
 * @param fields further fields of the tool's definition, for the Messages API
 * @param pinned values of OpenAPI parameters that the model neither sees nor sets
 */
public record ToolOptions(
        @Nullable String name,
        @Nullable String description,
        @Nullable Boolean repeatable,
        boolean serial,
        boolean async,
        boolean deniesAfterUnknown,
        Duration timeout,
        List<Guard> guards,
        ObjectNode fields,
        Map<String, Template> pinned) {
    static final ToolOptions DEFAULT = new ToolOptions(
            null, null, null, false, false, false, Duration.ofSeconds(30), List.of(), Json.object(), Map.of());
}
