package dev.roundtrip.model.script;

import dev.roundtrip.json.Yaml;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import org.jspecify.annotations.Nullable;

/** The messages that a rule answers, and its steps: one for each model call of the turn. */
record ScriptRule(
        List<Pattern> contains,
        Pattern matches,
        List<String> captures,
        @Nullable String offeredTool,
        List<ScriptStep> steps) {
    private static final int FLAGS = Pattern.CASE_INSENSITIVE | Pattern.UNICODE_CHARACTER_CLASS | Pattern.DOTALL;
    private static final Pattern NAMED_GROUP = Pattern.compile("(?<!\\\\)\\(\\?<([a-zA-Z][a-zA-Z0-9]*)>");
    private static final Pattern ANYTHING = Pattern.compile("");

    static ScriptRule read(Yaml rule) {
        rule.only("contains", "matches", "if_tool", "steps");
        Yaml contains = rule.get("contains");
        List<Yaml> phrases = contains.present() && !contains.json().isArray() ? List.of(contains) : contains.items();
        Pattern matches = rule.get("matches").or(ANYTHING, ScriptRule::pattern);
        List<String> captures = NAMED_GROUP
                .matcher(matches.pattern())
                .results()
                .map(group -> group.group(1))
                .toList();
        var names = new LinkedHashSet<>(List.of(ReplyTemplate.MESSAGE));
        captures.forEach(capture -> names.add(ReplyTemplate.MATCH + capture));
        return new ScriptRule(
                phrases.stream()
                        .map(phrase -> Pattern.compile(Pattern.quote(phrase.text()), FLAGS))
                        .toList(),
                matches,
                captures,
                rule.get("if_tool").orNull(Yaml::text),
                steps(rule.get("steps"), names));
    }

    private static Pattern pattern(Yaml regex) {
        try {
            return Pattern.compile(regex.text(), FLAGS);
        } catch (PatternSyntaxException e) {
            throw regex.error("is not a regular expression: " + e.getDescription());
        }
    }

    private static List<ScriptStep> steps(Yaml list, Set<String> names) {
        if (list.items().isEmpty()) {
            throw list.error("needs at least one step");
        }
        var steps = new ArrayList<ScriptStep>();
        for (Yaml item : list.items()) {
            ScriptStep step = ScriptStep.read(item, names);
            boolean last = steps.size() == list.items().size() - 1;
            if (last != step.calls().isEmpty()) {
                throw item.error(
                        last
                                ? "the last step is the final answer, so it cannot `call`; add a step that says one"
                                : "a step with no `call` ends the turn, so it must be the last");
            }
            steps.add(step);
        }
        return steps;
    }

    /** Empty if the rule is not for this message. */
    Optional<ScriptedAnswer> answer(ScriptedRequest exchange) {
        Matcher match = matches.matcher(exchange.message());
        boolean applies = (offeredTool == null || exchange.offers(offeredTool))
                && contains.stream()
                        .allMatch(phrase -> phrase.matcher(exchange.message()).find())
                && match.find();
        if (!applies) {
            return Optional.empty();
        }
        Map<String, String> facts = exchange.facts();
        for (String capture : captures) {
            facts.put(ReplyTemplate.MATCH + capture, Objects.toString(match.group(capture), ""));
        }
        int done = Math.min(exchange.rounds().size(), steps.size() - 1);
        for (int i = 0; i < done; i++) {
            Optional<ScriptedAnswer> excuse =
                    steps.get(i).learn(exchange.rounds().get(i), facts);
            if (excuse.isPresent()) {
                return excuse;
            }
        }
        return Optional.of(steps.get(done).answer(facts));
    }
}
