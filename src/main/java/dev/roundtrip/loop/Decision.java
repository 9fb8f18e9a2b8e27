package dev.roundtrip.loop;

import dev.roundtrip.conversation.ToolCall;
import dev.roundtrip.log.CallState;
import dev.roundtrip.log.Entry;
import dev.roundtrip.log.LeaseAction;
import dev.roundtrip.log.SessionState;
import dev.roundtrip.log.TurnState;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** Entries to commit, and the effects to start once they are stored. Nothing in it has happened yet. */
public final class Decision {
    private static final LeaseAction GUEST = new LeaseAction.Guest();
    private static final LeaseAction KEEP = new LeaseAction.Keep();

    private final SessionState state;
    private final long now;
    private final long restoredAt;
    private final List<Entry> entries = new ArrayList<>();
    private final Map<String, String> credentials;
    private final List<TurnState> ended = new ArrayList<>();
    private final List<Effect> effects = new ArrayList<>();
    private final List<Effect> judgements = new ArrayList<>();
    private final Set<String> dispatched = new HashSet<>();
    private Standing standing = Standing.AWAITING_SLOT;
    private boolean callsModel;
    private LeaseAction leaseAction = GUEST;
    private long wakeAt;
    private boolean expired;

    /** @param restoredAt when Redis was restored from a backup, or 0 */
    public Decision(SessionState before, Map<String, String> credentials, long now, long restoredAt) {
        this.restoredAt = restoredAt;
        this.state = before.copy();
        this.credentials = new HashMap<>(credentials);
        this.now = now;
    }

    public void append(Entry entry) {
        entries.add(entry);
        if (entry instanceof Entry.TurnEnded) {
            ended.add(Objects.requireNonNull(state.turn(entry.turn())));
            credentials.remove(entry.turn());
        }
        state.apply(entry);
    }

    public void stand(Standing current) {
        standing = current;
    }

    boolean mayStartWork() {
        return standing == Standing.ADMITTED;
    }

    public boolean isLeaving() {
        return standing == Standing.LEAVING;
    }

    /** Appends the start of a model call, and asks for the call. */
    void callModel(TurnState turn, Attempt attempt) {
        effects.add(new Effect.CallModel(state.length(), attempt));
        callsModel = true;
        append(new Entry.ModelStarted(turn.id(), now, attempt.isSummary()));
    }

    /** Appends the dispatch of a tool call, and asks for the call. */
    void callTool(TurnState turn, ToolCall call, boolean async) {
        append(new Entry.ToolStarted(turn.id(), now, call.id(), call.name(), call.input(), async));
        CallState started = Objects.requireNonNull(turn.call(call.id()));
        effects.add(new Effect.CallTool(started));
        dispatched.add(started.key());
    }

    void judge(CallState call) {
        judgements.add(new Effect.JudgeCall(call));
    }

    boolean callsModel() {
        return callsModel;
    }

    boolean callsTool(CallState call) {
        return dispatched.contains(call.key());
    }

    /** Keeps the lease, and asks for another decision at that time even if nothing has happened. 0 is never. */
    void keepUntil(long time) {
        leaseAction = KEEP;
        wakeAt = time;
    }

    /** Gives the lease up. Some replica claims the session at that time. */
    void releaseUntil(long time) {
        leaseAction = new LeaseAction.Release(time == LeaseAction.Release.NEVER ? time : Math.max(0, time - now));
        wakeAt = 0;
    }

    /** Whether the log may lack what followed an entry of this time, because it comes from a backup. */
    boolean precedesRestore(long time) {
        return time < restoredAt;
    }

    void expire() {
        expired = true;
    }

    /** The session as it will be after the entries. */
    public SessionState state() {
        return state;
    }

    public long now() {
        return now;
    }

    public List<Entry> entries() {
        return entries;
    }

    /** Sealed, by turn. A command may add to them. */
    public Map<String, String> credentials() {
        return credentials;
    }

    /** The turns that the entries end, in their order, as they last stood. */
    public List<TurnState> ended() {
        return ended;
    }

    /** To be started after the commit: one model call, or any number of tool calls. */
    public List<Effect> effects() {
        return effects;
    }

    /** The verdicts that have been asked for since this was last called. */
    public List<Effect> takeJudgements() {
        List<Effect> asked = List.copyOf(judgements);
        judgements.clear();
        return asked;
    }

    public LeaseAction leaseAction() {
        return leaseAction;
    }

    public long wakeAt() {
        return wakeAt;
    }

    /** Whether the session has outlived its retention, and is to be erased. */
    public boolean expired() {
        return expired;
    }
}
