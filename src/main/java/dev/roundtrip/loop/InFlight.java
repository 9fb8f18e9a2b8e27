package dev.roundtrip.loop;

import dev.roundtrip.conversation.Usage;
import dev.roundtrip.log.CallState;
import dev.roundtrip.log.Phase;
import dev.roundtrip.log.TurnState;
import dev.roundtrip.model.ModelOutcome;
import dev.roundtrip.tool.ToolOutcome;
import dev.roundtrip.tool.Verdict;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The effects that this replica has started, and those of their results that are not yet in the log. A crash loses
 * only this. The next owner starts with an empty one, and so finds calls that were dispatched and are not running.
 */
public final class InFlight {
    private Input.@Nullable Claimed claimed;
    private Effect.@Nullable CallModel modelCall;
    private @Nullable ModelOutcome modelOutcome;
    private Usage used = Usage.NONE;

    // By the call's key. Each set also holds the calls that have their answer in the map beside it.
    private final Set<String> running = new HashSet<>();
    private final Map<String, ToolOutcome> outcomes = new HashMap<>();
    private final Set<String> judging = new HashSet<>();
    private final Map<String, Verdict> verdicts = new HashMap<>();

    /** Notes an input. The result of an effect that is no longer awaited is dropped. */
    public void take(Input input) {
        if (input instanceof Input.TokensUsed tokens && isModelCall(tokens.position())) {
            used = tokens.usage();
        } else if (input instanceof Input.ModelReturned model && isModelCall(model.position())) {
            modelOutcome = model.outcome();
        } else if (input instanceof Input.CallJudged judged && judging.contains(verdictKey(judged.call()))) {
            verdicts.put(verdictKey(judged.call()), judged.verdict());
        } else if (input instanceof Input.ToolReturned tool
                && running.contains(tool.call().key())) {
            outcomes.put(tool.call().key(), tool.outcome());
        } else if (input instanceof Input.Claimed claim) {
            claimed = claim;
        } else if (input == Input.Notice.DRAIN_TIME_UP) {
            // The calls that have not answered are then treated as after a crash.
            running.retainAll(outcomes.keySet());
        }
    }

    /** Notes an effect, and answers whether it is new. */
    public boolean start(Effect effect) {
        if (effect instanceof Effect.CallModel call) {
            modelCall = call;
            modelOutcome = null;
            used = Usage.NONE;
            return true;
        }
        return effect instanceof Effect.JudgeCall judge
                ? judging.add(verdictKey(judge.call()))
                : running.add(((Effect.CallTool) effect).call().key());
    }

    public boolean awaits(Effect effect) {
        if (effect instanceof Effect.CallModel call) {
            return isModelCall(call.position());
        }
        return effect instanceof Effect.JudgeCall judge
                ? judging.contains(verdictKey(judge.call()))
                : running.contains(((Effect.CallTool) effect).call().key());
    }

    /** Forgets all that the stored turn does not wait for. With no turn, or without its lease, that is everything. */
    public void keepOnlyAwaitedBy(@Nullable TurnState turn) {
        if (turn == null) {
            claimed = null;
        }
        if (turn == null || !(turn.phase() instanceof Phase.AwaitingModel call && isModelCall(call.call()))) {
            modelCall = null;
            modelOutcome = null;
        }
        var dispatched = new HashSet<String>();
        var undecided = new HashSet<String>();
        for (CallState call : turn == null ? List.<CallState>of() : turn.calls()) {
            if (call.isInFlight()) {
                dispatched.add(call.key());
            }
            if (call.result() == null && call.asked() == null) {
                undecided.add(verdictKey(call));
            }
        }
        running.retainAll(dispatched);
        outcomes.keySet().retainAll(dispatched);
        judging.retainAll(undecided);
        verdicts.keySet().retainAll(undecided);
    }

    /** The claim is in the log, since a decision that followed it has been committed. */
    public void claimStored() {
        claimed = null;
    }

    Input.@Nullable Claimed claimed() {
        return claimed;
    }

    /** Null unless this replica has made that model call. */
    @Nullable
    Attempt attempt(Phase.AwaitingModel call) {
        return modelCall != null && isModelCall(call.call()) ? modelCall.attempt() : null;
    }

    @Nullable
    ModelOutcome modelOutcome() {
        return modelOutcome;
    }

    /** What a model call that is given up has used, as far as this replica saw. */
    Usage used(Phase.AwaitingModel call) {
        if (!isModelCall(call.call())) {
            return Usage.NONE;
        }
        return modelOutcome instanceof ModelOutcome.Replied replied
                ? replied.reply().usage()
                : used;
    }

    boolean isRunning(CallState call) {
        return call.isInFlight() && running.contains(call.key());
    }

    @Nullable
    ToolOutcome outcome(CallState call) {
        return outcomes.get(call.key());
    }

    @Nullable
    Verdict verdict(CallState call) {
        return verdicts.get(verdictKey(call));
    }

    private boolean isModelCall(int position) {
        return modelCall != null && modelCall.position() == position;
    }

    /** A call is judged again once it has been approved, since a policy may have changed its mind meanwhile. */
    private static String verdictKey(CallState call) {
        return call.approved() ? call.key() + "+" : call.key();
    }
}
