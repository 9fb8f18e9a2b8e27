package dev.roundtrip.transcript.check;

import static dev.roundtrip.transcript.check.Findings.quote;

import java.util.Collection;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Finds which of an assistant message's unanswered calls each result with a wrong id was meant for. */
final class NearMisses {
    /** Keeps the work linear however many calls one message has. */
    private static final int MAX_CANDIDATES = 32;

    private final Map<String, Block> unanswered = new LinkedHashMap<>();

    NearMisses(List<Block> calls) {
        calls.forEach(call -> unanswered.put(call.callId(), call));
    }

    /** The call for each result that gets one. Close matches choose first, so that a wild id cannot take their call. */
    IdentityHashMap<Block, Block> match(List<Block> results) {
        var meant = new IdentityHashMap<Block, Block>();
        for (double least : new double[] {1, 0.8, 0}) {
            for (Block result : results) {
                if (!meant.containsKey(result)) {
                    unanswered.values().stream()
                            .limit(MAX_CANDIDATES)
                            .filter(call -> likeness(result, call) >= least)
                            .max(Comparator.comparingDouble(call -> likeness(result, call)))
                            .ifPresent(call -> meant.put(result, unanswered.remove(call.callId())));
                }
            }
        }
        return meant;
    }

    Collection<Block> remaining() {
        return unanswered.values();
    }

    static String explain(Block result, Block call) {
        String given = result.callId();
        String wrong;
        if (given.isEmpty()) {
            wrong = "The tool_use_id is missing";
        } else if (given.equalsIgnoreCase(call.callId())) {
            wrong = quote(given) + " differs from the call's id in letter case";
        } else if (given.strip().equals(call.callId())) {
            wrong = quote(given) + " has white space around it";
        } else if (given.equals(call.text("name"))) {
            wrong = quote(given) + " is the tool's name, not the call's id";
        } else {
            wrong = quote(given) + " is not the id of an unanswered call in the message before";
        }
        return wrong + ". Copy the id of " + call.path() + " exactly: " + quote(call.callId()) + ".";
    }

    /** The share of the call's id that the result's id has too, at its start and end, letter case aside. */
    private static double likeness(Block result, Block call) {
        String given = result.callId();
        String id = call.callId();
        if (given.equals(call.text("name"))) {
            return 1;
        }
        int shorter = Math.min(given.length(), id.length());
        int start = 0;
        while (start < shorter && given.regionMatches(true, start, id, start, 1)) {
            start++;
        }
        int end = 1;
        while (start + end <= shorter && given.regionMatches(true, given.length() - end, id, id.length() - end, 1)) {
            end++;
        }
        return (start + end - 1.0) / Math.max(given.length(), id.length());
    }
}
