package dev.roundtrip.model.script;

import dev.roundtrip.json.Yaml;
import java.time.Duration;
import java.util.List;
import java.util.Set;

/** Scripted replies; see docs/scripts.md. It keeps no state, so any replica can continue any conversation. */
record ReplyScript(List<ScriptRule> rules, ReplyTemplate otherwise, String summary, Duration pace) {
    private static final Yaml OTHERWISE = Yaml.parse("default", "The script has no reply for this message.");
    /** The summary quotes no message, since a rule would match the quote and act on it again. */
    private static final String SUMMARY = "Earlier messages are left out, since a script cannot summarise them.";

    static ReplyScript read(Yaml file) {
        file.only("rules", "otherwise", "summary", "pace");
        if (!file.has("rules") && !file.has("otherwise")) {
            throw file.error("a script needs `rules` or `otherwise`");
        }
        return new ReplyScript(
                file.get("rules").list(ScriptRule::read),
                ReplyTemplate.text(
                        file.has("otherwise") ? file.get("otherwise") : OTHERWISE, Set.of(ReplyTemplate.MESSAGE)),
                file.get("summary").or(SUMMARY, Yaml::text),
                file.get("pace").or(Duration.ZERO, Yaml::duration));
    }

    ScriptedAnswer answer(ScriptedRequest exchange) {
        if (exchange.wantsSummary()) {
            return ScriptedAnswer.saying(summary);
        }
        return rules.stream()
                .flatMap(rule -> rule.answer(exchange).stream())
                .findFirst()
                .orElseGet(() -> ScriptedAnswer.saying(otherwise.fillText(exchange.facts())));
    }
}
