package dev.roundtrip.chaos;

import static java.util.stream.Collectors.joining;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;

/** What a run did, and which promises it saw broken. */
final class Tally {
    enum Figure {
        SESSIONS,
        TURNS,
        STREAMS_RESUMED,
        STREAMS_RESUMED_MID_REPLY,
        REPLICAS_KILLED,
        REPLICAS_FROZEN,
        REPLICAS_TERMINATED,
        REDIS_MASTERS_KILLED,
        MODEL_ERRORS,
        MODEL_STREAMS_CUT,
        MODEL_CALLS_TAKEN_OVER,
        REPEATABLE_CALLS_SENT_AGAIN,
        OUTCOMES_UNKNOWN,
        HELD_CALLS_APPROVED,
        STREAMS_STARTED_OVER
    }

    enum Breach {
        LOST_TURNS,
        FAILED_TURNS,
        DOUBLED_TURNS,
        BRICKED_SESSIONS,
        REPEATED_SIDE_EFFECTS,
        CALLS_PAST_A_HOLD,
        WRONG_TOOL_RESULTS,
        STREAMS_WITH_GAPS_OR_DUPLICATES
    }

    private final Map<Enum<?>, Integer> counts = new ConcurrentHashMap<>();
    private final Queue<String> breaches = new ConcurrentLinkedQueue<>();

    void count(Figure figure) {
        counts.merge(figure, 1, Integer::sum);
    }

    /** Runs a check, whose failure counts as this breach. */
    void check(Breach breach, String subject, Runnable check) {
        try {
            check.run();
        } catch (AssertionError failure) {
            counts.merge(breach, 1, Integer::sum);
            String found = nameOf(breach) + ", " + subject + ": " + failure.getMessage();
            breaches.add(
                    found.length() < 2000
                            ? found
                            : found.substring(0, 1000) + " … " + found.substring(found.length() - 1000));
        }
    }

    int get(Enum<?> what) {
        return counts.getOrDefault(what, 0);
    }

    List<String> firstBreaches() {
        return breaches.stream().limit(10).toList();
    }

    @Override
    public String toString() {
        return lines(Figure.values()) + "\n" + lines(Breach.values());
    }

    private String lines(Enum<?>[] all) {
        return Arrays.stream(all)
                .map(what -> "%8d  %s\n".formatted(get(what), nameOf(what)))
                .collect(joining());
    }

    private static String nameOf(Enum<?> what) {
        return what.name().toLowerCase(Locale.ROOT).replace('_', ' ');
    }
}
