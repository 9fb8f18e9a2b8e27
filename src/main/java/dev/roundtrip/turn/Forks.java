package dev.roundtrip.turn;

import dev.roundtrip.conversation.Usage;
import dev.roundtrip.json.Json;
import dev.roundtrip.problem.Problem;
import dev.roundtrip.session.Entry;
import dev.roundtrip.session.Entry.ContextCompacted;
import dev.roundtrip.session.Entry.ModelCompleted;
import dev.roundtrip.session.Entry.ModelDiscarded;
import dev.roundtrip.session.Entry.SessionCreated;
import dev.roundtrip.session.Entry.TurnAccepted;
import dev.roundtrip.session.Session;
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

    /** Without what belongs to the source alone: its age, spend, idempotency keys, traces and code container. */
    static Entry copy(Entry entry, long now) {
        if (entry instanceof SessionCreated e) {
            return new SessionCreated(now, e.agent(), e.vars(), e.prompt(), e.retentionMillis());
        } else if (entry instanceof TurnAccepted e) {
            return new TurnAccepted(e.turn(), e.at(), e.message(), null, e.outputSchema(), e.upgrade(), null);
        } else if (entry instanceof ModelCompleted e) {
            return new ModelCompleted(e.turn(), e.at(), e.reply().forFork(), null);
        } else if (entry instanceof ModelDiscarded e) {
            return new ModelDiscarded(e.turn(), e.at(), e.summary(), e.reason(), Usage.NONE, null);
        } else if (entry instanceof ContextCompacted e) {
            return new ContextCompacted(e.turn(), e.at(), e.summary(), e.kept(), Usage.NONE, null);
        }
        return entry;
    }

    private static List<Entry> ofEndedTurns(List<Entry> entries) {
        var ended = new HashSet<>(List.of(""));
        entries.stream().filter(Entry.TurnEnded.class::isInstance).forEach(entry -> ended.add(entry.turn()));
        // A wait is over once its turn has ended, and its entry names the other session.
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
