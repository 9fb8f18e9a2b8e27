package dev.roundtrip.json;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.IdentityHashMap;
import java.util.List;

/** Structured outputs take no recursion, and only properties that are named. An open object would come back empty. */
public final class AnswerSchema {
    static final List<String> OF_MANY = List.of("properties", "$defs", "definitions", "anyOf", "allOf", "oneOf");

    private final JsonNode root;
    /** False while a schema is being checked, and true after. */
    private final IdentityHashMap<JsonNode, Boolean> checked = new IdentityHashMap<>();

    private AnswerSchema(JsonNode root) {
        this.root = root;
    }

    /** Throws {@link IllegalArgumentException} unless it is a usable schema that the model can be held to. */
    public static Schema of(JsonNode source) {
        var schema = new Schema(source);
        new AnswerSchema(source).check(source, "#");
        return schema;
    }

    public static boolean describesObjects(JsonNode schema) {
        JsonNode type = schema.path("type");
        return schema.has("properties")
                || type.asText().equals("object")
                || type.valueStream().anyMatch(one -> one.asText().equals("object"));
    }

    private void check(JsonNode schema, String path) {
        if (!schema.isObject() || checked.getOrDefault(schema, false)) {
            return;
        }
        if (checked.put(schema, false) != null) {
            throw new IllegalArgumentException(path + " is recursive, which structured outputs do not take");
        }
        if (describesObjects(schema) && isOpen(schema)) {
            throw new IllegalArgumentException("the object at " + path + " must name each of its fields in properties,"
                    + " since structured outputs allow no others; for a map, use an array of key and value objects");
        }
        for (String keyword : OF_MANY) {
            JsonNode many = schema.path(keyword);
            many.forEachEntry((name, child) -> check(child, path + "/" + keyword + "/" + name));
            for (int i = 0; many.isArray() && i < many.size(); i++) {
                check(many.get(i), path + "/" + keyword + "/" + i);
            }
        }
        check(schema.path("items"), path + "/items");
        String reference = schema.path("$ref").asText();
        JsonNode target = Subschemas.resolve(root, reference);
        if (schema.has("$ref") && target.isMissingNode()) {
            throw new IllegalArgumentException("the reference " + reference + " must be a path such as #/$defs/name,"
                    + " since structured outputs take no anchors");
        }
        check(target, reference);
        checked.put(schema, true);
    }

    private static boolean isOpen(JsonNode schema) {
        JsonNode named = schema.path("properties");
        JsonNode others = schema.path("additionalProperties");
        return (named.isEmpty() && others.asBoolean(true))
                || !others.isEmpty()
                || schema.has("patternProperties")
                || schema.path("required").valueStream().anyMatch(name -> !named.has(name.asText()));
    }
}
