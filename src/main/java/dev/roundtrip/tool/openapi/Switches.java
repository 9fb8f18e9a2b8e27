package dev.roundtrip.tool.openapi;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.BooleanNode;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/** In YAML 1.2, {@code required: yes} is text. Where only a boolean can stand, its meaning is still plain. */
final class Switches {
    private static final Set<String> KEYS = Set.of(
            "required",
            "explode",
            "readOnly",
            "nullable",
            "x-nullable",
            "uniqueItems",
            "additionalProperties",
            "exclusiveMinimum",
            "exclusiveMaximum");
    private static final Set<String> DATA = Set.of("enum", "const", "default");
    private static final Map<String, Boolean> WORDS =
            Map.of("yes", true, "on", true, "true", true, "no", false, "off", false, "false", false);

    private Switches() {}

    static void makeBoolean(JsonNode part) {
        if (part.isArray()) {
            part.forEach(Switches::makeBoolean);
        }
        for (var field : part.properties()) {
            if (KEYS.contains(field.getKey()) && field.getValue().isTextual()) {
                Boolean meant = WORDS.get(field.getValue().asText().toLowerCase(Locale.ROOT));
                field.setValue(meant == null ? field.getValue() : BooleanNode.valueOf(meant));
            } else if (!DATA.contains(field.getKey())) {
                makeBoolean(field.getValue());
            }
        }
    }
}
