package dev.roundtrip.tool.schema;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.roundtrip.json.Json;
import java.util.stream.Stream;

/** The {@code nullable} of OpenAPI 3.0, which authors also write in 3.1 and in plain JSON Schema. */
final class Nullability {
    private Nullability() {}

    /** Since nothing may stand beside a {@code $ref}, it is also written as a part of {@code allOf} with no type. */
    static boolean declared(JsonNode schema) {
        return Stream.concat(
                        Stream.of(schema), schema.path("allOf").valueStream().filter(part -> !part.has("type")))
                .anyMatch(part -> part.path("nullable").asBoolean()
                        || part.path("x-nullable").asBoolean());
    }

    static ObjectNode allowNull(ObjectNode schema) {
        if (Stream.of("$ref", "allOf", "anyOf", "not", "if", "const").anyMatch(schema::has)) {
            ObjectNode either = Json.object();
            schema.optional("description").ifPresent(text -> either.set("description", text));
            either.putArray("anyOf")
                    .add(schema.without("description"))
                    .addObject()
                    .put("type", "null");
            return either;
        }
        if (schema.has("type")) {
            JsonNode type = schema.get("type");
            ArrayNode types = type.isArray() ? (ArrayNode) type : Json.array().add(type);
            schema.set(
                    "type", types.removeIf(each -> each.asText().equals("null")).add("null"));
        }
        if (schema.get("enum") instanceof ArrayNode values) {
            values.removeNulls().addNull();
        }
        return schema;
    }
}
