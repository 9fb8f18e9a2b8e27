package dev.roundtrip.log;

import dev.roundtrip.conversation.Blocks;
import dev.roundtrip.conversation.Repair;
import dev.roundtrip.conversation.Reply;
import dev.roundtrip.log.Entry.*;
import dev.roundtrip.log.Turn.Pending;
import dev.roundtrip.log.Turn.Status;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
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
    private ToolRound round = ToolRound.NONE;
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

    void start(long at) {
        runningSince = at;
    }

    /** The time without an owner does not count against the turn's duration. */
    void on(TurnResumed resumed) {
        takeovers += resumed.takeover() ? 1 : 0;
        runningSince += resumed.at() - lastEntryAt;
    }

    void requestCancel() {
        cancelRequested = true;
    }

    void on(ModelStarted started, int position) {
        phase = new Phase.AwaitingModel(position, started.summary());
    }

    void on(ModelDiscarded discarded) {
        spend = spend.plus(discarded.usage(), discarded.cost());
        modelCalls += discarded.reason().equals(Ending.REFUSAL) ? 1 : 0;
        summaryFailed |= discarded.summary() && !discarded.reason().equals(TAKEOVER);
        phase = READY;
    }

    void on(ContextCompacted compacted) {
        spend = spend.plus(compacted.usage(), compacted.cost());
        summaryFailed = false;
        modelCalls++;
        phase = READY;
    }

    void on(ModelCompleted completed) {
        Reply reply = completed.reply();
        spend = spend.plus(reply.usage(), completed.cost());
        modelCalls++;
        model = reply.model();
        round = ToolRound.of(reply, id(), toolCalls);
        toolCalls += calls().size();
        phase = !calls().isEmpty() ? new Phase.AwaitingTools() : reply.paused() ? READY : new Phase.Answered(reply);
    }

    void on(ContextRepaired repaired) {
        repairs = Stream.concat(repairs.stream(), Stream.of(repaired.repair()))
                .distinct()
                .toList();
    }

    void rejectOutput() {
        outputRejected = true;
        phase = READY;
    }

    void on(ToolStarted started, UnknownCalls unknown) {
        round.update(started.toolUseId(), call -> call.on(started, unknown.idempotencyKey(call)));
    }

    void on(ToolAsked asked, int position) {
        round.update(asked.toolUseId(), call -> call.on(asked, position));
    }

    void on(ToolAnswered answered, UnknownCalls unknown) {
        stopWaiting(answered.at());
        CallState call = round.update(answered.toolUseId(), before -> before.on(answered));
        if (answered.approves()) {
            unknown.approved(call);
        }
    }

    /** If this was the round's last result, gives all of its results joined. Otherwise gives an empty list. */
    List<Blocks.ResultBlock> on(ToolCompleted completed, int position, UnknownCalls unknown) {
        CallState call = round.complete(completed);
        if (completed.unknown() && !completed.client()) {
            unknown.add(new UnknownCall(id(), call.call(), call.idempotencyKey()), position);
        } else if (!completed.isError()) {
            unknown.succeeded(call);
        }
        List<Blocks.ResultBlock> results = round.joined();
        if (!results.isEmpty()) {
            unknownCalls = unknownCalls();
            failedRounds = results.stream().allMatch(Blocks.ResultBlock::isError) ? failedRounds + 1 : 0;
            round = ToolRound.NONE;
            phase = READY;
        }
        return results;
    }

    void startWaiting(long at) {
        waitingSince = at;
    }

    void noteEntryAt(long at) {
        lastEntryAt = at;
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
            lastEntryAt = now;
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

    /** When the current wait began, less the length of earlier waits, so that the wait limit covers them all. */
    public long waitingSince() {
        return waitingSince - waited;
    }
}
