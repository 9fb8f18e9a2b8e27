package dev.roundtrip.telemetry;

import static java.util.Objects.requireNonNull;

import dev.roundtrip.conversation.ToolCall;
import dev.roundtrip.log.Entry;
import dev.roundtrip.log.SessionState;
import dev.roundtrip.log.TurnState;
import dev.roundtrip.tool.Verdict;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * Makes the metrics, spans and log lines of one session. Only the replica that commits an entry counts it, so nothing
 * is counted twice.
 */
public final class SessionTelemetry implements TurnObserver {
    private static final Logger LOG = Logger.getLogger(SessionTelemetry.class);

    private final Telemetry telemetry;
    private final Spans spans;
    private @Nullable Meters meters;
    private @Nullable AtomicInteger countedIn;

    SessionTelemetry(Telemetry telemetry, Spans spans) {
        this.telemetry = telemetry;
        this.spans = spans;
    }

    @Override
    public void committed(SessionState state, List<Entry> entries, List<TurnState> ended) {
        // A session may be deleted and created anew, with another agent.
        meters = null;
        if (!entries.isEmpty() && entries.get(entries.size() - 1) instanceof Entry.SessionForked) {
            // What a fork copies was counted when it happened.
            return;
        }
        Iterator<TurnState> turns = ended.iterator();
        for (Entry entry : entries) {
            counting(entry, state, turns).run();
        }
    }

    private Runnable counting(Entry entry, SessionState state, Iterator<TurnState> ended) {
        return switch (entry.kind()) {
            case TURN_ENDED -> () -> ended(state, ended.next(), (Entry.TurnEnded) entry);
            case TURN_RESUMED ->
                ((Entry.TurnResumed) entry).takeover() ? () -> takenOver(state, entry.turn()) : () -> {};
            case TOOL_COMPLETED ->
                ((Entry.ToolCompleted) entry).unknown() ? meters(state).unknownOutcomes::increment : () -> {};
            case TOOL_ANSWERED ->
                Boolean.FALSE.equals(((Entry.ToolAnswered) entry).approve())
                        ? meters(state).deniedByApprover::increment
                        : () -> {};
            case SESSION_CREATED,
                    SESSION_FORKED,
                    MESSAGE_IMPORTED,
                    TURN_ACCEPTED,
                    TURN_STARTED,
                    CANCEL_REQUESTED,
                    MODEL_STARTED,
                    MODEL_DISCARDED,
                    MODEL_COMPLETED,
                    CONTEXT_COMPACTED,
                    CONTEXT_REPAIRED,
                    OUTPUT_REJECTED,
                    TOOL_STARTED,
                    TOOL_ASKED,
                    TOOL_REPORTED,
                    TURN_WAITING -> () -> {};
        };
    }

    private void takenOver(SessionState state, String turn) {
        meters(state).takeovers.increment();
        TurnLog.takenOver(state, turn);
    }

    private void ended(SessionState state, TurnState turn, Entry.TurnEnded end) {
        long millis = Math.max(0, end.at() - turn.accepted().at());
        meters(state).turns(end.ending().status()).increment();
        meters(state).turnDuration.record(millis, TimeUnit.MILLISECONDS);
        spans.turn(state, turn, end.ending(), millis);
        TurnLog.ended(state, turn.id(), end.ending());
    }

    @Override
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

    @Override
    public void broke(SessionState state, Throwable failure) {
        LOG.errorf(
                failure,
                "Session %s could not go on; its turn will be taken over",
                state.key().name());
    }

    public void judged(SessionState state, Verdict verdict) {
        if (verdict instanceof Verdict.Deny) {
            meters(state).deniedByGuard.increment();
        } else if (verdict instanceof Verdict.Invalid) {
            meters(state).invalidCalls.increment();
        }
    }

    public ModelCallTelemetry modelCall(SessionState state) {
        return new ModelCallTelemetry(meters(state), spans, state, requireNonNull(state.current()));
    }

    public ToolCallTelemetry toolCall(SessionState state, ToolCall call) {
        TurnState turn = requireNonNull(state.current());
        return new ToolCallTelemetry(meters(state), call.name(), spans.toolCall(state, turn, call), turn);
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
