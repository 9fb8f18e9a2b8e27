package dev.roundtrip.tool.schema;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A schema, and all that describe the same value through {@code $ref}, {@code allOf} and the choices in them. */
final class Composition {
    static final List<String> CHOICES = List.of("anyOf", "oneOf");

    private final References references;
    private final Set<String> enclosing;
    private final Set<String> reached = new HashSet<>();
    private final Deque<JsonNode> branches = new ArrayDeque<>();
    private final List<JsonNode> members = new ArrayList<>();
    private final int certain;

    /** @param enclosing references that already describe the value, and so are not followed again */
    Composition(JsonNode schema, References references, Set<String> enclosing) {
        this.references = references;
        this.enclosing = enclosing;
        addWithBases(schema);
        certain = members.size();
        while (!branches.isEmpty()) {
            addWithBases(branches.remove());
        }
    }

    int size() {
        return members.size();
    }

    /** The members that every value must fit, the nearest first. */
    Stream<JsonNode> certain() {
        return members.stream().limit(certain);
    }

    Stream<JsonNode> members() {
        return members.stream();
    }

    /** The enclosing references that a member leads back to. */
    Set<String> enclosingReached() {
        return enclosing.stream().filter(reached::contains).collect(Collectors.toSet());
    }

    /** Every property that a member declares or requires. */
    Set<String> names() {
        return members().flatMap(Composition::namesIn).collect(Collectors.toCollection(LinkedHashSet::new));
    }

    Set<String> declared() {
        return members().flatMap(Composition::declaredIn).collect(Collectors.toSet());
    }

    static Stream<String> namesIn(JsonNode schema) {
        return Stream.concat(
                declaredIn(schema), schema.path("required").valueStream().map(JsonNode::asText));
    }

    static Stream<String> declaredIn(JsonNode schema) {
        return schema.path("properties")
                .propertyStream()
                .filter(property -> property.getValue().asBoolean(true))
                .map(Map.Entry::getKey);
    }

    /** Whether one branch is a schema that encloses the choice, as when a child's parent lists that child. */
    static boolean alreadyChosen(JsonNode choice, Set<String> enclosing) {
        return choice.isArray()
                && choice.valueStream()
                        .anyMatch(
                                branch -> enclosing.contains(branch.path("$ref").asText()));
    }

    private void addWithBases(JsonNode schema) {
        int next = members.size();
        for (members.add(schema); next < members.size(); next++) {
            JsonNode member = members.get(next);
            String reference = member.path("$ref").textValue();
            if (reference != null && reached.add(reference) && !enclosing.contains(reference)) {
                members.add(references.target(reference));
            }
            member.path("allOf").forEach(members::add);
            CHOICES.forEach(keyword -> addChoice(member.path(keyword)));
            Stream.of("then", "else")
                    .flatMap(keyword -> member.optional(keyword).stream())
                    .forEach(branches::add);
        }
    }

    private void addChoice(JsonNode choice) {
        boolean chosen = alreadyChosen(choice, enclosing);
        choice.valueStream()
                .filter(branch ->
                        !chosen || enclosing.contains(branch.path("$ref").asText()))
                .forEach(branches::add);
    }
}
