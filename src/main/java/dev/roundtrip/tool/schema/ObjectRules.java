package dev.roundtrip.tool.schema;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.roundtrip.json.Json;
import java.util.List;
import java.util.Set;

/** Changes which properties one schema of an object takes. */
final class ObjectRules {
    private ObjectRules() {}

    /** Whether it refuses or restricts the properties that it does not declare. */
    static boolean closed(JsonNode schema) {
        JsonNode others = schema.path("additionalProperties");
        return !others.asBoolean(true) || !others.isEmpty();
    }

    /** Neither offers nor requires these. It leaves alone the maps and lists that the schema shares with its source. */
    static void hide(ObjectNode schema, Set<String> names) {
        if (names.isEmpty()) {
            return;
        }
        if (schema.get("properties") instanceof ObjectNode properties) {
            schema.putObject("properties").<ObjectNode>setAll(properties).remove(names);
        }
        if (schema.has("required")) {
            schema.set("required", without(schema.get("required"), names));
        }
        if (schema.get("dependentRequired") instanceof ObjectNode needs) {
            ObjectNode kept = schema.putObject("dependentRequired");
            needs.forEachEntry((name, required) -> kept.set(name, without(required, names)));
        }
        if (Composition.namesIn(schema.path("if")).anyMatch(names::contains)) {
            schema.remove(List.of("if", "then", "else"));
        }
    }

    static void forbid(ObjectNode schema, Set<String> names) {
        names.forEach(name -> schema.withObjectProperty("properties").put(name, false));
    }

    /** Lets a closed schema take the properties that other parts declare, and check. */
    static void admit(ObjectNode schema, Set<String> declaredElsewhere) {
        if (closed(schema)) {
            lacking(schema, declaredElsewhere)
                    .forEach(name -> schema.withObjectProperty("properties").putObject(name));
        }
    }

    /** None if it names another part's property only to let it through: then its author has chosen which may pass. */
    static List<String> lacking(JsonNode closed, Set<String> declaredElsewhere) {
        JsonNode own = closed.path("properties");
        boolean chosen = declaredElsewhere.stream()
                .map(own::path)
                .anyMatch(property -> property.booleanValue() || Json.object().equals(property));
        return declaredElsewhere.stream()
                .filter(name -> !chosen && !own.has(name))
                .toList();
    }

    private static ArrayNode without(JsonNode list, Set<String> names) {
        return Json.array()
                .addAll(list.valueStream()
                        .filter(name -> !names.contains(name.asText()))
                        .toList());
    }
}
