package dev.roundtrip.tool.http;

import com.fasterxml.jackson.databind.JsonNode;
import dev.roundtrip.agent.Escape;
import dev.roundtrip.agent.Template;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** The ways in which OpenAPI writes a value into a URL, a header or a form. */
public enum ParameterStyle {
    SIMPLE(","),
    LABEL(","),
    MATRIX(","),
    FORM(","),
    SPACE_DELIMITED("%20"),
    PIPE_DELIMITED("%7C"),
    DEEP_OBJECT(",");

    private final String delimiter;

    ParameterStyle(String delimiter) {
        this.delimiter = delimiter;
    }

    /** Throws {@link IllegalArgumentException} if OpenAPI has none of this name. */
    public static ParameterStyle named(String written) {
        return Stream.of(values())
                .filter(style -> style.name().replace("_", "").equalsIgnoreCase(written))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("the style " + written + " is not one of OpenAPI's"));
    }

    /** Escaped {@code name=value} pairs; none for an absent value. */
    public List<String> pairs(String name, JsonNode value, boolean explode) {
        UnaryOperator<String> escape = text -> Escape.QUERY.apply(name, text);
        if (value.isMissingNode() || value.isNull() || (value.isContainerNode() && value.isEmpty())) {
            return List.of();
        }
        if (this == DEEP_OBJECT && value.isContainerNode()) {
            return nested(name, value);
        }
        if (!explode) {
            return List.of(escape.apply(name) + "=" + String.join(delimiter, items(name, value, false, escape)));
        }
        String prefix = value.isObject() ? "" : escape.apply(name) + "=";
        return items(name, value, true, escape).stream()
                .map(item -> prefix + item)
                .toList();
    }

    /** The escaped text for a path or a header. */
    public String text(String name, JsonNode value, boolean explode, Escape place) {
        List<String> items = items(name, value, explode, text -> place.apply(name, text));
        if (items.isEmpty() && place == Escape.PATH) {
            throw new IllegalArgumentException(name + " cannot be empty");
        }
        return switch (this) {
            case LABEL -> "." + String.join(explode ? "." : delimiter, items);
            case MATRIX -> ";" + String.join(";", pairs(name, value, explode));
            default -> String.join(delimiter, items);
        };
    }

    private List<String> nested(String name, JsonNode value) {
        var pairs = new ArrayList<String>();
        if (value.isArray()) {
            for (int i = 0; i < value.size(); i++) {
                pairs.addAll(pairs(name + "[" + i + "]", value.get(i), true));
            }
        }
        value.forEachEntry((key, field) -> {
            if (key.contains("[") || key.contains("]")) {
                throw new IllegalArgumentException("the keys of " + name + " cannot hold brackets");
            }
            pairs.addAll(pairs(name + "[" + key + "]", field, true));
        });
        return pairs;
    }

    private static List<String> items(String name, JsonNode value, boolean explode, UnaryOperator<String> escape) {
        if (!value.isObject()) {
            Stream<JsonNode> scalars = value.isArray() ? value.valueStream() : Stream.of(value);
            return scalars.map(item -> escape.apply(Template.text(name, item))).toList();
        }
        return value.propertyStream()
                .flatMap(field -> {
                    String key = escape.apply(field.getKey());
                    String text = escape.apply(Template.text(name + "." + field.getKey(), field.getValue()));
                    return explode ? Stream.of(key + "=" + text) : Stream.of(key, text);
                })
                .toList();
    }
}
