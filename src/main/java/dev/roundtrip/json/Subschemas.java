package dev.roundtrip.json;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Consumer;

/** Walks the schemas within a schema. It passes over data, such as a default or a property's name. */
public final class Subschemas {
    private static final Set<String> BY_NAME =
            Set.of("properties", "patternProperties", "dependentSchemas", "$defs", "definitions");
    private static final Set<String> DIRECT = Set.of(
            "items",
            "prefixItems",
            "additionalItems",
            "unevaluatedItems",
            "contains",
            "additionalProperties",
            "unevaluatedProperties",
            "propertyNames",
            "allOf",
            "anyOf",
            "oneOf",
            "not",
            "if",
            "then",
            "else");

    private Subschemas() {}

    /** Visits the schema and then those in it, so the visitor may change what is visited next. */
    public static void visit(JsonNode schema, Consumer<ObjectNode> visitor) {
        if (!(schema instanceof ObjectNode object)) {
            return;
        }
        visitor.accept(object);
        object.forEachEntry((keyword, value) -> {
            if (BY_NAME.contains(keyword) || (DIRECT.contains(keyword) && value.isArray())) {
                value.forEach(child -> visit(child, visitor));
            } else if (DIRECT.contains(keyword)) {
                visit(value, visitor);
            }
        });
    }

    /** Replaces each schema directly within this one, given its keyword. Lists and maps are replaced, not changed. */
    public static void replaceEach(ObjectNode schema, BiFunction<String, JsonNode, JsonNode> replacement) {
        for (var entry : schema.properties()) {
            String keyword = entry.getKey();
            JsonNode value = entry.getValue();
            if (BY_NAME.contains(keyword)) {
                ObjectNode replaced = Json.object();
                value.forEachEntry((name, child) -> replaced.set(name, replacement.apply(keyword, child)));
                entry.setValue(replaced);
            } else if (DIRECT.contains(keyword) && value.isArray()) {
                ArrayNode replaced = Json.array();
                value.forEach(child -> replaced.add(replacement.apply(keyword, child)));
                entry.setValue(replaced);
            } else if (DIRECT.contains(keyword)) {
                entry.setValue(replacement.apply(keyword, value));
            }
        }
    }

    /** What a reference such as {@code #/$defs/a} points at; a missing node if it is of any other form. */
    public static JsonNode resolve(JsonNode root, String reference) {
        boolean pointer = reference.equals("#") || reference.startsWith("#/");
        return pointer
                ? root.at(URLDecoder.decode(reference.substring(1).replace("+", "%2B"), StandardCharsets.UTF_8))
                : MissingNode.getInstance();
    }
}
