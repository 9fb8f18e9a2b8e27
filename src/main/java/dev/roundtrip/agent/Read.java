package dev.roundtrip.agent;

import com.fasterxml.jackson.databind.JsonNode;
import dev.roundtrip.json.Json;
import dev.roundtrip.json.Shape;
import dev.roundtrip.json.Spelling;
import dev.roundtrip.json.Yaml;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A place that a guard or template reads, such as {@code input.items[].sku}, and the constant it is compared with. */
public record Read(
        String variable, List<PathStep> steps, @Nullable Comparison comparison) {
    /** One step of a path, from a value to a field or item of it. */
    public record PathStep(StepKind kind, String name) {
        /** What a macro or {@code in} goes through: the items of a list, or the keys of an object. */
        static final PathStep EACH = new PathStep(StepKind.EACH, "");
        /** An item, or a field whose name is computed. */
        static final PathStep INDEX = new PathStep(StepKind.INDEX, "");

        static PathStep field(String name) {
            return new PathStep(StepKind.FIELD, name);
        }
    }

    public enum StepKind {
        FIELD,
        EACH,
        INDEX
    }

    /** A test for equality, or else one of order such as {@code <}. */
    public record Comparison(JsonNode constant, boolean equality) {}

    Read then(PathStep step) {
        return new Read(variable, Stream.concat(steps.stream(), Stream.of(step)).toList(), null);
    }

    Read compared(Comparison with) {
        return new Read(variable, steps, with);
    }

    /** The field names on the path, from the outermost to the innermost. */
    public Stream<String> fieldNames() {
        return Stream.concat(
                steps.stream().filter(step -> step.kind() == StepKind.FIELD).map(PathStep::name),
                Stream.ofNullable(soughtKey()));
    }

    /** Throws an error at the given place in the file if the variable's schema does not allow what is read. */
    public void check(Shape ofVariable, Yaml at) {
        Shape shape = ofVariable;
        String soughtKey = soughtKey();
        for (int i = 0; i < steps.size(); i++) {
            PathStep step = steps.get(i);
            if (soughtKey != null && i == steps.size() - 1 && holdsKeys(shape, soughtKey)) {
                requireField(shape, path(i), soughtKey, at);
                return;
            }
            shape = switch (step.kind()) {
                case FIELD -> requireField(shape, path(i), step.name(), at);
                case EACH -> shape.items();
                case INDEX -> shape.members();
            };
        }
        if (comparison != null) {
            requirePossible(shape, comparison, at);
        }
    }

    /** In {@code 'tip' in input}, the text is the name of a field unless the other side is a list. */
    private @Nullable String soughtKey() {
        boolean searched = !steps.isEmpty() && steps.get(steps.size() - 1).equals(PathStep.EACH);
        return searched && comparison != null && comparison.equality()
                ? comparison.constant().textValue()
                : null;
    }

    /** A schema without a type counts as an object's schema if it has rules for fields and none for items. */
    private static boolean holdsKeys(Shape shape, String sought) {
        boolean rulesForFields = !shape.names().isEmpty() || !shape.isOpenTo(sought);
        return !shape.allowsKindOf(Json.array())
                || (rulesForFields && shape.items().isFree());
    }

    /** A map accepts any field name, except one that looks like a misspelling of a declared name. */
    private Shape requireField(Shape shape, String owner, String name, Yaml at) {
        if (!shape.allowsKindOf(Json.object())) {
            throw at.error(owner + " is not an object, so it has no field " + name);
        }
        Set<String> names = shape.names();
        if (!names.contains(name)
                && (!shape.isOpenTo(name) || Spelling.nearMiss(name, names).isPresent())) {
            String where = variable.equals("vars") ? "the agent's vars" : "the tool's input schema";
            throw at.error(owner + "." + name + " is not declared in " + where + "; " + Spelling.hint(name, names));
        }
        return shape.field(name);
    }

    private void requirePossible(Shape shape, Comparison with, Yaml at) {
        JsonNode constant = with.constant();
        if (!shape.allowsKindOf(constant)) {
            throw at.error(path(steps.size()) + " is never a " + Shape.typeOf(constant)
                    + ", so it cannot be compared with " + constant);
        }
        if (with.equality() && !shape.allows(constant)) {
            List<String> possible = shape.listedValues().stream()
                    .filter(shape::allows)
                    .map(JsonNode::asText)
                    .distinct()
                    .toList();
            throw at.error(path(steps.size()) + " is never " + constant + " here; "
                    + (constant.isTextual()
                            ? Spelling.hint(constant.asText(), possible)
                            : "expected one of " + Spelling.listed(possible)));
        }
    }

    private String path(int length) {
        return steps.stream()
                .limit(length)
                .map(step -> step.kind() == StepKind.FIELD ? "." + step.name() : "[]")
                .collect(Collectors.joining("", variable, ""));
    }
}
