package dev.roundtrip.conversation;

import dev.roundtrip.json.RawJson;
import java.util.List;
import java.util.Set;

/**
 * A piece of the context: a message, or one of several that are sent as one user message.
 *
 * @param origin the position in the log of the entry that it came from; -1 for a note that no entry holds
 * @param turn empty for what was imported or summarised
 * @param calls the tool calls that it makes or answers
 * @param openServerCalls the server tool calls that have no result up to and including this part
 */
record Part(
        PartKind kind, int origin, String turn, RawJson content, List<ToolCall> calls, Set<String> openServerCalls) {
    enum PartKind {
        USER,
        ASSISTANT,
        RESULTS,
        /** What Roundtrip itself tells the model. */
        NOTE
    }

    static Part note(String turn, String text) {
        return new Part(PartKind.NOTE, -1, turn, Blocks.text(text), List.of(), Set.of());
    }

    boolean isReply() {
        return kind == PartKind.ASSISTANT;
    }

    /** Whether it is the message that began this turn. */
    boolean isMessageOf(String turnId) {
        return kind == PartKind.USER && turn.equals(turnId);
    }

    Part with(RawJson newContent) {
        return new Part(kind, origin, turn, newContent, calls, openServerCalls);
    }

    Part withoutThinking() {
        return isReply() ? with(Blocks.filter(content, type -> !Blocks.isThinking(type))) : this;
    }
}
