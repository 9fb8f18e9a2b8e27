package dev.roundtrip.model.script;

import dev.roundtrip.json.Yaml;
import dev.roundtrip.model.script.ScriptedAnswer.ScriptedCall;
import dev.roundtrip.model.script.ScriptedRequest.ReceivedResult;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One reply of a rule.
 *
 * @param onError the final answer, if one of the calls gives an error
 */
record ScriptStep(
        @Nullable ReplyTemplate say,
        List<CallTemplate> calls,
        @Nullable ReplyTemplate onError) {
    /** The result is known to later steps as {@code resultName}. */
    record CallTemplate(String tool, ReplyTemplate input, String resultName) {}

    /** Adds its results to the names that placeholders may use. */
    static ScriptStep read(Yaml step, Set<String> names) {
        step.only("say", "call", "on_error");
        Yaml call = step.get("call");
        List<Yaml> items = call.json().isObject() ? List.of(call) : call.items();
        List<CallTemplate> calls = items.stream().map(item -> call(item, names)).toList();
        ReplyTemplate say = step.has("say") || calls.isEmpty() ? ReplyTemplate.text(step.get("say"), names) : null;
        if (calls.isEmpty() && step.has("on_error")) {
            throw step.get("on_error").error("belongs in the step that has the `call`");
        }
        calls.forEach(made -> names.add(made.resultName()));
        var withError = new LinkedHashSet<>(names);
        withError.add(ReplyTemplate.ERROR);
        return new ScriptStep(say, calls, step.get("on_error").orNull(text -> ReplyTemplate.text(text, withError)));
    }

    private static CallTemplate call(Yaml call, Set<String> names) {
        String tool = call.only("tool", "input", "as").get("tool").text();
        return new CallTemplate(
                tool,
                ReplyTemplate.object(call.get("input"), names),
                ReplyTemplate.RESULT + call.get("as").or(tool, Yaml::text));
    }

    ScriptedAnswer answer(Map<String, String> facts) {
        return new ScriptedAnswer(
                say == null ? "" : say.fillText(facts),
                calls.stream()
                        .map(call -> new ScriptedCall(call.tool(), call.input().fill(facts)))
                        .toList());
    }

    /** Adds this step's results to the facts. Gives the final answer if one of them ends the turn. */
    Optional<ScriptedAnswer> learn(List<ReceivedResult> results, Map<String, String> facts) {
        for (int i = 0; i < Math.min(calls.size(), results.size()); i++) {
            facts.put(calls.get(i).resultName(), results.get(i).text());
        }
        Optional<ReceivedResult> failure =
                results.stream().filter(ReceivedResult::error).findFirst();
        if (onError == null || failure.isEmpty()) {
            return Optional.empty();
        }
        facts.put(ReplyTemplate.ERROR, failure.get().text());
        return Optional.of(ScriptedAnswer.saying(onError.fillText(facts)));
    }
}
