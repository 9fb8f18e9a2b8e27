package dev.roundtrip.tool.schema;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.BooleanNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.roundtrip.agent.Names;
import dev.roundtrip.json.Json;
import dev.roundtrip.json.KeyCase;
import dev.roundtrip.json.Schema;
import dev.roundtrip.json.Subschemas;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** An input schema from an MCP server or an OpenAPI document, reshaped so that the Messages API takes it. */
public final class ForeignSchema {
    private static final int MAX_BRANCHES = 200;
    private static final int MAX_KEY_LENGTH = 64;
    private static final List<String> COMBINERS = List.of("allOf", "anyOf");
    /** These name properties by their own keys, so only the exact schema keeps them once a key is changed. */
    private static final List<String> RULES_BY_KEY =
            List.of("if", "then", "else", "not", "dependentRequired", "dependentSchemas", "propertyNames");

    private final Schema exact;
    private final Schema shown;
    private final Map<String, String> ownKeyByShown = new HashMap<>();
    private int branches;

    /** Throws {@link IllegalArgumentException} if it cannot be used. */
    public ForeignSchema(JsonNode source) {
        this(SchemaImporter.whole(requireObject(source)));
    }

    public ForeignSchema(ImportedSchema imported) {
        ObjectNode modern = imported.json().deepCopy().put("type", "object");
        exact = new Schema(modern);
        ObjectNode flat = withLegalKeys(flattened(withoutForbidden(modern)));
        shown = flat.equals(modern) ? exact : new Schema(flat);
    }

    /** What the model and the guards see. */
    public Schema shown() {
        return shown;
    }

    /** The input in the source's own terms. Throws {@link IllegalArgumentException} if the source would refuse it. */
    public JsonNode restore(JsonNode input) {
        if (shown == exact) {
            return input;
        }
        ObjectNode restored = Json.object();
        input.forEachEntry((key, value) -> {
            if (ownKeyByShown.containsValue(key)) {
                throw new IllegalArgumentException(key + " is not a field of this tool");
            }
            restored.set(ownKeyByShown.getOrDefault(key, key), value);
        });
        List<String> violations = KeyCase.violations(restored, exact);
        if (!violations.isEmpty()) {
            throw new IllegalArgumentException(String.join("; ", violations));
        }
        return restored;
    }

    private static JsonNode requireObject(JsonNode source) {
        if (!source.isObject() || !source.path("type").asText("object").matches("(?i)object|")) {
            throw new IllegalArgumentException("its input schema does not describe an object");
        }
        return source;
    }

    /** A property that cannot be set is not offered. Within a condition, it says when the condition is met. */
    private static ObjectNode withoutForbidden(ObjectNode root) {
        ObjectNode copy = root.deepCopy();
        Set<JsonNode> conditions = Collections.newSetFromMap(new IdentityHashMap<>());
        Subschemas.visit(copy, schema -> {
            Subschemas.visit(schema.path("if"), conditions::add);
            Subschemas.visit(schema.path("not"), conditions::add);
            if (!conditions.contains(schema) && schema.get("properties") instanceof ObjectNode properties) {
                properties.removeIf(BooleanNode.FALSE::equals);
            }
        });
        return copy;
    }

    /** The API wants plain properties at the root, so those of every branch are gathered there. */
    private ObjectNode flattened(ObjectNode root) {
        ObjectNode flat = root.deepCopy().remove(COMBINERS).without("$ref");
        if (flat.size() == root.size()) {
            return flat;
        }
        flat.remove(List.of("properties", "required"));
        gather(root, root, true, flat);
        String choices = root.path("anyOf")
                .valueStream()
                .map(branch -> branch.has("$ref")
                        ? Subschemas.resolve(root, branch.get("$ref").asText())
                        : branch)
                .filter(branch -> branch.has("required"))
                .map(branch -> branch.get("required").toString())
                .collect(Collectors.joining(" or "));
        return choices.isEmpty()
                ? flat
                : flat.put("description", (root.path("description").asText() + " Give " + choices + ".").strip());
    }

    private void gather(JsonNode root, JsonNode branch, boolean always, ObjectNode flat) {
        if (++branches > MAX_BRANCHES) {
            throw new IllegalArgumentException("the root of its input schema has too many branches");
        }
        ObjectNode properties = flat.withObjectProperty("properties");
        branch.path("properties").forEachEntry((key, schema) -> {
            JsonNode earlier = properties.get(key);
            boolean fresh = earlier == null || earlier.equals(schema);
            properties.set(
                    key,
                    fresh
                            ? schema
                            : Json.object()
                                    .set("anyOf", Json.array().add(earlier).add(schema)));
        });
        for (JsonNode key : branch.path("required")) {
            if (always && flat.path("required").valueStream().noneMatch(key::equals)) {
                flat.withArrayProperty("required").add(key);
            }
        }
        branch.optional("$ref").ifPresent(ref -> gather(root, Subschemas.resolve(root, ref.asText()), always, flat));
        for (String combiner : COMBINERS) {
            branch.path(combiner).forEach(child -> gather(root, child, always && combiner.equals("allOf"), flat));
        }
    }

    private ObjectNode withLegalKeys(ObjectNode root) {
        JsonNode own = root.path("properties");
        var shownByOwn = new HashMap<String, String>();
        ObjectNode properties = Json.object();
        own.forEachEntry((key, schema) -> {
            String legal = key;
            if (!Names.PROPERTY.allows(key)) {
                legal = ForeignNames.without("[^\\w.-]+", key);
                boolean free = Names.PROPERTY.allows(legal) && !own.has(legal) && !properties.has(legal);
                legal = free ? legal : ForeignNames.suffixed(legal, key, MAX_KEY_LENGTH);
                ownKeyByShown.put(legal, key);
                shownByOwn.put(key, legal);
            }
            properties.set(legal, schema);
        });
        if (!shownByOwn.isEmpty()) {
            JsonNode required = root.path("required");
            root.remove(RULES_BY_KEY).set("properties", properties);
            var renamed = root.putArray("required");
            required.forEach(key -> renamed.add(shownByOwn.getOrDefault(key.asText(), key.asText())));
        }
        return root;
    }
}
