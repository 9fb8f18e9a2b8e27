package dev.roundtrip.conversation;

import dev.roundtrip.conversation.Part.PartKind;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Where a context is cut so that a summary can stand for its older part. A cut falls before the running turn or, if
 * that turn is itself the bulk, before its last round, so no call is ever parted from its result.
 *
 * @param kept how many of the newest parts stay as they are
 */
public record Compaction(int kept) {
    private static final int LONGEST_EXCERPTS = 100_000;
    private static final int BYTES_PER_TOKEN = 4;
    private static final String INSTRUCTION = """
            [This conversation is about to be replaced by your summary of it. Write that summary now, as plain text, \
            and call no tool. Keep what you need in order to go on: what the user wants, decisions, facts and \
            identifiers, every action that a tool has taken or may have taken, and what is still to do.]""";

    /**
     * The cut for this context, if a summary would help.
     *
     * @param tooLong the API has refused the context, so even a history that is all summary must shrink
     */
    public static Optional<Compaction> of(Context context, String turn, boolean tooLong) {
        List<Part> parts = context.parts();
        int turnStart = 0;
        while (turnStart < parts.size() && !parts.get(turnStart).turn().equals(turn)) {
            turnStart++;
        }
        int lastRound = parts.size() - 1;
        while (lastRound > turnStart && !startsRound(parts, lastRound)) {
            lastRound--;
        }
        boolean turnIsBulk = 2 * bytes(parts.subList(0, turnStart)) <= context.bytes();
        int cut = turnIsBulk && lastRound > turnStart ? lastRound : turnStart;
        List<Part> older = parts.subList(0, cut);
        // When new content alone is too long, giving up the history would be a loss for nothing.
        boolean helps =
                tooLong ? 10 * bytes(older) > context.bytes() : older.stream().anyMatch(Part::isReply);
        return helps ? Optional.of(new Compaction(parts.size() - cut)) : Optional.empty();
    }

    /** Roughly how much a summary would stand for. Files are left out, since their bytes say nothing of their tokens. */
    public long textTokensFreed(Context context, String turn) {
        List<Part> parts = context.parts();
        List<Part> freed = parts.subList(0, parts.size() - kept).stream()
                .filter(part -> part.kind() != PartKind.NOTE && !part.isMessageOf(turn))
                .filter(part -> !Blocks.hold(part.content(), "\"type\":\"base64\""))
                .toList();
        return bytes(freed) / BYTES_PER_TOKEN;
    }

    /**
     * The messages that ask for the summary.
     *
     * @param refusals how often the API has refused them; they are then retold as text, half as long each further time
     */
    public List<Message> request(Context context, int refusals) {
        List<Part> parts = context.parts();
        List<Part> older = parts.subList(0, parts.size() - kept);
        if (refusals > 0) {
            String text = PlainTextHistory.of(older);
            older = List.of(Part.note("", PlainTextHistory.shortened(text, text.length() >> (refusals - 1))));
        }
        return Context.of(older).withNote("", INSTRUCTION).messages();
    }

    /** The context with the summary in place of its older part. The turn's own message always stays. */
    public Context apply(Context context, String turn, String summary) {
        List<Part> parts = context.parts();
        int cut = parts.size() - kept;
        var compacted = new ArrayList<Part>();
        parts.subList(0, cut).stream().filter(part -> part.isMessageOf(turn)).forEach(compacted::add);
        compacted.add(Part.note("", "[A summary stands here for the earlier conversation.]\n\n" + summary));
        compacted.addAll(parts.subList(cut, parts.size()));
        return Context.of(compacted).withoutThinking();
    }

    /** Shortens the context without the model: excerpts of the older part take the place of a summary. */
    Context shortened(Context context, String turn) {
        List<Part> parts = context.parts();
        String text = PlainTextHistory.of(parts.subList(0, parts.size() - kept));
        return apply(context, turn, PlainTextHistory.shortened(text, Math.min(text.length() / 4, LONGEST_EXCERPTS)));
    }

    private static boolean startsRound(List<Part> parts, int index) {
        Part before = parts.get(index - 1);
        return parts.get(index).isReply()
                && before.kind() == PartKind.RESULTS
                && before.openServerCalls().isEmpty();
    }

    private static long bytes(List<Part> parts) {
        return parts.stream().mapToLong(part -> part.content().size()).sum();
    }
}
