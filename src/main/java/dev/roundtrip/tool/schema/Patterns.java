package dev.roundtrip.tool.schema;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.roundtrip.json.LinearPattern;
import java.util.List;
import java.util.regex.Pattern;

/** Leaves to the server each pattern that cannot be checked here as its author meant it. */
final class Patterns {
    /** RE2 takes these, but reads them differently: /slashes/, [^], an intersection, and ranges of UTF-16 units. */
    private static final Pattern MISREAD =
            Pattern.compile("(?s)^/.+/[gimsu]*$|\\[\\^]|&&|\\\\u(?i:d[89a-f]\\p{XDigit}{2}|ffff)");

    private Patterns() {}

    /** The model still reads a removed {@code pattern} in the description. */
    static void removeUncheckable(ObjectNode schema) {
        if (schema.has("pattern") && !checkable(schema.get("pattern").asText())) {
            String note = " Pattern: " + schema.remove("pattern").asText();
            schema.put("description", (schema.path("description").asText() + note).strip());
        }
        if (!schema.path("patternProperties").propertyStream().allMatch(each -> checkable(each.getKey()))) {
            schema.remove(List.of("patternProperties", "additionalProperties", "unevaluatedProperties"));
        }
        // A condition without its pattern would be met too often.
        if (holdsUncheckable(schema.path("not"))) {
            schema.remove("not");
        }
        if (holdsUncheckable(schema.path("if"))) {
            schema.remove(List.of("if", "then", "else"));
        }
    }

    private static boolean holdsUncheckable(JsonNode condition) {
        return !condition.findValuesAsText("pattern").stream().allMatch(Patterns::checkable);
    }

    private static boolean checkable(String pattern) {
        try {
            var unused = new LinearPattern(pattern);
            return !MISREAD.matcher(pattern).find();
        } catch (IllegalArgumentException e) {
            return false;
        }
    }
}
