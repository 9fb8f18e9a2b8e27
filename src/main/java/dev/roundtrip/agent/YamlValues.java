package dev.roundtrip.agent;

import dev.roundtrip.json.Yaml;
import java.util.Collection;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Refuses values that would be taken otherwise than their writer is likely to mean them. */
final class YamlValues {
    private static final Pattern VARIABLE = Pattern.compile("\\$\\{[A-Z][A-Z\\d_]*(:[^}]*)?}");

    private YamlValues() {}

    /** For keys where no value may be meant as "no limit", or may be what is left of a badly indented one. */
    static void given(Yaml mapping, Collection<String> keys) {
        for (String key : keys) {
            if (mapping.get(key).json().isNull()) {
                throw mapping.get(key).error("has no value; give it one, or leave the key out");
            }
        }
    }

    /** Text in a place where variables are not expanded. */
    static String literal(Yaml yaml) {
        Matcher variable = VARIABLE.matcher(yaml.text());
        if (variable.find()) {
            throw yaml.error(variable.group() + " is not expanded here; write the value itself");
        }
        return yaml.text();
    }
}
