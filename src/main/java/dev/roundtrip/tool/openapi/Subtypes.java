package dev.roundtrip.tool.openapi;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** A schema with a {@code discriminator} also stands for each schema that extends it, even if it lists none. */
final class Subtypes {
    private static final String PREFIX = "#/components/schemas/";

    private Subtypes() {}

    /** An open parent takes their values as it is, and listing them all could make its tool too large. */
    static void listInClosedParents(JsonNode schemas) {
        var children = new HashMap<String, List<String>>();
        schemas.forEachEntry((name, schema) -> schema.path("allOf")
                .forEach(base -> children.computeIfAbsent(base.path("$ref").asText(), parent -> new ArrayList<>())
                        .add(PREFIX + name)));
        schemas.forEachEntry((name, schema) -> {
            boolean closed = !schema.path("additionalProperties").asBoolean(true);
            boolean lists = schema.has("oneOf") || schema.has("anyOf");
            if (schema instanceof ObjectNode parent && parent.has("discriminator") && closed && !lists) {
                var descendants = new LinkedHashSet<String>();
                collect(PREFIX + name, children, descendants);
                if (!descendants.isEmpty()) {
                    ArrayNode branches = parent.putArray("anyOf");
                    descendants.forEach(child -> branches.addObject().put("$ref", child));
                    // The parent by itself.
                    branches.addObject().put("additionalProperties", false);
                }
            }
        });
    }

    private static void collect(String parent, Map<String, List<String>> children, Set<String> found) {
        for (String child : children.getOrDefault(parent, List.of())) {
            if (found.add(child)) {
                collect(child, children, found);
            }
        }
    }
}
