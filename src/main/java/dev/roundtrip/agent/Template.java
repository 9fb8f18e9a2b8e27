package dev.roundtrip.agent;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.TextNode;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/** Text with places for a call's input, vars and credentials. Its variables have been expanded already. */
public final class Template {
    private final List<Segment> parts;
    private final List<String> secrets;

    Template(List<Segment> parts, List<String> secrets) {
        this.parts =
                parts.stream().filter(part -> !part.equals(new Literal(""))).toList();
        this.secrets = List.copyOf(secrets);
    }

    /** The values that a template's placeholders can refer to. */
    public interface TemplateValues {
        JsonNode input();

        JsonNode vars();

        Map<String, String> credentials();
    }

    sealed interface Segment {}

    record Literal(String text) implements Segment {}

    record Slot(String scope, List<String> path, Escape escape) implements Segment {
        String name() {
            return scope + "." + String.join(".", path);
        }

        JsonNode valueIn(TemplateValues values) {
            if (scope.equals("credentials")) {
                String credential = values.credentials().get(String.join(".", path));
                if (credential == null) {
                    throw new IllegalArgumentException(name() + " was not given with this turn");
                }
                return TextNode.valueOf(credential);
            }
            JsonNode value = scope.equals("vars") ? values.vars() : values.input();
            for (String key : path) {
                value = value.path(key);
            }
            return value;
        }
    }

    /** Throws {@link IllegalArgumentException} if a value is missing, or unsafe for its place. */
    public String fill(TemplateValues values) {
        return join(slot -> slot.escape().apply(slot.name(), text(slot.name(), slot.valueIn(values))));
    }

    /** As {@link #fill}, but a template that is one place and nothing else keeps the type of its value. */
    public JsonNode json(TemplateValues values) {
        String text = fill(values);
        return parts.size() == 1 && parts.get(0) instanceof Slot slot ? slot.valueIn(values) : TextNode.valueOf(text);
    }

    /** The text itself, of a template with no places. */
    public String constant() {
        return join(slot -> {
            throw new IllegalArgumentException("{" + slot.name() + "} has no value here");
        });
    }

    /** A string, number or boolean as it is written in a URL or header. */
    public static String text(String name, JsonNode value) {
        if (value.isMissingNode() || value.isNull()) {
            throw new IllegalArgumentException(name + " is required");
        }
        if (value.isContainerNode()) {
            throw new IllegalArgumentException(name + " must be a string, a number or a boolean");
        }
        return value.isNumber() ? value.decimalValue().stripTrailingZeros().toPlainString() : value.asText();
    }

    /** The secrets that came from environment variables, which results must not show. */
    List<String> secrets() {
        return secrets;
    }

    Stream<Slot> slots() {
        return parts.stream().filter(Slot.class::isInstance).map(Slot.class::cast);
    }

    String join(Function<Slot, String> valueOf) {
        var text = new StringBuilder();
        for (Segment part : parts) {
            text.append(part instanceof Slot slot ? valueOf.apply(slot) : ((Literal) part).text());
        }
        return text.toString();
    }
}
