package dev.roundtrip.agent;

import dev.roundtrip.json.Yaml;
import java.util.Collection;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Refuses values in an agent file that would not do what their author probably meant. */
final class YamlValues {
    private static final Pattern VARIABLE = Pattern.compile("\\$\\{[A-Z][A-Z\\d_]*(:[^}]*)?}");

    private YamlValues() {}

    /** Refuses these keys if they have no value, which may be meant as "no limit" or come from bad indentation. */
    static void given(Yaml mapping, Collection<String> keys) {
        for (String key : keys) {
            if (mapping.get(key).json().isNull()) {
                throw mapping.get(key).error("has no value; give it one, or leave the key out");
            }
        }
    }

    /** Reads text in which variables are not expanded, and refuses one that is written there. */
    static String literal(Yaml yaml) {
        Matcher variable = VARIABLE.matcher(yaml.text());
        if (variable.find()) {
            throw yaml.error(variable.group() + " is not expanded here; write the value itself");
        }
        return yaml.text();
    }
}
