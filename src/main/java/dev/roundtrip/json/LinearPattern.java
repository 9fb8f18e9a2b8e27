package dev.roundtrip.json;

import com.google.re2j.Pattern;
import com.google.re2j.PatternSyntaxException;
import java.util.ArrayDeque;
import java.util.stream.IntStream;

/** The pattern of a schema or guard, matched in linear time. It has no lookaround and no backreferences. */
public final class LinearPattern {
    private static final int MAX_SIZE = 20_000;
    private static final java.util.regex.Pattern TOKEN = java.util.regex.Pattern.compile(
            "(?s)\\\\.|\\[\\^?+]?+(?:\\[:\\^?\\w+:]|\\\\.|[^]])*+]|\\{(?:\\d*,)?(\\d{1,4}),?}|.");
    private static final java.util.regex.Pattern IGNORES_CASE = java.util.regex.Pattern.compile("\\(\\?[msU]*i");
    private static final java.util.regex.Pattern CHARACTER =
            java.util.regex.Pattern.compile("(?s)\\\\x\\{0*(\\p{XDigit}{1,6})}|\\\\?(.)");
    /** RE2/J looks for the other cases of these old Cyrillic letters without end. */
    private static final int FIRST_UNFOLDABLE = 0x1c80;

    private static final int LAST_UNFOLDABLE = 0x1c88;

    private final Pattern pattern;

    /** Throws {@link IllegalArgumentException} if the pattern cannot be matched that way. */
    public LinearPattern(String source) {
        String translated = source.replaceAll("(?<!\\\\)\\\\u(?:(\\p{XDigit}{4})|\\{(\\p{XDigit}+)})", "\\\\x{$1$2}");
        if (source.length() > MAX_SIZE / 10 || source.contains("\\Q") || tooLarge(translated)) {
            throw new IllegalArgumentException("this pattern is too large: " + source);
        }
        if (IGNORES_CASE.matcher(translated).find() && holdsUnfoldable(translated)) {
            throw new IllegalArgumentException(
                    "the pattern " + source + " cannot ignore case, since it covers a letter from U+1C80 to U+1C88");
        }
        try {
            pattern = Pattern.compile(translated);
        } catch (PatternSyntaxException e) {
            throw new IllegalArgumentException("the pattern " + source + " is not RE2 syntax, which has no lookaround,"
                    + " backreferences or counts over 1000: " + e.getDescription());
        }
    }

    public boolean foundIn(String text) {
        return pattern.matcher(text).find();
    }

    /** The most steps that a search can take. */
    public long cost(String text) {
        return (long) pattern.programSize() * (text.length() + 1);
    }

    /** Whether it names one of those letters, by itself or within a range. */
    private static boolean holdsUnfoldable(String source) {
        int[] characters = CHARACTER
                .matcher(source)
                .results()
                .mapToInt(found ->
                        found.group(1) == null ? found.group(2).codePointAt(0) : Integer.parseInt(found.group(1), 16))
                .toArray();
        return IntStream.range(0, characters.length).anyMatch(i -> {
            int from = i >= 2 && characters[i - 1] == '-' ? Math.min(characters[i - 2], characters[i]) : characters[i];
            return from <= LAST_UNFOLDABLE && characters[i] >= FIRST_UNFOLDABLE;
        });
    }

    /** Counted repeats are compiled by copying, so nested ones multiply. */
    private static boolean tooLarge(String source) {
        var groupStarts = new ArrayDeque<Long>();
        long size = 0;
        long last = 0;
        for (var token = TOKEN.matcher(source); size <= MAX_SIZE && token.find(); ) {
            if (token.group(1) != null) {
                long times = Math.max(1, Long.parseLong(token.group(1)));
                size += last * (times - 1);
                last *= times;
            } else if (token.group().equals("(")) {
                groupStarts.push(size++);
            } else if (token.group().equals(")") && !groupStarts.isEmpty()) {
                last = size - groupStarts.pop();
            } else if (!"*+?".contains(token.group())) {
                size++;
                last = 1;
            }
        }
        return size > MAX_SIZE;
    }
}
