package dev.roundtrip.testing;

import static dev.roundtrip.testing.ApiRules.require;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/** The part of the {@link ApiRules} that concerns the strict tools and the output format of one request. */
final class StrictRules {
    private static final List<String> UNSUPPORTED = List.of(
            "minimum",
            "maximum",
            "exclusiveMinimum",
            "exclusiveMaximum",
            "multipleOf",
            "minLength",
            "maxLength",
            "maxItems",
            "oneOf");
    private static final Pattern LOOKAROUND = Pattern.compile("\\(\\?<?[=!]");

    private int optional;
    private int unions;

    void check(JsonNode body) {
        List<JsonNode> strict = body.path("tools")
                .valueStream()
                .filter(tool -> tool.path("strict").asBoolean() && tool.has("input_schema"))
                .toList();
        require(strict.size() <= 20, "tools: too many strict tools");
        strict.forEach(tool -> checkSchema(
                tool.get("input_schema"), "tools." + tool.path("name").asText()));
        checkSchema(body.at("/output_config/format/schema"), "output_config.format.schema");
        require(optional <= 24, "the schemas have too many optional parameters");
        require(unions <= 16, "the schemas have too many parameters with union types");
    }

    private void checkSchema(JsonNode root, String at) {
        checkPart(root, at);
        checkReferences(root, root, Set.of(), at);
    }

    private void checkPart(JsonNode schema, String at) {
        UNSUPPORTED.forEach(keyword -> require(!schema.has(keyword), at + ": '" + keyword + "' is not supported"));
        require(schema.path("minItems").asInt() <= 1, at + ": 'minItems' must be 0 or 1");
        require(!LOOKAROUND.matcher(schema.path("pattern").asText()).find(), at + ": lookaround is not supported");
        require(
                !schema.path("type").toString().contains("object")
                        || schema.path("additionalProperties").toString().equals("false"),
                at + ": 'additionalProperties' must be false for an object");
        schema.path("properties").forEachEntry((name, field) -> {
            optional += schema.path("required").toString().contains('"' + name + '"') ? 0 : 1;
            unions += field.has("anyOf") || field.path("type").size() > 1 ? 1 : 0;
        });
        for (String keyword : List.of("properties", "$defs", "definitions", "anyOf", "allOf")) {
            schema.path(keyword).forEach(part -> checkPart(part, at));
        }
        schema.optional("items").ifPresent(items -> checkPart(items, at));
    }

    private static void checkReferences(JsonNode part, JsonNode root, Set<String> followed, String at) {
        for (String reference : part.findValuesAsText("$ref")) {
            require(
                    reference.startsWith("#/")
                            && root.at(reference.substring(1)).isObject(),
                    at + ": bad $ref");
            var further = new HashSet<>(followed);
            require(further.add(reference), at + ": recursive schemas are not supported");
            checkReferences(root.at(reference.substring(1)), root, further, at);
        }
    }
}
