package dev.roundtrip.session;

import static java.util.Objects.requireNonNull;

import dev.roundtrip.conversation.Repair;
import dev.roundtrip.conversation.Reply;
import dev.roundtrip.conversation.ToolCall;
import dev.roundtrip.session.Entry.*;
import dev.roundtrip.session.Turn.Pending;
import dev.roundtrip.session.Turn.Status;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An unfinished turn, folded from its entries. */
public final class TurnState implements Cloneable {
    /** Why a model call is discarded when its replica has gone. */
    public static final String TAKEOVER = "takeover";

    private static final long NOT_YET = -1;
    private static final Phase READY = new Phase.Ready();

    private final TurnAccepted accepted;
    private Phase phase = READY;
    private Round round = Round.NONE;
    private Spend spend = Spend.NONE;
    private @Nullable String model;
    private int modelCalls;
    private int toolCalls;
    private int takeovers;
    private int failedRounds;
    private boolean cancelRequested;
    private boolean outputRejected;
    private boolean summaryFailed;
    private List<Repair> repairs = List.of();
    /** The calls of its closed rounds whose outcome is unknown. */
    private List<Turn.Unknown> unknownCalls = List.of();

    private long runningSince = NOT_YET;
    private long waitingSince = NOT_YET;
    private long waited;
    private long lastEntryAt;

    TurnState(TurnAccepted accepted) {
        this.accepted = accepted;
    }

    void apply(Entry entry, int position, UnknownCalls unknown) {
        if (entry instanceof TurnStarted) {
            runningSince = entry.at();
        } else if (entry instanceof TurnResumed resumed) {
            takeovers += resumed.takeover() ? 1 : 0;
            runningSince += entry.at() - lastEntryAt;
        } else if (entry instanceof CancelRequested) {
            cancelRequested = true;
        } else if (entry instanceof ModelStarted started) {
            phase = new Phase.AwaitingModel(position, started.summary());
        } else if (entry instanceof ModelDiscarded discarded) {
            spend = spend.plus(discarded.usage(), discarded.cost());
            modelCalls += discarded.reason().equals(Ending.REFUSAL) ? 1 : 0;
            summaryFailed |= discarded.summary() && !discarded.reason().equals(TAKEOVER);
            phase = READY;
        } else if (entry instanceof ContextCompacted compacted) {
            spend = spend.plus(compacted.usage(), compacted.cost());
            summaryFailed = false;
            modelCalls++;
            phase = READY;
        } else if (entry instanceof ModelCompleted completed) {
            spend = spend.plus(completed.reply().usage(), completed.cost());
            modelCalls++;
            on(completed.reply());
        } else if (entry instanceof ContextRepaired repaired) {
            repairs = Stream.concat(repairs.stream(), Stream.of(repaired.repair()))
                    .distinct()
                    .toList();
        } else if (entry instanceof OutputRejected) {
            outputRejected = true;
            phase = READY;
        } else if (entry instanceof ToolStarted started) {
            round.update(started.toolUseId(), call -> call.on(started, unknown.idempotencyKey(call)));
        } else if (entry instanceof ToolAsked asked) {
            round.update(asked.toolUseId(), call -> call.on(asked, position));
        } else if (entry instanceof ToolAnswered answered) {
            stopWaiting(entry.at());
            CallState answeredCall = round.update(answered.toolUseId(), call -> call.on(answered));
            if (answered.approves()) {
                unknown.approved(answeredCall);
            }
        } else if (entry instanceof ToolCompleted completed) {
            CallState done = round.update(completed.toolUseId(), call -> call.on(completed));
            if (completed.unknown() && !completed.client()) {
                unknown.add(new UnknownCall(id(), done.call(), done.idempotencyKey()), position);
            } else if (!completed.isError()) {
                unknown.succeeded(done);
            }
        } else if (entry instanceof TurnWaiting) {
            waitingSince = entry.at();
        }
        lastEntryAt = entry.at();
    }

    private void on(Reply reply) {
        model = reply.model();
        Map<String, String> defects = reply.unreadableInputs() == null ? Map.of() : reply.unreadableInputs();
        var calls = new ArrayList<CallState>();
        for (ToolCall call : reply.calls()) {
            toolCalls++;
            calls.add(CallState.requested(call, id() + "-" + toolCalls, defects.get(call.id())));
        }
        round = Round.of(calls);
        phase = !calls.isEmpty() ? new Phase.AwaitingTools() : reply.paused() ? READY : new Phase.Answered(reply);
    }

    /** Once every call has its result, ends the round and returns its calls; until then, none. */
    List<CallState> closeRound() {
        if (!round.isComplete()) {
            return List.of();
        }
        List<CallState> calls = calls();
        unknownCalls = unknownCalls();
        boolean allFailed = true;
        for (CallState call : calls) {
            allFailed &= requireNonNull(call.result()).isError();
        }
        failedRounds = allFailed ? failedRounds + 1 : 0;
        round = Round.NONE;
        phase = READY;
        return calls;
    }

    private List<Turn.Unknown> unknownCalls() {
        var all = new ArrayList<>(unknownCalls);
        for (CallState state : calls()) {
            if (state.isUnknown()) {
                all.add(new Turn.Unknown(
                        state.call().id(), state.call().name(), state.call().input()));
            }
        }
        return all;
    }

    void stopWaiting(long now) {
        if (isWaiting()) {
            waited += now - waitingSince;
            runningSince += now - waitingSince;
            waitingSince = NOT_YET;
        }
    }

    /** Only the round is changed in place, so the copy can share every other value. */
    TurnState copy() {
        try {
            var copy = (TurnState) clone();
            copy.round = round.copy();
            return copy;
        } catch (CloneNotSupportedException e) {
            throw new AssertionError(e);
        }
    }

    Turn view(String session, String agentVersion, Status status, @Nullable Ending ending) {
        var pending = new ArrayList<Pending>();
        for (CallState state : calls()) {
            if (state.asked() != null) {
                pending.add(Pending.of(state.call(), state.asked(), state.awaitsClient()));
            }
        }
        return new Turn(
                id(),
                session,
                status,
                ending == null ? null : ending.stopReason(),
                ending == null ? null : ending.stopDetails(),
                phase instanceof Phase.Answered answered
                        ? answered.reply().content().answer()
                        : "",
                ending == null ? null : ending.output(),
                pending,
                unknownCalls(),
                repairs,
                model,
                agentVersion,
                modelCalls,
                toolCalls,
                spend.usage(),
                spend.cost(),
                ending == null ? null : ending.error(),
                Instant.ofEpochMilli(accepted.at()).toString());
    }

    public String id() {
        return accepted.turn();
    }

    public TurnAccepted accepted() {
        return accepted;
    }

    public Status status() {
        return runningSince == NOT_YET ? Status.QUEUED : isWaiting() ? Status.WAITING : Status.RUNNING;
    }

    public Phase phase() {
        return phase;
    }

    public List<CallState> calls() {
        return round.calls();
    }

    public @Nullable CallState call(String toolUseId) {
        return round.call(toolUseId);
    }

    public Spend spend() {
        return spend;
    }

    public int modelCalls() {
        return modelCalls;
    }

    public int takeovers() {
        return takeovers;
    }

    /** How many rounds in a row have had nothing but errors. */
    public int failedRounds() {
        return failedRounds;
    }

    public boolean cancelRequested() {
        return cancelRequested;
    }

    public boolean outputRejected() {
        return outputRejected;
    }

    public boolean citationsOff() {
        return repairs.contains(Repair.CITATIONS);
    }

    /** Whether the last try at a summary in this turn came to nothing. */
    public boolean summaryFailed() {
        return summaryFailed;
    }

    /** Whether someone's decision on one of its calls is still to be made, or to be carried out. */
    public boolean involvesApprover() {
        return calls().stream().anyMatch(call -> call.awaitsApproval() || (call.approved() && call.result() == null));
    }

    public boolean isWaiting() {
        return waitingSince != NOT_YET;
    }

    /** When the turn started, moved on by the time that it spent waiting or without an owner. */
    public long runningSince() {
        return runningSince;
    }

    /** When the wait began, moved back by the length of earlier waits. */
    public long waitingSince() {
        return waitingSince - waited;
    }
}
