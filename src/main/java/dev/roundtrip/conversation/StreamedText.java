package dev.roundtrip.conversation;

import java.util.ArrayList;
import java.util.List;

/** The text and thinking of one reply as one run of characters, so that an offset names a place in it. */
public final class StreamedText {
    private record Run(boolean thinking, int start) {}

    private final StringBuilder characters = new StringBuilder();
    private final List<Run> runs = new ArrayList<>(2);

    public void append(boolean thinking, String text) {
        if (!text.isEmpty() && (runs.isEmpty() || runs.get(runs.size() - 1).thinking() != thinking)) {
            runs.add(new Run(thinking, characters.length()));
        }
        characters.append(text);
    }

    public int length() {
        return characters.length();
    }

    /** All that follows the offset, in as few pieces as possible. */
    public List<Delta> from(int offset) {
        var deltas = new ArrayList<Delta>(1);
        for (int i = 0; i < runs.size(); i++) {
            int start = Math.max(offset, runs.get(i).start());
            int end = i + 1 < runs.size() ? runs.get(i + 1).start() : characters.length();
            if (start < end) {
                deltas.add(new Delta(runs.get(i).thinking(), characters.substring(start, end)));
            }
        }
        return deltas;
    }
}
