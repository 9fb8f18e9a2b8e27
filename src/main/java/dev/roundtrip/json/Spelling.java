package dev.roundtrip.json;

import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Help with a name that is not among the known ones. */
public final class Spelling {
    private static final int LISTED = 30;

    private Spelling() {}

    /** Suggests the nearest name, or else lists them. */
    public static String hint(String word, Collection<String> known) {
        return nearest(word, known, Math.max(2, word.length() / 4))
                .map(name -> "did you mean " + name + "?")
                .orElseGet(() -> known.isEmpty() ? "there are none" : "expected one of " + listed(known));
    }

    /** The name of which the word is most likely a slip, for places where a word that is not known may well be meant. */
    public static Optional<String> nearMiss(String word, Collection<String> known) {
        return nearest(word, known, word.length() < 4 ? 0 : word.length() < 9 ? 1 : 2);
    }

    /** The first few names, in order. */
    public static String listed(Collection<String> known) {
        String more = known.size() > LISTED ? " and " + (known.size() - LISTED) + " more" : "";
        return known.stream().sorted().limit(LISTED).collect(Collectors.joining(", ")) + more;
    }

    private static Optional<String> nearest(String word, Collection<String> known, int maxEdits) {
        return known.stream()
                .sorted()
                .min(Comparator.comparingInt(name -> distance(word, name)))
                .filter(name -> distance(word, name) <= maxEdits);
    }

    /** Adding, dropping or changing a letter is one edit, and so is swapping two neighbours. */
    private static int distance(String first, String second) {
        String a = first.toLowerCase(Locale.ROOT);
        String b = second.toLowerCase(Locale.ROOT);
        int[] above = IntStream.rangeClosed(0, b.length()).toArray();
        int[] twoAbove = above;
        for (int i = 0; i < a.length(); i++) {
            int[] row = new int[above.length];
            row[0] = i + 1;
            for (int j = 0; j < b.length(); j++) {
                int replaced = above[j] + (a.charAt(i) == b.charAt(j) ? 0 : 1);
                row[j + 1] = Math.min(replaced, Math.min(row[j], above[j + 1]) + 1);
                if (i > 0 && j > 0 && a.charAt(i) == b.charAt(j - 1) && a.charAt(i - 1) == b.charAt(j)) {
                    row[j + 1] = Math.min(row[j + 1], twoAbove[j - 1] + 1);
                }
            }
            twoAbove = above;
            above = row;
        }
        return above[b.length()];
    }
}
