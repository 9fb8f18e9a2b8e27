package dev.roundtrip.tool.schema;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.BooleanNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.roundtrip.json.Json;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Rewrites the keywords of one schema as draft 2020-12, and leaves the schemas within it alone. A slip whose meaning is
 * plain is corrected. Any other malformed keyword is removed, which leaves that check to the server.
 */
final class Keywords {
    private static final Pattern NUMBER =
            Pattern.compile("[-+]?(\\d{1,99}\\.?\\d{0,99}|\\.\\d{1,99})([eE][-+]?\\d{1,3})?");
    private static final Set<String> TYPES =
            Set.of("object", "array", "string", "number", "integer", "boolean", "null");
    private static final List<String> BOUNDS = List.of("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum");
    private static final List<String> COUNTS = List.of(
            "minLength",
            "maxLength",
            "minItems",
            "maxItems",
            "minProperties",
            "maxProperties",
            "minContains",
            "maxContains");
    private static final List<String> COUNT_BESIDE_A_REFERENCE =
            List.of("$ref", "title", "description", "default", "deprecated");
    /** Other keywords that start with $ say where a schema stands, which the import changes. */
    private static final Pattern OBSOLETE = Pattern.compile(
            "\\$(?!ref$|comment$).*|id|definitions|dependencies|additionalItems|contentSchema|discriminator|(x-)?nullable");

    private static final Map<String, Predicate<JsonNode>> FORMS = new HashMap<>();

    static {
        form(JsonNode::isTextual, "$ref", "$comment", "title", "description", "format", "pattern");
        form(JsonNode::isTextual, "contentMediaType", "contentEncoding");
        form(JsonNode::isBoolean, "uniqueItems", "deprecated", "readOnly", "writeOnly");
        form(JsonNode::isObject, "properties", "patternProperties", "dependentSchemas", "dependentRequired");
        form(JsonNode::isArray, "required", "examples");
        form(list -> list.isArray() && !list.isEmpty(), "enum", "allOf", "anyOf", "oneOf", "prefixItems");
        form(Keywords::isSchema, "items", "contains", "unevaluatedItems", "not", "if", "then", "else");
        form(Keywords::isSchema, "additionalProperties", "unevaluatedProperties", "propertyNames");
        form(value -> true, "type", "const", "default");
        form(step -> step.isNumber() && step.decimalValue().signum() > 0, "multipleOf");
        BOUNDS.forEach(keyword -> form(JsonNode::isNumber, keyword));
        COUNTS.forEach(keyword -> form(Keywords::isCount, keyword));
    }

    private Keywords() {}

    /** A shallow copy. {@code nullable} is removed, and is for the caller to apply. */
    static ObjectNode modernised(ObjectNode source, Dialect dialect) {
        ObjectNode schema = Json.object().setAll(source);
        if (dialect == Dialect.OPENAPI_3_0 && schema.has("$ref")) {
            schema.retain(COUNT_BESIDE_A_REFERENCE);
        }
        correctType(schema);
        correctValues(schema);
        correctNumbers(schema);
        upgradeOlderDrafts(schema);
        schema.properties().removeIf(keyword -> !kept(keyword.getKey(), keyword.getValue(), dialect));
        correctRequired(schema);
        Patterns.removeUncheckable(schema);
        return schema;
    }

    /** The examples and extensions of an OpenAPI document are long, and not written for a model. */
    private static boolean kept(String keyword, JsonNode value, Dialect dialect) {
        Predicate<JsonNode> form = FORMS.get(keyword);
        if (dialect.openApi() && (form == null || keyword.equals("examples"))) {
            return false;
        }
        return form == null ? !OBSOLETE.matcher(keyword).matches() : form.test(value);
    }

    private static void correctType(ObjectNode schema) {
        JsonNode written = schema.path("type");
        List<String> types = (written.isArray() ? written.valueStream() : Stream.of(written))
                .map(type -> type.asText().toLowerCase(Locale.ROOT))
                .distinct()
                .toList();
        if (written.isNull() || types.isEmpty() || !TYPES.containsAll(types)) {
            schema.remove("type");
        } else if (written.isArray()) {
            schema.set("type", array(types.stream().map(TextNode::valueOf)));
        } else {
            schema.put("type", types.get(0));
        }
    }

    /** No value could fit {@code type: string, enum: [1, 2]}, or a list whose {@code enum} is meant for its items. */
    private static void correctValues(ObjectNode schema) {
        String type = schema.path("type").asText();
        schema.optional("default").ifPresent(value -> schema.set("default", as(type, value)));
        if (!(schema.get("enum") instanceof ArrayNode values)) {
            return;
        }
        schema.set("enum", array(values.valueStream().map(value -> as(type, value))));
        if (type.equals("array") && values.valueStream().noneMatch(JsonNode::isArray)) {
            ObjectNode items = schema.get("items") instanceof ObjectNode own ? own.deepCopy() : Json.object();
            items.putIfAbsent("enum", schema.remove("enum"));
            schema.set("items", items);
        }
    }

    private static void correctNumbers(ObjectNode schema) {
        Stream.of(BOUNDS, COUNTS, List.of("multipleOf"))
                .flatMap(List::stream)
                .filter(schema::has)
                .forEach(keyword -> schema.set(keyword, as("number", schema.get(keyword))));
    }

    /** A key in another case than its property is refused, so no input could have one that is required in that way. */
    private static void correctRequired(ObjectNode schema) {
        if (!(schema.get("required") instanceof ArrayNode required)) {
            return;
        }
        JsonNode properties = schema.path("properties");
        var byAnyCase = new TreeMap<String, String>(String.CASE_INSENSITIVE_ORDER);
        properties.fieldNames().forEachRemaining(name -> byAnyCase.put(name, name));
        schema.set(
                "required",
                array(required.valueStream()
                        .map(JsonNode::asText)
                        .map(name -> properties.has(name) ? name : byAnyCase.getOrDefault(name, name))
                        .distinct()
                        .map(TextNode::valueOf)));
    }

    private static void upgradeOlderDrafts(ObjectNode schema) {
        if (schema.path("items").isArray()) {
            JsonNode tuple = schema.remove("items");
            schema.putIfAbsent("prefixItems", tuple);
            schema.optional("additionalItems").ifPresent(rest -> schema.set("items", rest));
        }
        upgradeBound(schema, "exclusiveMinimum", "minimum");
        upgradeBound(schema, "exclusiveMaximum", "maximum");
        schema.path("dependencies")
                .forEachEntry((name, needs) -> schema.withObjectProperty(
                                needs.isArray() ? "dependentRequired" : "dependentSchemas")
                        .set(name, needs));
    }

    private static void upgradeBound(ObjectNode schema, String exclusive, String inclusive) {
        if (schema.path(exclusive).booleanValue() && schema.has(inclusive)) {
            schema.set(exclusive, schema.remove(inclusive));
        }
    }

    /** The value in that type, if it can be written in it. */
    private static JsonNode as(String type, JsonNode value) {
        String text = value.asText();
        return switch (type) {
            case "string" -> value.isNumber() || value.isBoolean() ? TextNode.valueOf(text) : value;
            case "number", "integer" ->
                value.isTextual() && NUMBER.matcher(text).matches()
                        ? Json.MAPPER.getNodeFactory().numberNode(new BigDecimal(text))
                        : value;
            case "boolean" -> text.matches("true|false") ? BooleanNode.valueOf(text.equals("true")) : value;
            default -> value;
        };
    }

    private static ArrayNode array(Stream<? extends JsonNode> values) {
        return Json.array().addAll(values.toList());
    }

    private static boolean isSchema(JsonNode value) {
        return value.isObject() || value.isBoolean();
    }

    /** The validator would wrap a larger count around, and nothing that is checked here can reach one. */
    private static boolean isCount(JsonNode value) {
        return value.canConvertToInt() && value.canConvertToExactIntegral() && value.intValue() >= 0;
    }

    private static void form(Predicate<JsonNode> form, String... keywords) {
        Stream.of(keywords).forEach(keyword -> FORMS.put(keyword, form));
    }
}
