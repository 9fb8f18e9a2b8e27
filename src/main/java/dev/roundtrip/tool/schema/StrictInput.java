package dev.roundtrip.tool.schema;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.roundtrip.json.AnswerSchema;
import dev.roundtrip.json.Json;
import dev.roundtrip.json.Subschemas;
import dev.roundtrip.model.OutputFormat;
import java.util.List;

/**
 * The input schema of a strict tool, as the Messages API takes it. The API wants every object closed to other fields,
 * so an object that is described in parts is joined first: closed parts would each forbid the fields of the others.
 */
public final class StrictInput {
    private static final int MAX_JOINS = 300;
    private static final List<String> DEFINITIONS = List.of("$defs", "definitions");

    private final JsonNode source;
    private final ObjectNode root;
    private int joins;

    private StrictInput(JsonNode source) {
        this.source = source;
        root = source.deepCopy();
    }

    /** Throws {@link IllegalArgumentException} if the model could not be held to it. */
    public static JsonNode of(JsonNode source) {
        return new StrictInput(source).adapted();
    }

    private JsonNode adapted() {
        dropUnusedDefinitions();
        Subschemas.visit(root, this::join);
        dropUnusedDefinitions();
        if (root.has("anyOf")) {
            throw new IllegalArgumentException("its input has branches at the root");
        }
        if (root.path("properties").isEmpty() && !root.has("additionalProperties")) {
            if (!root.has("properties")) {
                throw new IllegalArgumentException("its input schema must name each field in properties;"
                        + " for a tool that takes none, write properties: {}");
            }
            root.put("additionalProperties", false);
        }
        return OutputFormat.accepted(AnswerSchema.of(root).source());
    }

    private void join(ObjectNode schema) {
        if (schema.has("allOf") || (schema.has("$ref") && AnswerSchema.describesObjects(schema))) {
            ObjectNode parts = schema.deepCopy();
            absorb(schema.removeAll(), parts);
        }
        String choice = schema.has("anyOf") ? "anyOf" : "oneOf";
        if (schema.has(choice) && AnswerSchema.describesObjects(schema)) {
            JsonNode branches = schema.remove(choice);
            ObjectNode common = schema.deepCopy().without("description");
            ArrayNode joined = schema.retain("description").putArray("anyOf");
            branches.forEach(branch -> joined.add(both(branch, common)));
        }
    }

    /** Where two parts have the same keyword, the first stands. The input is still checked against both. */
    private void absorb(ObjectNode whole, JsonNode part) {
        if (++joins > MAX_JOINS) {
            throw new IllegalArgumentException("its input schema is recursive, or has too many parts in allOf");
        }
        part.forEachEntry((keyword, value) -> {
            switch (keyword) {
                case "$ref", "allOf" -> {}
                case "properties" -> {
                    ObjectNode properties = whole.withObjectProperty(keyword);
                    value.forEachEntry((name, field) -> properties.set(
                            name, properties.has(name) ? both(properties.get(name), field) : field.deepCopy()));
                }
                case "required" -> {
                    ArrayNode required = whole.withArrayProperty(keyword);
                    value.valueStream()
                            .filter(name -> required.valueStream().noneMatch(name::equals))
                            .forEach(required::add);
                }
                default -> whole.putIfAbsent(keyword, value.deepCopy());
            }
        });
        part.optional("$ref").ifPresent(reference -> absorb(whole, Subschemas.resolve(source, reference.asText())));
        part.path("allOf").forEach(inner -> absorb(whole, inner));
    }

    private static ObjectNode both(JsonNode first, JsonNode second) {
        return Json.object()
                .set("allOf", Json.array().add(first.<JsonNode>deepCopy()).add(second.<JsonNode>deepCopy()));
    }

    /** They would count against the API's limits, or be refused though no input follows them. */
    private void dropUnusedDefinitions() {
        int before;
        do {
            List<String> references = root.findValuesAsText("$ref");
            before = references.size();
            for (String keyword : DEFINITIONS) {
                if (root.get(keyword) instanceof ObjectNode definitions) {
                    definitions.removeIf(definition -> references.stream().noneMatch(to -> leadsInto(to, definition)));
                }
            }
        } while (root.findValuesAsText("$ref").size() < before);
        DEFINITIONS.stream().filter(keyword -> root.path(keyword).isEmpty()).forEach(root::remove);
    }

    private boolean leadsInto(String reference, JsonNode definition) {
        String start = reference.replaceFirst("^(#/[^/]*/[^/]*)/.*", "$1");
        return Subschemas.resolve(root, start).equals(definition);
    }
}
