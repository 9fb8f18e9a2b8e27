package dev.roundtrip.stream;

import dev.roundtrip.conversation.Reply;
import dev.roundtrip.log.Entry;
import dev.roundtrip.log.SessionLog;
import org.jspecify.annotations.Nullable;

/** What viewers are told of each entry of the log. */
final class Events {
    private Events() {}

    /** Null for an entry that viewers do not see. */
    static @Nullable Event of(Entry entry, SessionLog log) {
        String turn = entry.turn();
        long at = entry.at();
        return switch (entry.kind()) {
            case TURN_ACCEPTED -> new Event.TurnAccepted(turn, at, ((Entry.TurnAccepted) entry).message());
            case TURN_STARTED -> new Event.TurnStarted(turn, at);
            case MODEL_STARTED -> ((Entry.ModelStarted) entry).summary() ? null : new Event.ModelStarted(turn, at);
            case MODEL_DISCARDED -> of((Entry.ModelDiscarded) entry);
            case MODEL_COMPLETED -> of((Entry.ModelCompleted) entry);
            case CONTEXT_COMPACTED -> of((Entry.ContextCompacted) entry);
            case CONTEXT_REPAIRED -> of((Entry.ContextRepaired) entry);
            case TOOL_STARTED -> of((Entry.ToolStarted) entry);
            case TOOL_ANSWERED -> of((Entry.ToolAnswered) entry);
            case TOOL_COMPLETED -> of((Entry.ToolCompleted) entry);
            case TOOL_REPORTED -> of((Entry.ToolReported) entry);
            case TURN_WAITING -> new Event.TurnStopped(turn, at, ((Entry.TurnWaiting) entry).state());
            case TURN_ENDED -> new Event.TurnStopped(turn, at, log.endedTurn(turn));
            case SESSION_CREATED,
                    SESSION_FORKED,
                    MESSAGE_IMPORTED,
                    TURN_RESUMED,
                    CANCEL_REQUESTED,
                    OUTPUT_REJECTED,
                    TOOL_ASKED -> null;
        };
    }

    private static @Nullable Event of(Entry.ModelDiscarded e) {
        return e.summary() ? null : new Event.ModelDiscarded(e.turn(), e.at(), e.reason());
    }

    private static Event of(Entry.ModelCompleted e) {
        Reply reply = e.reply();
        return new Event.ModelCompleted(e.turn(), e.at(), reply.content().json(), reply.stopReason(), reply.usage());
    }

    private static Event of(Entry.ContextCompacted e) {
        return new Event.ContextCompacted(e.turn(), e.at(), e.summary(), e.usage());
    }

    private static Event of(Entry.ContextRepaired e) {
        return new Event.ContextRepaired(e.turn(), e.at(), e.repair(), e.paths());
    }

    private static Event of(Entry.ToolStarted e) {
        return new Event.ToolStarted(e.turn(), e.at(), e.toolUseId(), e.name(), e.input());
    }

    private static Event of(Entry.ToolAnswered e) {
        return new Event.ToolAnswered(e.turn(), e.at(), e.toolUseId(), e.by(), e.approve(), e.reason());
    }

    private static Event of(Entry.ToolCompleted e) {
        return new Event.ToolCompleted(
                e.turn(), e.at(), e.toolUseId(), e.name(), e.content(), e.isError(), e.outcome(), e.client());
    }

    private static Event of(Entry.ToolReported e) {
        return new Event.ToolReported(e.turn(), e.at(), e.toolUseId(), e.name(), e.by(), e.content(), e.outcome());
    }
}
