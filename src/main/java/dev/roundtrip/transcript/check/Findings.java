package dev.roundtrip.transcript.check;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Collects a bounded number of violations, and puts the classic mistakes first. */
final class Findings {
    static final int MAX = 100;
    private static final int MAX_QUOTED = 80;

    private final Set<String> waived;
    private final List<Violation> causes = new ArrayList<>();
    private final List<Violation> others = new ArrayList<>();
    private int found;

    Findings(Set<String> waived) {
        this.waived = waived;
    }

    void cause(String rule, String path, String detail) {
        keep(causes, new Violation(rule, path, detail));
    }

    void add(String rule, String path, String detail) {
        keep(others, new Violation(rule, path, detail));
    }

    /** Reports each field of the object that is not among the known ones. */
    void unknownFields(JsonNode object, List<String> known, String path) {
        object.fieldNames().forEachRemaining(name -> {
            if (!known.contains(name)) {
                add(
                        "unknown_field",
                        path,
                        "Remove " + quote(name) + "; the fields are " + String.join(", ", known) + ".");
            }
        });
    }

    List<Violation> list() {
        var all = new ArrayList<>(causes);
        all.addAll(others.subList(0, Math.min(others.size(), MAX - causes.size())));
        if (found > MAX) {
            all.add(new Violation(
                    "more_problems", "messages", "Fix these, then check again for " + (found - MAX) + " more."));
        }
        return List.copyOf(all);
    }

    static String quote(String text) {
        return '"' + clip(text) + '"';
    }

    static String clip(String text) {
        if (text.length() <= MAX_QUOTED) {
            return text;
        }
        return text.substring(0, MAX_QUOTED - (Character.isLowSurrogate(text.charAt(MAX_QUOTED)) ? 1 : 0)) + "...";
    }

    private void keep(List<Violation> list, Violation violation) {
        if (!waived.contains(violation.rule())) {
            found++;
            if (list.size() < MAX) {
                list.add(violation);
            }
        }
    }
}
