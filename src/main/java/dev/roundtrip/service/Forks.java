package dev.roundtrip.service;

import dev.roundtrip.conversation.Usage;
import dev.roundtrip.json.Json;
import dev.roundtrip.log.Entry;
import dev.roundtrip.log.Entry.ContextCompacted;
import dev.roundtrip.log.Entry.ModelCompleted;
import dev.roundtrip.log.Entry.ModelDiscarded;
import dev.roundtrip.log.Entry.SessionCreated;
import dev.roundtrip.log.Entry.TurnAccepted;
import dev.roundtrip.problem.Problem;
import dev.roundtrip.store.Session;
import io.smallrye.mutiny.Uni;
import java.util.HashSet;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** What a fork takes from its source. */
final class Forks {
    /** A fork is one commit, so all of it is in memory at once. */
    private static final int MAX_BYTES = 32 << 20;

    private Forks() {}

    /** The entries of the turns that had ended by the end of {@code afterTurn}, or by now. */
    static Uni<List<Entry>> entriesOf(Session source, @Nullable String afterTurn) {
        if (afterTurn != null && !source.log().status(afterTurn).isFinal()) {
            throw Problem.conflict("turn_unfinished", "`after_turn` must name a turn that has ended.");
        }
        int end = afterTurn == null ? source.log().length() : source.log().stoppedAt(afterTurn) + 1;
        var bytes = new AtomicLong();
        return source.entries(0, end)
                .invoke(entry -> requireForkable(bytes.addAndGet(Json.bytes(entry).length)))
                .collect()
                .asList()
                .map(Forks::ofEndedTurns);
    }

    /** Copies an entry without what belongs only to the source: its age, cost, idempotency keys, traces, container. */
    static Entry copy(Entry entry, long now) {
        return switch (entry.kind()) {
            case SESSION_CREATED -> copy((SessionCreated) entry, now);
            case TURN_ACCEPTED -> copy((TurnAccepted) entry);
            case MODEL_COMPLETED ->
                new ModelCompleted(
                        entry.turn(),
                        entry.at(),
                        ((ModelCompleted) entry).reply().forFork(),
                        null);
            case MODEL_DISCARDED -> copy((ModelDiscarded) entry);
            case CONTEXT_COMPACTED -> copy((ContextCompacted) entry);
            case SESSION_FORKED,
                    MESSAGE_IMPORTED,
                    TURN_STARTED,
                    TURN_RESUMED,
                    CANCEL_REQUESTED,
                    MODEL_STARTED,
                    CONTEXT_REPAIRED,
                    OUTPUT_REJECTED,
                    TOOL_STARTED,
                    TOOL_ASKED,
                    TOOL_ANSWERED,
                    TOOL_COMPLETED,
                    TOOL_REPORTED,
                    TURN_WAITING,
                    TURN_ENDED -> entry;
        };
    }

    private static Entry copy(SessionCreated e, long now) {
        return new SessionCreated(now, e.agent(), e.vars(), e.prompt(), e.retentionMillis());
    }

    private static Entry copy(TurnAccepted e) {
        return new TurnAccepted(e.turn(), e.at(), e.message(), null, e.outputSchema(), e.upgrade(), null);
    }

    private static Entry copy(ModelDiscarded e) {
        return new ModelDiscarded(e.turn(), e.at(), e.summary(), e.reason(), Usage.NONE, null);
    }

    private static Entry copy(ContextCompacted e) {
        return new ContextCompacted(e.turn(), e.at(), e.summary(), e.kept(), Usage.NONE, null);
    }

    private static List<Entry> ofEndedTurns(List<Entry> entries) {
        var ended = new HashSet<>(List.of(""));
        entries.stream().filter(Entry.TurnEnded.class::isInstance).forEach(entry -> ended.add(entry.turn()));
        // Waiting entries are left out: their turns have ended, and they hold the id of the source session.
        return entries.stream()
                .filter(entry -> ended.contains(entry.turn()) && !(entry instanceof Entry.TurnWaiting))
                .toList();
    }

    private static void requireForkable(long bytes) {
        if (bytes > MAX_BYTES) {
            throw Problem.conflict(
                    "session_too_large",
                    "A fork copies at most " + (MAX_BYTES >> 20)
                            + " MB of log. Name an earlier `after_turn`, or import the session's /messages.");
        }
    }
}
