package dev.roundtrip.json;

import com.fasterxml.jackson.databind.JsonNode;
import com.networknt.schema.dialect.Dialect;
import com.networknt.schema.dialect.Dialects;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Refuses the keywords of a hand-written schema that look like rules and check nothing. JSON Schema ignores them. */
public final class SchemaKeywords {
    private static final List<Dialect> OLD_DRAFTS =
            List.of(Dialects.getDraft4(), Dialects.getDraft6(), Dialects.getDraft7());
    /** No rule is expected of these, whichever draft they come from. */
    private static final Set<String> NOTES = Set.of(
            "$comment",
            "$defs",
            "$id",
            "$schema",
            "default",
            "definitions",
            "deprecated",
            "description",
            "discriminator",
            "example",
            "examples",
            "externalDocs",
            "readOnly",
            "title",
            "writeOnly",
            "xml");

    private static final Map<String, Set<String>> RULES_BY_TYPE = Map.of(
            "number", Set.of("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"),
            "string", Set.of("minLength", "maxLength", "pattern"),
            "array", Set.of("items", "prefixItems", "contains", "minItems", "maxItems", "uniqueItems"),
            "object", Set.of("properties", "patternProperties", "required", "minProperties", "maxProperties"));
    private static final Map<String, String> NEEDS =
            Map.of("then", "if", "else", "if", "minContains", "contains", "maxContains", "contains");

    private final Dialect dialect;
    private final Set<String> known = new HashSet<>(NOTES);

    private SchemaKeywords(Dialect dialect) {
        this.dialect = dialect;
        known.addAll(dialect.getKeywords().keySet());
    }

    /** Throws {@link InvalidFile} for the first such keyword. */
    public static void check(Yaml root) {
        String named = root.get("$schema").json().asText().replaceFirst("#$", "");
        var keywords = new SchemaKeywords(Stream.concat(OLD_DRAFTS.stream(), Stream.of(Dialects.getDraft201909()))
                .filter(draft -> draft.getId().replaceFirst("#$", "").equals(named))
                .findFirst()
                .orElse(Dialects.getDraft202012()));
        var places = new IdentityHashMap<JsonNode, Yaml>();
        index(root, places);
        Subschemas.visit(root.json(), schema -> keywords.checkOne(places.getOrDefault(schema, root)));
    }

    private static void index(Yaml yaml, IdentityHashMap<JsonNode, Yaml> places) {
        if (yaml.json().isObject()) {
            places.put(yaml.json(), yaml);
            yaml.fields().values().forEach(field -> index(field, places));
        } else if (yaml.json().isArray()) {
            yaml.items().forEach(item -> index(item, places));
        }
    }

    private void checkOne(Yaml schema) {
        schema.fields().forEach((keyword, value) -> {
            if (!keyword.startsWith("x-") && !NOTES.contains(keyword)) {
                requireKnown(keyword, value);
                requireEffect(keyword, value, schema);
            }
        });
        if (schema.get("properties").json().isObject()
                && schema.get("required").json().isArray()) {
            Set<String> names = schema.get("properties").fields().keySet();
            for (Yaml required : schema.get("required").items()) {
                String name = required.json().asText();
                if (!names.contains(name) && Spelling.nearMiss(name, names).isPresent()) {
                    throw required.error(name + " is not among the properties; " + Spelling.hint(name, names));
                }
            }
        }
    }

    private void requireKnown(String keyword, Yaml value) {
        if (known.contains(keyword)) {
            return;
        }
        String advice;
        if (keyword.equals("nullable")) {
            advice = "add \"null\" to type instead";
        } else if (value.json().isNull()) {
            advice = "inside { }, quote text that holds a comma";
        } else {
            advice = Spelling.nearMiss(keyword, known)
                    .map(name -> "did you mean " + name + "?")
                    .orElse("a field goes under properties, and a note of your own starts with x-");
        }
        throw value.error("is no keyword of " + dialect.getId() + ", so it would check nothing; " + advice);
    }

    private void requireEffect(String keyword, Yaml value, Yaml schema) {
        RULES_BY_TYPE.forEach((type, rules) -> {
            if (rules.contains(keyword) && !Shape.admits(schema.json(), type)) {
                throw value.error("would check nothing, since it applies only to the type " + type);
            }
        });
        String needed = NEEDS.get(keyword);
        if (needed != null && !schema.has(needed)) {
            throw value.error("would check nothing without " + needed);
        }
        if (OLD_DRAFTS.contains(dialect)
                && schema.has("$ref")
                && !List.of("$ref", "type").contains(keyword)) {
            throw value.error("would check nothing beside $ref in this draft; put both in allOf");
        }
    }
}
