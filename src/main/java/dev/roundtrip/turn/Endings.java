package dev.roundtrip.turn;

import dev.roundtrip.conversation.Usage;
import dev.roundtrip.model.ModelOutcome;
import dev.roundtrip.session.CallState;
import dev.roundtrip.session.Ending;
import dev.roundtrip.session.Entry;
import dev.roundtrip.session.Phase;
import dev.roundtrip.session.Turn.Status;
import dev.roundtrip.session.TurnState;
import dev.roundtrip.tool.ToolOutcome;
import java.math.BigDecimal;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The one way in which a turn ends: whatever is open is closed in the same commit, so the context stays valid. */
final class Endings {
    private Endings() {}

    static void end(Plan plan, TurnState turn, Ending ending, Hand hand, Function<Usage, @Nullable BigDecimal> price) {
        String why = ending.status() == Status.CANCELLED
                ? "the turn was cancelled"
                : "the turn ended ("
                        + (ending.error() == null
                                ? ending.stopReason()
                                : ending.error().code()) + ")";
        if (turn.phase() instanceof Phase.AwaitingModel call) {
            Usage used = used(hand, call);
            plan.append(new Entry.ModelDiscarded(
                    turn.id(), plan.now, call.summary(), ending.status().word(), used, price.apply(used)));
        }
        for (CallState call : turn.calls()) {
            if (call.result() != null) {
                continue;
            }
            if (hand.outcomes.get(call.key()) instanceof ToolOutcome.Result result) {
                plan.append(Results.of(turn, plan.now, call, result));
            } else if (call.started() != null || call.awaitsClient()) {
                plan.append(Results.unknown(turn, plan.now, call, why));
            } else {
                plan.append(Results.notRun(turn, plan.now, call, "The call never started: " + why + "."));
            }
        }
        plan.append(new Entry.TurnEnded(turn.id(), plan.now, ending));
    }

    /** What a model call that is given up has used, as far as this replica saw. */
    static Usage used(Hand hand, Phase.AwaitingModel call) {
        Hand.ModelCall mine = hand.model;
        if (mine == null || mine.position != call.call()) {
            return Usage.NONE;
        }
        return mine.outcome instanceof ModelOutcome.Replied replied
                ? replied.reply().usage()
                : mine.used;
    }
}
