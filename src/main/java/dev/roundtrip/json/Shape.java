package dev.roundtrip.json;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import java.util.ArrayList;
import java.util.Collection;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * What one or more JSON Schemas say about one place in a value, through every reference and branch. The value there
 * may follow any of them, and if there are none, it may be anything.
 */
public final class Shape {
    private static final List<String> IN_PLACE = List.of("allOf", "anyOf", "oneOf", "if", "then", "else");
    private static final List<String> OF_ITEMS =
            List.of("items", "prefixItems", "additionalItems", "unevaluatedItems", "contains");
    private static final List<String> OF_OTHER_FIELDS = List.of("additionalProperties", "unevaluatedProperties");

    private final List<Subschema> choices;
    /** The choices, and all that they apply to the same value. */
    private final List<Subschema> parts = new ArrayList<>();

    private record Subschema(JsonNode schema, JsonNode root) {
        Subschema with(JsonNode other) {
            return new Subschema(other, root);
        }

        Subschema referenced() {
            String reference = schema.path("$ref").asText();
            if (!reference.startsWith("#") || reference.equals("#") || reference.startsWith("#/")) {
                return with(Subschemas.resolve(root, reference));
            }
            return with(root.findParents("$anchor").stream()
                    .filter(anchored ->
                            reference.equals("#" + anchored.get("$anchor").asText()))
                    .findFirst()
                    .orElse(MissingNode.getInstance()));
        }
    }

    private Shape(List<Subschema> choices) {
        this.choices = choices;
        var seen = new IdentityHashMap<JsonNode, Subschema>(4);
        choices.forEach(choice -> gather(choice, seen));
    }

    public static Shape of(Collection<JsonNode> schemas) {
        return new Shape(schemas.stream().map(root -> new Subschema(root, root)).toList());
    }

    /** Whether no schema restricts the value here. */
    public boolean isFree() {
        return choices.isEmpty();
    }

    /** The fields that are declared here. */
    public Set<String> names() {
        var names = new LinkedHashSet<String>();
        for (Subschema part : parts) {
            part.schema().path("properties").fieldNames().forEachRemaining(names::add);
            part.schema().path("required").forEach(name -> names.add(name.asText()));
        }
        return names;
    }

    /** Whether this is a map that allows the field, either explicitly or by having no rules for its fields. */
    public boolean isOpenTo(String name) {
        List<JsonNode> rules = parts.stream()
                .flatMap(part -> given(part.schema(), OF_OTHER_FIELDS))
                .toList();
        List<String> patterns = parts.stream()
                .flatMap(part -> part.schema().path("patternProperties").propertyStream())
                .map(Map.Entry::getKey)
                .toList();
        return (names().isEmpty() && rules.isEmpty() && patterns.isEmpty())
                || rules.stream().anyMatch(rule -> rule.asBoolean(true))
                || patterns.stream().anyMatch(pattern -> new LinearPattern(pattern).foundIn(name));
    }

    public Shape field(String name) {
        return inner(schema ->
                schema.path("properties").optional(name).map(Stream::of).orElseGet(() -> otherFields(schema)));
    }

    public Shape items() {
        return inner(Shape::itemsOf);
    }

    /** Any field or item. */
    public Shape members() {
        return inner(schema -> Stream.of(schema.path("properties").valueStream(), otherFields(schema), itemsOf(schema))
                .flatMap(Function.identity()));
    }

    /** False if {@code type}, {@code enum} or {@code const} rules the value out. */
    public boolean allows(JsonNode value) {
        return allows(value, listed -> Json.canonical(listed).equals(Json.canonical(value)));
    }

    /** False if they rule out every value of its kind. All numbers are of one kind. */
    public boolean allowsKindOf(JsonNode value) {
        return allows(value, listed -> listed.getNodeType() == value.getNodeType());
    }

    /** The values that {@code enum} and {@code const} name here. */
    public List<JsonNode> listedValues() {
        return parts.stream()
                .flatMap(part -> Stream.concat(
                        part.schema().path("enum").valueStream(), part.schema().optional("const").stream()))
                .toList();
    }

    /** The name that JSON Schema has for the value's type. */
    public static String typeOf(JsonNode value) {
        return switch (value.getNodeType()) {
            case OBJECT -> "object";
            case ARRAY -> "array";
            case NUMBER -> "number";
            case BOOLEAN -> "boolean";
            case STRING -> "string";
            default -> "null";
        };
    }

    /** Whether the schema's own {@code type} has room for this one, counting an integer as a number. */
    static boolean admits(JsonNode schema, String type) {
        return !schema.has("type")
                || oneOrMany(schema.get("type"))
                        .anyMatch(
                                one -> one.asText().replace("integer", "number").equals(type));
    }

    private boolean allows(JsonNode value, Predicate<JsonNode> matches) {
        var fit = new Fit(typeOf(value), matches, new IdentityHashMap<>());
        return isFree() || choices.stream().anyMatch(fit::allowedBy);
    }

    /** @param decided keeps a schema that is reached by many ways, or from itself, from being looked at again */
    private record Fit(String type, Predicate<JsonNode> matches, IdentityHashMap<JsonNode, Boolean> decided) {
        boolean allowedBy(Subschema part) {
            JsonNode schema = part.schema();
            Boolean earlier = decided.putIfAbsent(schema, true);
            if (earlier != null || !schema.isObject()) {
                return earlier == null || earlier;
            }
            Predicate<JsonNode> branch = other -> allowedBy(part.with(other));
            boolean allowed = admits(schema, type)
                    && schema.optional("const").map(matches::test).orElse(true)
                    && anyOrAbsent(schema.path("enum"), matches)
                    && anyOrAbsent(schema.path("anyOf"), branch)
                    && anyOrAbsent(schema.path("oneOf"), branch)
                    && schema.path("allOf").valueStream().allMatch(branch)
                    && allowedBy(part.referenced());
            decided.put(schema, allowed);
            return allowed;
        }

        private static boolean anyOrAbsent(JsonNode list, Predicate<JsonNode> test) {
            return list.isEmpty() || list.valueStream().anyMatch(test);
        }
    }

    private void gather(Subschema part, IdentityHashMap<JsonNode, Subschema> seen) {
        JsonNode schema = part.schema();
        if (schema.isArray()) {
            schema.forEach(each -> gather(part.with(each), seen));
        } else if (schema.isObject() && seen.put(schema, part) == null) {
            parts.add(part);
            IN_PLACE.forEach(keyword -> gather(part.with(schema.path(keyword)), seen));
            schema.path("dependentSchemas").forEach(each -> gather(part.with(each), seen));
            gather(part.referenced(), seen);
        }
    }

    /** Leaves out the schema {@code false}, which no value matches. */
    private Shape inner(Function<JsonNode, Stream<JsonNode>> schemas) {
        return new Shape(parts.stream()
                .flatMap(part -> schemas.apply(part.schema())
                        .filter(schema -> schema.asBoolean(true))
                        .map(part::with))
                .toList());
    }

    private static Stream<JsonNode> otherFields(JsonNode schema) {
        return Stream.concat(
                given(schema, OF_OTHER_FIELDS), schema.path("patternProperties").valueStream());
    }

    private static Stream<JsonNode> itemsOf(JsonNode schema) {
        return given(schema, OF_ITEMS).flatMap(Shape::oneOrMany);
    }

    private static Stream<JsonNode> given(JsonNode schema, List<String> keywords) {
        return keywords.stream().filter(schema::has).map(schema::get);
    }

    private static Stream<JsonNode> oneOrMany(JsonNode value) {
        return value.isArray() ? value.valueStream() : Stream.of(value);
    }
}
