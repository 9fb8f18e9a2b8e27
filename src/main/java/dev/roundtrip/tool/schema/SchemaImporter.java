package dev.roundtrip.tool.schema;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.roundtrip.json.Json;
import dev.roundtrip.json.Subschemas;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Copies schemas that others wrote into one schema that takes what their authors meant it to take. JSON Schema checks
 * each part of a composition alone, while authors write the parts as one object, so each part is adapted to its
 * {@link Surroundings}. Throws {@link IllegalArgumentException} if a schema cannot be used.
 */
public final class SchemaImporter {
    /** Far more than a schema of the largest size takes. */
    private static final int MAX_STEPS = 1_000_000;

    private static final int MAX_DEFINITIONS = 10_000;

    private final References references;
    private final Dialect dialect;
    private final ObjectNode definitions = Json.object();
    private final Map<Definition, String> names = new HashMap<>();
    private final Deque<Definition> uncopied = new ArrayDeque<>();
    private final IdentityHashMap<JsonNode, Optional<Boolean>> readOnlyMarks = new IdentityHashMap<>();
    private int steps;

    /**
     * What the other parts of a composition say about the same value.
     *
     * @param hidden properties that the input leaves out
     * @param declared properties that other parts declare, so that a closed part must let them through
     * @param enclosing the references that led here
     */
    private record Surroundings(Set<String> hidden, Set<String> declared, Set<String> enclosing) {
        static final Surroundings NONE = new Surroundings(Set.of(), Set.of(), Set.of());
    }

    /** A schema is copied once for each way in which its surroundings change it. */
    private record Definition(String reference, Surroundings around) {}

    public SchemaImporter(References references, Dialect dialect) {
        this.references = references;
        this.dialect = dialect;
    }

    /** Imports a JSON Schema that is a document by itself. */
    public static ImportedSchema whole(JsonNode source) {
        var references = new References(source);
        var importer = new SchemaImporter(references, Dialect.JSON_SCHEMA);
        return importer.finish(importer.copy(references.unwrapped(source), Set.of()));
    }

    /** The properties that the schema declares for its own value, in any part or branch. */
    public Set<String> properties(JsonNode schema) {
        return compose(schema, Set.of()).names();
    }

    /** A copy without these properties. It is usable once it stands in a root that is given to {@link #finish}. */
    public ObjectNode copy(JsonNode schema, Set<String> hidden) {
        JsonNode copy = copy(schema, new Surroundings(hidden, Set.of(), Set.of()));
        return copy instanceof ObjectNode object ? object : Json.object();
    }

    /** Adds to the root everything that the copies refer to. */
    public ImportedSchema finish(ObjectNode root) {
        while (!uncopied.isEmpty()) {
            Definition next = uncopied.remove();
            definitions.set(names.get(next), copy(references.target(next.reference()), next.around()));
        }
        return new ImportedSchema(definitions.isEmpty() ? root : root.set("$defs", definitions));
    }

    private JsonNode copy(JsonNode source, Surroundings around) {
        if (!(source instanceof ObjectNode written)) {
            return source.isBoolean() ? source : Json.object();
        }
        ObjectNode schema = Keywords.modernised(written, dialect);
        Composition composition = compose(schema, around.enclosing());
        Set<String> readOnly = readOnly(composition);
        Set<String> hidden = union(around.hidden(), readOnly);
        Set<String> own = Composition.declaredIn(schema).collect(Collectors.toSet());
        ObjectRules.hide(schema, hidden);

        boolean anyClosed = composition.members().anyMatch(ObjectRules::closed);
        Set<String> inParts = copyParts(
                schema, new Surroundings(hidden, union(around.declared(), own), around.enclosing()), anyClosed);
        Subschemas.replaceEach(schema, (keyword, child) -> switch (keyword) {
            case "allOf", "anyOf", "oneOf", "then", "else" -> child;
            case "dependentSchemas" -> copy(child, new Surroundings(hidden, Set.of(), around.enclosing()));
            default -> copy(child, Surroundings.NONE);
        });
        ObjectRules.admit(schema, without(union(around.declared(), inParts), hidden));
        ObjectRules.forbid(schema, without(readOnly, around.hidden()));
        return Nullability.declared(source) ? Nullability.allowNull(schema) : schema;
    }

    /** Copies the parts that describe the schema's own value. Gives what they declare, if any part is closed. */
    private Set<String> copyParts(ObjectNode schema, Surroundings around, boolean anyClosed) {
        List<ObjectNode> parts = takeParts(schema, around.enclosing());
        List<Set<String>> declared = parts.stream()
                .map(part -> anyClosed ? compose(part, around.enclosing()).declared() : Set.<String>of())
                .toList();
        for (int i = 0; i < parts.size(); i++) {
            var byOthers = new HashSet<>(around.declared());
            for (int other = 0; anyClosed && other < parts.size(); other++) {
                byOthers.addAll(other == i ? Set.of() : declared.get(other));
                spend(1 + declared.get(other).size());
            }
            var beside = new Surroundings(around.hidden(), byOthers, around.enclosing());
            parts.get(i).forEachEntry((keyword, part) -> putPart(schema, keyword, part, beside));
        }
        return declared.stream().flatMap(Set::stream).collect(Collectors.toSet());
    }

    /** Each part comes as a schema of one keyword. Those that lead back to an enclosing schema are met already. */
    private static List<ObjectNode> takeParts(ObjectNode schema, Set<String> enclosing) {
        var parts = new ArrayList<ObjectNode>();
        for (String keyword : List.of("$ref", "anyOf", "oneOf", "then", "else")) {
            JsonNode part = schema.remove(keyword);
            if (part != null && !enclosing.contains(part.asText()) && !Composition.alreadyChosen(part, enclosing)) {
                parts.add(Json.object().set(keyword, part));
            }
        }
        schema.path("allOf")
                .forEach(base ->
                        parts.add(Json.object().set("allOf", Json.array().add(base))));
        schema.remove("allOf");
        return parts;
    }

    private void putPart(ObjectNode schema, String keyword, JsonNode part, Surroundings around) {
        switch (keyword) {
            case "$ref" -> schema.put(keyword, "#/$defs/" + define(part.asText(), around));
            case "allOf" -> schema.withArrayProperty(keyword).add(copy(part.get(0), around));
            // Branches often overlap, so "exactly one" would refuse input that the server takes.
            case "anyOf", "oneOf" -> {
                ObjectNode holder =
                        schema.has("anyOf") ? schema.withArrayProperty("allOf").addObject() : schema;
                ArrayNode branches = holder.putArray("anyOf");
                part.forEach(branch -> branches.add(copy(branch, around)));
            }
            default -> schema.set(keyword, copy(part, around));
        }
    }

    /** Keeps of the surroundings only what changes the schema, so that most uses share one copy. */
    private String define(String reference, Surroundings around) {
        Set<String> enclosing = union(around.enclosing(), Set.of(reference));
        Composition target = compose(references.target(reference), enclosing);
        var hidden = new HashSet<>(without(around.hidden(), readOnly(target)));
        hidden.retainAll(target.names());
        Set<String> declared = target.members()
                .filter(ObjectRules::closed)
                .flatMap(closed -> ObjectRules.lacking(closed, around.declared()).stream())
                .filter(name -> !around.hidden().contains(name))
                .collect(Collectors.toSet());
        var needed = new Surroundings(hidden, declared, union(target.enclosingReached(), Set.of(reference)));
        return names.computeIfAbsent(new Definition(reference, needed), this::reserve);
    }

    private String reserve(Definition definition) {
        if (definitions.size() == MAX_DEFINITIONS) {
            throw ImportedSchema.tooLarge();
        }
        String reference = definition.reference();
        String name = reference.equals("#")
                ? "input"
                : reference.substring(reference.lastIndexOf('/') + 1).replaceAll("[^\\w.-]", "_");
        while (name.isEmpty() || definitions.has(name)) {
            name += "_" + definitions.size();
        }
        definitions.putObject(name);
        uncopied.add(definition);
        return name;
    }

    /** Those that a part which always applies marks so, and those that every branch which has them does. */
    private Set<String> readOnly(Composition composition) {
        if (!dialect.openApi()) {
            return Set.of();
        }
        var certain = new HashMap<String, Boolean>();
        var everywhere = new HashMap<String, Boolean>();
        composition
                .certain()
                .flatMap(member -> member.path("properties").propertyStream())
                .forEach(property -> readOnlyMark(property.getValue())
                        .ifPresent(mark -> certain.merge(property.getKey(), mark, Boolean::logicalAnd)));
        composition
                .members()
                .flatMap(member -> member.path("properties").propertyStream())
                .forEach(property -> everywhere.merge(
                        property.getKey(), readOnlyMark(property.getValue()).orElse(false), Boolean::logicalAnd));
        everywhere.putAll(certain);
        return everywhere.entrySet().stream()
                .filter(Map.Entry::getValue)
                .map(Map.Entry::getKey)
                .collect(Collectors.toSet());
    }

    private Optional<Boolean> readOnlyMark(JsonNode property) {
        spend(1);
        return readOnlyMarks.computeIfAbsent(
                property,
                unknown -> compose(property, Set.of())
                        .certain()
                        .flatMap(member -> member.optional("readOnly").stream())
                        .map(JsonNode::asBoolean)
                        .findFirst());
    }

    private Composition compose(JsonNode schema, Set<String> enclosing) {
        var composition = new Composition(schema, references, enclosing);
        spend(composition.size());
        return composition;
    }

    private void spend(int more) {
        steps += more;
        if (steps > MAX_STEPS) {
            throw ImportedSchema.tooLarge();
        }
    }

    private static Set<String> union(Set<String> some, Set<String> others) {
        return Stream.concat(some.stream(), others.stream()).collect(Collectors.toSet());
    }

    /** Sorted, so that every replica writes the same schema. */
    private static Set<String> without(Set<String> some, Set<String> others) {
        return some.stream().filter(name -> !others.contains(name)).collect(Collectors.toCollection(TreeSet::new));
    }
}
