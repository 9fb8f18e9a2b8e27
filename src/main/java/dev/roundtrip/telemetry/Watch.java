package dev.roundtrip.telemetry;

import static java.util.Objects.requireNonNull;

import dev.roundtrip.conversation.ToolCall;
import dev.roundtrip.session.Entry;
import dev.roundtrip.session.SessionState;
import dev.roundtrip.session.TurnState;
import dev.roundtrip.tool.Verdict;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** Hears what this replica does in one session. Entries are told by the replica that committed them, so only once. */
public final class Watch {
    private final Telemetry telemetry;
    private final Spans spans;
    private @Nullable Meters meters;
    private @Nullable AtomicInteger countedIn;

    Watch(Telemetry telemetry, Spans spans) {
        this.telemetry = telemetry;
        this.spans = spans;
    }

    /** The state is the one after the entries, so it no longer holds the turns that they {@code ended}. */
    public void committed(SessionState state, List<Entry> entries, List<TurnState> ended) {
        // A session may be deleted and created anew, with another agent.
        meters = null;
        if (!entries.isEmpty() && entries.get(entries.size() - 1) instanceof Entry.SessionForked) {
            // What a fork copies was counted when it happened.
            return;
        }
        int next = 0;
        for (Entry entry : entries) {
            if (entry instanceof Entry.TurnEnded end) {
                ended(state, ended.get(next++), end);
            } else if (entry instanceof Entry.TurnResumed resumed && resumed.takeover()) {
                meters(state).takeovers.increment();
                TurnLog.takenOver(state, resumed.turn());
            } else if (entry instanceof Entry.ToolCompleted result && result.unknown()) {
                meters(state).unknownOutcomes.increment();
            } else if (entry instanceof Entry.ToolAnswered answer && Boolean.FALSE.equals(answer.approve())) {
                meters(state).deniedByApprover.increment();
            }
        }
    }

    private void ended(SessionState state, TurnState turn, Entry.TurnEnded end) {
        long millis = Math.max(0, end.at() - turn.accepted().at());
        meters(state).turns(end.ending().status()).increment();
        meters(state).turnDuration.record(millis, TimeUnit.MILLISECONDS);
        spans.turn(state, turn, end.ending(), millis);
        TurnLog.ended(state, turn.id(), end.ending());
    }

    /** Counts the session's turn as running, as queued or, once it is not {@code owned}, as neither. */
    public void stands(SessionState state, boolean owned, boolean admitted) {
        if (countedIn != null) {
            countedIn.decrementAndGet();
            countedIn = null;
        }
        if (owned && state.current() != null) {
            countedIn = admitted ? meters(state).running : meters(state).queued;
            countedIn.incrementAndGet();
        }
    }

    public void judged(SessionState state, Verdict verdict) {
        if (verdict instanceof Verdict.Deny) {
            meters(state).deniedByGuard.increment();
        } else if (verdict instanceof Verdict.Invalid) {
            meters(state).invalidCalls.increment();
        }
    }

    public ModelWatch modelCall(SessionState state) {
        return new ModelWatch(meters(state), spans, state, requireNonNull(state.current()));
    }

    public ToolWatch toolCall(SessionState state, ToolCall call) {
        TurnState turn = requireNonNull(state.current());
        return new ToolWatch(meters(state), call.name(), spans.toolCall(state, turn, call), turn);
    }

    /** For a request made on the turn's behalf that has no span of its own. */
    public @Nullable String traceparent(TurnState turn) {
        return spans.traceparent(turn);
    }

    private Meters meters(SessionState state) {
        if (meters == null) {
            meters = telemetry.meters(state.created().agent());
        }
        return meters;
    }
}
