package dev.roundtrip.loop;

import dev.roundtrip.conversation.Context;
import dev.roundtrip.conversation.Repair;
import dev.roundtrip.conversation.UserBlocks;
import dev.roundtrip.conversation.UserBlocks.UserBlock;
import dev.roundtrip.model.ModelOutcome.Failed;
import dev.roundtrip.model.ModelOutcome.FailureKind;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Works out which part of the context the API has rejected, from the error's code and paths or, without those, from its
 * wording.
 */
record Blame(Failed rejection) {
    private static final Pattern THINKING = Pattern.compile("(?i)thinking|signature");
    private static final Pattern CITATIONS = Pattern.compile("(?i)citation");
    private static final Pattern MEDIA = Pattern.compile("(?i)image|document|pdf|media|file|download");
    private static final Pattern URLS = Pattern.compile("(?i)download|\\burls?\\b|_urls?_");
    private static final Pattern HISTORY_CODE = Pattern.compile("compaction_|tool_|available_tools_|mcp_|file_");
    private static final Pattern PATH = Pattern.compile("messages[.\\[]\\d[\\w.\\[\\]]{0,200}");
    private static final Pattern INDEX = Pattern.compile("(?<=[.\\[])\\d{1,9}");

    /**
     * The blocks to remove. There are none if the rejection points to no block.
     *
     * @param hopeless it names a block of the turn's own message, so no repair can help
     */
    record Suspects(List<String> paths, boolean hopeless) {}

    Suspects suspects(Context sent, String turn) {
        String code = rejection.details().code();
        Set<String> named = paths().stream().map(Blame::normal).collect(Collectors.toSet());
        boolean exact = !rejection.details().paths().isEmpty();
        Predicate<UserBlock> isNamed = block -> named.contains(block.path()) && (exact || block.isMedia());
        // With many images the limit on their size is lower, so fewer old ones may be all that a new one needs.
        boolean crowded = code.equals("image_dimensions_too_large") || says("many-image");
        boolean urls = !exact && says(URLS);
        // Blocks are not at fault for the context's size, or for their setting of citations.
        boolean blameless = rejection.kind() == FailureKind.TOO_LONG || (!exact && says(CITATIONS));
        if (blameless || (named.isEmpty() && !crowded && !urls)) {
            return new Suspects(List.of(), false);
        }
        List<UserBlock> blocks = UserBlocks.of(sent, turn);
        List<String> others = removable(blocks, isNamed);
        if (crowded && (!exact || others.isEmpty())) {
            return new Suspects(
                    removable(blocks, block -> block.seen() && block.type().equals("image")), false);
        }
        boolean hopeless = !crowded && blocks.stream().filter(isNamed).anyMatch(UserBlock::own);
        return new Suspects(others.isEmpty() && urls ? removable(blocks, UserBlock::byUrl) : others, hopeless);
    }

    /** Whether the repair is worth a try. A wrong guess is never committed. */
    boolean suggests(Repair repair, Context context) {
        return switch (repair) {
            case THINKING -> says(THINKING);
            case EARLIER_CITATIONS -> says(CITATIONS);
            case MEDIA -> rejection.kind() == FailureKind.TOO_LONG || says(MEDIA);
            case UNANSWERED -> true;
            case HISTORY ->
                HISTORY_CODE.matcher(rejection.details().code()).lookingAt() || namesEarlierMessage(context);
            case SHORTENED -> rejection.kind() == FailureKind.TOO_LONG;
            case CITATIONS, CONTAINER -> false;
        };
    }

    /** Whether both rejections say the same, but for the paths and sizes that any repair changes. */
    boolean isLike(Failed other) {
        return rejection.details().code().equals(other.details().code())
                && rejection
                        .detail()
                        .replaceAll("\\d+", "")
                        .equals(other.detail().replaceAll("\\d+", ""));
    }

    private boolean namesEarlierMessage(Context context) {
        int last = context.messages().size() - 1;
        return paths().stream()
                .flatMap(path -> indexes(path).stream().limit(1))
                .anyMatch(message -> Integer.parseInt(message) < last);
    }

    private List<String> paths() {
        List<String> given = rejection.details().paths();
        return given.isEmpty()
                ? PATH.matcher(rejection.detail())
                        .results()
                        .map(MatchResult::group)
                        .toList()
                : given.stream().filter(path -> PATH.matcher(path).lookingAt()).toList();
    }

    /** A path in an error's text also names the types of its blocks, and may go on to a field. */
    private static String normal(String path) {
        return "messages." + String.join(".content.", indexes(path));
    }

    private static List<String> indexes(String path) {
        return INDEX.matcher(path).results().map(MatchResult::group).toList();
    }

    private static List<String> removable(List<UserBlock> blocks, Predicate<UserBlock> suspect) {
        return blocks.stream()
                .filter(block -> !block.own() && suspect.test(block))
                .map(UserBlock::path)
                .toList();
    }

    private boolean says(String words) {
        return rejection.detail().contains(words);
    }

    private boolean says(Pattern words) {
        return words.matcher(rejection.details().code() + " " + rejection.detail())
                .find();
    }
}
