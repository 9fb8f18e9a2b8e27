package dev.roundtrip.tool;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.roundtrip.agent.ToolOptions;
import dev.roundtrip.json.Json;
import dev.roundtrip.json.Schema;
import dev.roundtrip.tool.schema.StrictInput;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * A tool of any kind, except one that Anthropic runs. Kinds differ only in their runner.
 *
 * @param about the description that its source gives, which the agent file may override
 * @param safe its source says that a call changes nothing
 */
public record Tool(
        ToolKind kind,
        String name,
        @Nullable String about,
        Schema schema,
        boolean safe,
        ToolOptions options,
        ToolRunner runner) {

    /** Whether HTTP defines the method as one that changes nothing. */
    public static boolean readsOnly(String method) {
        return method.equals("GET") || method.equals("HEAD");
    }

    public Tool named(String other) {
        return new Tool(kind, other, about, schema, safe, options, runner);
    }

    public Traits traits() {
        boolean repeatable = options.repeatable() == null ? safe : options.repeatable();
        return new Traits(
                repeatable, options.serial(), kind == ToolKind.CLIENT, options.async(), options.deniesAfterUnknown());
    }

    /** The tool's definition, as the Messages API takes it. */
    public ObjectNode definition() {
        ObjectNode definition = Json.object()
                .put("name", name)
                .put("description", description())
                .removeNulls();
        definition.set("input_schema", offeredSchema());
        return definition.setAll(options.fields());
    }

    /** The schema that the model is given. Throws {@link IllegalArgumentException} if there can be none. */
    public JsonNode offeredSchema() {
        return options.strict() ? StrictInput.of(schema.source()) : schema.source();
    }

    public ToolInfo info() {
        return new ToolInfo(
                name,
                description(),
                schema.source(),
                kind.name().toLowerCase(Locale.ROOT),
                traits().repeatable(),
                options.serial(),
                !options.guards().isEmpty());
    }

    private @Nullable String description() {
        return options.description() == null ? about : options.description();
    }
}
