package dev.roundtrip.model;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.roundtrip.json.AnswerSchema;
import dev.roundtrip.json.Json;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Cuts a JSON Schema down to what structured outputs and strict tools accept. The model reads the other rules in the
 * description, and what it writes is checked against the whole schema.
 */
public final class OutputFormat {
    private static final Set<String> FORMATS =
            Set.of("date-time", "time", "date", "duration", "email", "hostname", "uri", "ipv4", "ipv6", "uuid");
    private static final Pattern LOOKAROUND_OR_BACKREFERENCE = Pattern.compile("\\(\\?<?[=!]|\\\\[1-9bBk]");

    private OutputFormat() {}

    public static JsonNode accepted(JsonNode schema) {
        if (!schema.isObject()) {
            return schema;
        }
        ObjectNode kept = Json.object();
        ObjectNode described = Json.object();
        schema.properties().forEach(field -> {
            String keyword = field.getKey();
            JsonNode value = field.getValue();
            switch (keyword) {
                case "$schema", "$id", "$comment" -> {}
                case "properties", "$defs", "definitions" -> kept.set(keyword, byName(value));
                case "anyOf", "allOf" -> kept.set(keyword, each(value));
                case "oneOf" -> (schema.has("anyOf") ? described : kept).set("anyOf", each(value));
                case "items" -> (value.isObject() ? kept : described).set(keyword, accepted(value));
                default -> (isAccepted(keyword, value) ? kept : described).set(keyword, value);
            }
        });
        if (AnswerSchema.describesObjects(schema)) {
            kept.put("additionalProperties", false);
        }
        if (!described.isEmpty()) {
            kept.put("description", (schema.path("description").asText() + "\n\nAlso: " + described).strip());
        }
        return kept;
    }

    private static boolean isAccepted(String keyword, JsonNode value) {
        return switch (keyword) {
            case "type", "title", "description", "required", "default", "$ref" -> true;
            case "const" -> value.isValueNode();
            case "enum" -> value.valueStream().allMatch(JsonNode::isValueNode);
            case "format" -> FORMATS.contains(value.asText());
            case "pattern" ->
                !LOOKAROUND_OR_BACKREFERENCE.matcher(value.asText()).find();
            case "minItems" -> value.asLong() <= 1;
            case "additionalProperties" -> value.isBoolean();
            default -> false;
        };
    }

    private static ObjectNode byName(JsonNode schemas) {
        ObjectNode adapted = Json.object();
        schemas.properties().forEach(field -> adapted.set(field.getKey(), accepted(field.getValue())));
        return adapted;
    }

    private static ArrayNode each(JsonNode schemas) {
        return Json.array()
                .addAll(schemas.valueStream().map(OutputFormat::accepted).toList());
    }
}
