package dev.roundtrip.log;

import static java.util.Objects.requireNonNull;

import dev.roundtrip.conversation.Blocks;
import dev.roundtrip.conversation.CallIds;
import dev.roundtrip.conversation.Citations;
import dev.roundtrip.conversation.Compaction;
import dev.roundtrip.conversation.Context;
import dev.roundtrip.conversation.Edit;
import dev.roundtrip.conversation.Message;
import dev.roundtrip.conversation.Prompt;
import dev.roundtrip.conversation.Repair;
import dev.roundtrip.conversation.Reply;
import dev.roundtrip.log.Entry.*;
import dev.roundtrip.log.Turn.Status;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A session, folded from its log: all that the next decision depends on. It knows no clock and does no I/O. */
public final class SessionState {
    private final SessionKey key;
    private final List<TurnState> unfinished = new ArrayList<>(1);
    private @Nullable SessionCreated created;
    private @Nullable Prompt prompt;
    private @Nullable String container;
    private @Nullable String forkedFrom;
    private UnknownCalls unknownCalls = new UnknownCalls();
    private Context context = Context.EMPTY;
    private CallIds callIds = CallIds.NONE;
    private long contextTokens;
    private long tokensAfterSummary;
    private Spend spend = Spend.NONE;
    private int turns;
    private int length;
    private long updatedAt;

    public SessionState(SessionKey key) {
        this.key = key;
    }

    /** A copy that a decision can append to without changing this one. */
    public SessionState copy() {
        var copy = new SessionState(key);
        unfinished.forEach(turn -> copy.unfinished.add(turn.copy()));
        copy.created = created;
        copy.prompt = prompt;
        copy.container = container;
        copy.forkedFrom = forkedFrom;
        copy.unknownCalls = unknownCalls.copy();
        copy.context = context;
        copy.callIds = callIds;
        copy.contextTokens = contextTokens;
        copy.tokensAfterSummary = tokensAfterSummary;
        copy.spend = spend;
        copy.turns = turns;
        copy.length = length;
        copy.updatedAt = updatedAt;
        return copy;
    }

    public void apply(Entry entry) {
        Runnable change = switch (entry.kind()) {
            case SESSION_CREATED -> () -> on((SessionCreated) entry);
            case SESSION_FORKED -> () -> on((SessionForked) entry);
            case MESSAGE_IMPORTED -> () -> on((MessageImported) entry);
            case TURN_ACCEPTED -> () -> on((TurnAccepted) entry);
            case TURN_STARTED -> () -> start(turnOf(entry), entry.at());
            case TURN_RESUMED -> () -> turnOf(entry).on((Entry.TurnResumed) entry);
            case CANCEL_REQUESTED -> () -> turnOf(entry).requestCancel();
            case MODEL_STARTED -> () -> turnOf(entry).on((Entry.ModelStarted) entry, length);
            case MODEL_DISCARDED -> () -> turnOf(entry).on((Entry.ModelDiscarded) entry);
            case MODEL_COMPLETED -> () -> on((ModelCompleted) entry);
            case CONTEXT_COMPACTED -> () -> on((ContextCompacted) entry);
            case CONTEXT_REPAIRED -> () -> on((ContextRepaired) entry);
            case OUTPUT_REJECTED -> () -> on((OutputRejected) entry);
            case TOOL_STARTED -> () -> turnOf(entry).on((Entry.ToolStarted) entry, unknownCalls);
            case TOOL_ASKED -> () -> turnOf(entry).on((Entry.ToolAsked) entry, length);
            case TOOL_ANSWERED -> () -> turnOf(entry).on((Entry.ToolAnswered) entry, unknownCalls);
            case TOOL_COMPLETED -> () -> on((ToolCompleted) entry);
            case TOOL_REPORTED -> () -> on((ToolReported) entry);
            case TURN_WAITING -> () -> turnOf(entry).startWaiting(entry.at());
            case TURN_ENDED -> () -> end(turnOf(entry), ((TurnEnded) entry).ending());
        };
        change.run();
        TurnState turn = turn(entry.turn());
        // A report can come while the turn has no owner, and is no sign of its progress.
        if (turn != null && entry.kind() != Entry.Kind.TOOL_REPORTED) {
            turn.noteEntryAt(entry.at());
        }
        length++;
        updatedAt = Math.max(updatedAt, entry.at());
    }

    private TurnState turnOf(Entry entry) {
        return requireNonNull(turn(entry.turn()), "an entry for a turn that is not under way");
    }

    private void on(SessionCreated session) {
        created = session;
        prompt = session.prompt();
    }

    private void on(SessionForked fork) {
        forkedFrom = fork.source();
        fork.holding().forEach(call -> unknownCalls.inherit(call, length));
    }

    private void on(MessageImported imported) {
        context = context.withImported(length, imported.message());
        callIds = callIds.with(context.lastCalls());
    }

    private void on(TurnAccepted accepted) {
        unfinished.add(new TurnState(accepted));
        turns++;
    }

    private void on(ModelCompleted completed) {
        turnOf(completed).on(completed);
        Reply reply = completed.reply();
        context = context.withReply(length, completed.turn(), reply);
        callIds = callIds.with(context.lastCalls());
        contextTokens = reply.contextTokens();
        tokensAfterSummary = Math.min(tokensAfterSummary, contextTokens);
        container = reply.container() == null ? container : reply.container();
    }

    private void on(ContextCompacted compacted) {
        turnOf(compacted).on(compacted);
        context = new Compaction(compacted.kept()).apply(context, compacted.turn(), compacted.summary());
        contextTokens = 0;
        tokensAfterSummary = Long.MAX_VALUE;
    }

    private void on(ContextRepaired repaired) {
        turnOf(repaired).on(repaired);
        context = new Edit(repaired.repair(), repaired.paths()).apply(context, repaired.turn());
        container = repaired.repair() == Repair.CONTAINER ? null : container;
    }

    private void on(OutputRejected rejected) {
        turnOf(rejected).rejectOutput();
        context = context.withFeedback(length, rejected.turn(), rejected.feedback());
    }

    /** The last result of a round puts all of them into the context, as one {@code tool_result} message. */
    private void on(ToolCompleted completed) {
        List<Blocks.ResultBlock> joined = turnOf(completed).on(completed, length, unknownCalls);
        if (!joined.isEmpty()) {
            context = context.withResults(length, completed.turn(), joined);
            tellReports();
        }
    }

    private void on(ToolReported report) {
        unknownCalls.report(report);
        // The turn may be waiting for an approval that the report has made pointless.
        unfinished.forEach(turn -> turn.stopWaiting(report.at()));
    }

    private void start(TurnState started, long at) {
        started.start(at);
        TurnAccepted turn = started.accepted();
        if (turn.upgrade() != null && !turn.upgrade().version().equals(prompt().version())) {
            prompt = turn.upgrade();
            context = context.withoutThinking();
        }
        tellReports();
        context = context.withUserMessage(length, turn.turn(), turn.message());
    }

    /**
     * Adds approvers' reports to the context. This happens only where a user message is being added anyway, since
     * earlier messages must not change.
     */
    private void tellReports() {
        if (context.takesText()) {
            for (ToolReported report : unknownCalls.takeUntold()) {
                context = context.withReport(report.finding(), report.content());
            }
        }
    }

    private void end(TurnState turn, Ending ending) {
        unfinished.remove(turn);
        spend = spend.plus(turn.spend().usage(), turn.spend().cost());
        if (turn.status() == Status.QUEUED) {
            return;
        }
        if (Ending.REFUSAL.equals(ending.stopReason())) {
            context = context.withoutTurn(turn.id());
        } else if (ending.rejected()) {
            context = context.withoutUnanswered(turn.id());
        }
        context = context.withoutOpenServerCalls(turn.id());
        if (turn.citationsOff()) {
            // The turn's thinking is bound to requests without citations, and the next turn has them again.
            context = context.withoutThinking();
        }
    }

    public Turn view(TurnState turn, Status status) {
        return turn.view(key.id(), prompt().version(), status, null).withoutReported(this::isReported);
    }

    Turn view(TurnState turn, Ending ending) {
        return turn.view(key.id(), prompt().version(), ending.status(), ending).withoutReported(this::isReported);
    }

    boolean isReported(String toolUseId) {
        return unknownCalls.reportDigest(toolUseId) != null;
    }

    public SessionSummary summary() {
        TurnState current = current();
        Spend total = current == null
                ? spend
                : spend.plus(current.spend().usage(), current.spend().cost());
        return new SessionSummary(
                key.id(),
                created().agent(),
                prompt().version(),
                created().vars(),
                forkedFrom,
                current == null ? "idle" : current.status().word(),
                current == null ? null : current.id(),
                turns,
                total.usage(),
                total.cost(),
                Instant.ofEpochMilli(created().at()).toString(),
                Instant.ofEpochMilli(updatedAt).toString());
    }

    /** The turn that is running or waiting, or else the next to start. */
    public @Nullable TurnState current() {
        return unfinished.isEmpty() ? null : unfinished.get(0);
    }

    /** The turn with this id, unless it has ended. */
    public @Nullable TurnState turn(String id) {
        for (TurnState turn : unfinished) {
            if (turn.id().equals(id)) {
                return turn;
            }
        }
        return null;
    }

    public List<TurnState> unfinished() {
        return List.copyOf(unfinished);
    }

    public Phase.@Nullable AwaitingModel modelCall() {
        TurnState turn = current();
        return turn != null && turn.phase() instanceof Phase.AwaitingModel call ? call : null;
    }

    /** The size of the messages that wait for their turn to start. */
    public long queuedBytes() {
        return unfinished.stream()
                .filter(turn -> turn.status() == Status.QUEUED)
                .mapToLong(turn -> turn.accepted().message().size())
                .sum();
    }

    public boolean isWaiting() {
        TurnState turn = current();
        return turn != null && turn.isWaiting();
    }

    public boolean exists() {
        return created != null;
    }

    public SessionKey key() {
        return key;
    }

    public SessionCreated created() {
        return requireNonNull(created);
    }

    public Prompt prompt() {
        return requireNonNull(prompt);
    }

    public @Nullable String container() {
        return container;
    }

    /** The calls whose effect a fork could repeat: those that hold back a tool, and those that have no result yet. */
    public List<UnknownCall> callsInDoubt() {
        var calls = new ArrayList<>(unknownCalls.allHolding());
        for (TurnState turn : unfinished) {
            turn.calls().stream()
                    .filter(call -> call.started() != null && call.result() == null)
                    .forEach(call -> calls.add(new UnknownCall(turn.id(), call.call(), call.idempotencyKey())));
        }
        return calls;
    }

    public UnknownCalls unknownCalls() {
        return unknownCalls;
    }

    public Context context() {
        return context;
    }

    /** The prompt as the running turn's requests have it. */
    public Prompt promptAsSent() {
        return citationsOff() ? Citations.off(prompt()) : prompt();
    }

    /** Messages from the context, as the running turn's requests have them. */
    public List<Message> asSent(List<Message> messages) {
        return citationsOff() ? Citations.off(messages) : messages;
    }

    private boolean citationsOff() {
        TurnState turn = current();
        return turn != null && turn.citationsOff();
    }

    public CallIds callIds() {
        return callIds;
    }

    /** The context's smallest size in tokens since its last summary. It is 0 before the first summary. */
    public long tokensAfterSummary() {
        return tokensAfterSummary;
    }

    /** The size of the context when the model last counted it. */
    public long contextTokens() {
        return contextTokens;
    }

    /** How many entries have been folded. */
    public int length() {
        return length;
    }

    public long updatedAt() {
        return updatedAt;
    }
}
