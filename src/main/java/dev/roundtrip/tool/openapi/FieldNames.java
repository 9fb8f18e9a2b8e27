package dev.roundtrip.tool.openapi;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import java.net.URLDecoder;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The names that have a meaning in an operation's query and form. The keys of an object become names there too, and
 * must not pose as one of these, or they would get past its schema, its guards and its pinned value. Servers merge the
 * query with the form, ignore case, and read brackets and dots as nesting, so names are compared in all those ways.
 */
final class FieldNames {
    private static final Pattern NESTING = Pattern.compile("[\\[\\].]+");
    /** PHP reads each of these as an underscore. */
    private static final Pattern LIKE_UNDERSCORE = Pattern.compile("[ .\\[]");

    private final Set<String> formFields;
    private final List<FieldName> taken;

    private record FieldName(String written, List<String> levels, String flat) {
        static FieldName of(String written) {
            String lower = written.strip().toUpperCase(Locale.ROOT).toLowerCase(Locale.ROOT);
            return new FieldName(
                    written,
                    NESTING.splitAsStream(lower)
                            .filter(level -> !level.isEmpty())
                            .toList(),
                    LIKE_UNDERSCORE.matcher(lower).replaceAll("_"));
        }

        boolean holds(FieldName other) {
            return !levels.isEmpty()
                    && levels.size() <= other.levels.size()
                    && levels.equals(other.levels.subList(0, levels.size()));
        }

        boolean overlaps(FieldName other) {
            return holds(other) || other.holds(this) || flat.equals(other.flat);
        }
    }

    /** @param others the names of query parameters, and of all that the agent file sets */
    FieldNames(Set<String> formFields, Collection<String> others) {
        this.formFields = Set.copyOf(formFields);
        taken = Stream.concat(formFields.stream(), others.stream())
                .distinct()
                .map(FieldName::of)
                .toList();
    }

    /** The parameter's pairs. Throws {@link IllegalArgumentException} if one of them poses as another field. */
    Stream<String> pairs(Parameter parameter, JsonNode value) {
        boolean declared = parameter.in().equals("query") || formFields.contains(parameter.name());
        List<String> pairs = parameter.pairs(value);
        pairs.stream()
                .map(pair -> URLDecoder.decode(pair.substring(0, pair.indexOf('=')), UTF_8))
                .filter(name -> !declared || !name.equals(parameter.name()))
                .distinct()
                .forEach(name -> requireFree(FieldName.of(name), FieldName.of(parameter.name()), declared));
        return pairs.stream();
    }

    /** What is nested in a declared field shares that field's place, but not the place of a field further in. */
    private void requireFree(FieldName name, FieldName field, boolean declared) {
        boolean nested = declared && field.holds(name);
        for (FieldName other : taken) {
            if (other.overlaps(name) && !(nested && other.holds(field))) {
                throw new IllegalArgumentException(
                        "the key " + name.written() + " would be taken for " + other.written() + "; leave it out");
            }
        }
    }
}
