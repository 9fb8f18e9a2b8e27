package dev.roundtrip.loop;

import dev.roundtrip.conversation.Usage;
import dev.roundtrip.log.CallState;
import dev.roundtrip.log.Ending;
import dev.roundtrip.log.Entry;
import dev.roundtrip.log.Phase;
import dev.roundtrip.log.Turn.Status;
import dev.roundtrip.log.TurnState;
import dev.roundtrip.tool.ToolOutcome;
import java.math.BigDecimal;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The one way in which a turn ends: whatever is open is closed in the same commit, so the context stays valid. */
final class Endings {
    private Endings() {}

    static void end(
            Decision decision,
            TurnState turn,
            Ending ending,
            InFlight inFlight,
            Function<Usage, @Nullable BigDecimal> price) {
        String why = ending.status() == Status.CANCELLED
                ? "the turn was cancelled"
                : "the turn ended ("
                        + (ending.error() == null
                                ? ending.stopReason()
                                : ending.error().code()) + ")";
        if (turn.phase() instanceof Phase.AwaitingModel call) {
            Usage used = inFlight.used(call);
            decision.append(new Entry.ModelDiscarded(
                    turn.id(), decision.now(), call.summary(), ending.status().word(), used, price.apply(used)));
        }
        for (CallState call : turn.calls()) {
            if (call.result() != null) {
                continue;
            }
            if (inFlight.outcome(call) instanceof ToolOutcome.ToolResult result) {
                decision.append(ToolResults.of(turn, decision.now(), call, result));
            } else if (call.started() != null || call.awaitsClient()) {
                decision.append(ToolResults.unknown(turn, decision.now(), call, why));
            } else {
                decision.append(ToolResults.withheld(decision, turn, call, "The call never started: " + why + "."));
            }
        }
        decision.append(new Entry.TurnEnded(turn.id(), decision.now(), ending));
    }
}
