package dev.roundtrip.tool.schema;

import com.fasterxml.jackson.databind.JsonNode;
import dev.roundtrip.json.Subschemas;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Finds what a {@code $ref} leads to within one document. Throws {@link IllegalArgumentException} if nothing. */
public final class References {
    private static final int MAX_HOPS = 20;
    private static final Set<String> SAY_NOTHING = Set.of("$ref", "$schema", "$defs", "definitions", "type");

    private final JsonNode root;
    private final Map<String, JsonNode> targets = new HashMap<>();

    public References(JsonNode root) {
        this.root = root;
    }

    /** The value itself, or what its {@code $ref} leads to. */
    public JsonNode follow(JsonNode value) {
        JsonNode found = value;
        for (int hops = 0; found.path("$ref").isTextual(); hops++) {
            if (hops == MAX_HOPS) {
                throw new IllegalArgumentException(found.get("$ref") + " refers to itself");
            }
            found = target(found.get("$ref").asText());
        }
        return found;
    }

    /** What a schema refers to, if it says nothing else. A model reads that more easily than a reference. */
    public JsonNode unwrapped(JsonNode schema) {
        boolean bare = schema.propertyStream().map(Map.Entry::getKey).allMatch(SAY_NOTHING::contains);
        return bare && schema.path("$ref").isTextual()
                ? target(schema.get("$ref").asText())
                : schema;
    }

    JsonNode target(String reference) {
        return targets.computeIfAbsent(reference, this::find);
    }

    private JsonNode find(String reference) {
        JsonNode pointedAt = Subschemas.resolve(root, reference);
        List<JsonNode> found = pointedAt.isMissingNode()
                ? candidates(reference).distinct().limit(2).toList()
                : List.of(pointedAt);
        if (found.size() == 1) {
            return found.get(0);
        }
        throw new IllegalArgumentException(
                !found.isEmpty()
                        ? "the reference " + reference + " leads to several schemas"
                        : reference.startsWith("#")
                                ? "the reference " + reference + " leads nowhere"
                                : "it refers to another document (" + reference + "); bundle them into one");
    }

    /** A schema that was pasted into another keeps pointers from its own root, or goes by its id or anchor. */
    private Stream<JsonNode> candidates(String reference) {
        if (reference.startsWith("#/")) {
            return Stream.of("$defs", "definitions")
                    .flatMap(this::holdersOf)
                    .map(pasted -> Subschemas.resolve(pasted, reference))
                    .filter(schema -> !schema.isMissingNode());
        }
        String keyword = reference.startsWith("#") ? "$anchor" : "$id";
        String name = reference.replaceFirst("^#", "");
        return holdersOf(keyword)
                .filter(schema -> name.equals(schema.get(keyword).textValue()));
    }

    private Stream<JsonNode> holdersOf(String keyword) {
        return root.findParents(keyword).stream();
    }
}
