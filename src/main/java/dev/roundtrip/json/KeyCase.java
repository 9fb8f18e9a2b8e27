package dev.roundtrip.json;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Go and ASP.NET bind {@code Tip} to {@code tip}, so a key in another case would slip past schemas and guards. */
public final class KeyCase {
    private KeyCase() {}

    /** What is wrong with a key that is one of these names only when case is ignored. */
    public static Optional<String> mismatch(String key, Collection<String> names) {
        return names.contains(key)
                ? Optional.empty()
                : names.stream()
                        .filter(key::equalsIgnoreCase)
                        .findFirst()
                        .map(name -> "the key " + key + " must be written " + name);
    }

    /** The schema's own violations, or else the first key, at any depth, that differs from a property only in case. */
    public static List<String> violations(JsonNode value, Schema schema) {
        List<String> own = schema.violations(value);
        return own.isEmpty()
                ? search(value, Shape.of(List.of(schema.source()))).stream().toList()
                : own;
    }

    private static Optional<String> search(JsonNode value, Shape shape) {
        if (!value.isContainerNode() || shape.isFree()) {
            return Optional.empty();
        }
        if (value.isArray()) {
            Shape items = shape.items();
            return value.valueStream()
                    .flatMap(item -> search(item, items).stream())
                    .findFirst();
        }
        Set<String> names = shape.names();
        for (var field : value.properties()) {
            Optional<String> found = mismatch(field.getKey(), names);
            if (found.isEmpty() && field.getValue().isContainerNode()) {
                found = search(field.getValue(), shape.field(field.getKey()));
            }
            if (found.isPresent()) {
                return found;
            }
        }
        return Optional.empty();
    }
}
