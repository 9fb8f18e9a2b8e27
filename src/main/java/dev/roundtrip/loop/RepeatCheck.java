package dev.roundtrip.loop;

import static java.util.stream.Collectors.joining;

import dev.roundtrip.conversation.ToolCall;
import dev.roundtrip.log.CallState;
import dev.roundtrip.log.Entry.RepeatRisk;
import dev.roundtrip.log.Entry.ToolReported;
import dev.roundtrip.log.TurnState;
import dev.roundtrip.log.UnknownCalls.Holding;
import dev.roundtrip.tool.Traits;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a call that might repeat a side effect from running unasked. That is any call to a tool which is not repeatable,
 * if an earlier call to it has an unknown outcome or if the turn was restored from a backup. The input plays no part,
 * since a model can ask for the same thing in other words.
 */
record RepeatCheck(Decision decision, TurnState turn) {
    private static final int MAX_NAMED = 5;
    private static final int MAX_QUOTED = 1000;
    private static final String RESTORED =
            "This turn was restored from a backup, and may have made this call after the backup was taken.";

    /** Why the call must not run and cannot be put to an approver, in words for the model. */
    @Nullable
    String refusal(CallState call, Traits tool) {
        if (tool.repeatable()) {
            return null;
        }
        ToolReported untold = decision.state().unknownCalls().untold(call.call().name());
        if (untold != null && !call.approved()) {
            return "The call did not run, because you asked for it before this was known: " + untold.finding()
                    + " Ask again only if it is still needed.";
        }
        if (risk(call, tool) == null) {
            return null;
        }
        if (call.approved()) {
            // A call takes one approval, and this one was given without knowing of the risk.
            return "The call did not run, because its approval is out of date. " + cause(call)
                    + " If you ask again, the approver is told so.";
        }
        return tool.deniesAfterUnknown()
                ? "Denied: " + cause(call) + " Another call might repeat its effect, so tell the user instead."
                : null;
    }

    /** What an approver has to be asked before the call runs. An approval has lifted the holds that its question named. */
    @Nullable
    RepeatRisk risk(CallState call, Traits tool) {
        boolean restored = isRestored()
                && (call.approval() == null
                        || decision.precedesRestore(call.approval().at()));
        if (tool.repeatable() || (holding(call).isEmpty() && !restored)) {
            return null;
        }
        return new RepeatRisk(
                cause(call) + " This call might repeat that effect. If "
                        + call.call().name()
                        + " is safe to call twice, set `repeatable: true` on it and this is not asked.",
                named(call).stream().map(ToolCall::id).toList());
    }

    private String cause(CallState call) {
        int unnamed = holding(call).size() - MAX_NAMED;
        String calls = named(call).stream()
                .map(earlier -> " The earlier call " + earlier.id() + " to " + earlier.name() + ", with the input "
                        + quoted(earlier) + ", has an unknown outcome.")
                .collect(joining());
        return ((isRestored() ? RESTORED : "") + calls + (unnamed > 0 ? " So do " + unnamed + " older calls." : ""))
                .strip();
    }

    private List<ToolCall> named(CallState call) {
        List<Holding> holding = holding(call);
        return holding.subList(Math.max(0, holding.size() - MAX_NAMED), holding.size()).stream()
                .map(held -> held.unknown().call())
                .toList();
    }

    private static String quoted(ToolCall call) {
        String input = call.input().toString();
        int[] start = input.codePoints().limit(MAX_QUOTED).toArray();
        String quoted = new String(start, 0, start.length);
        return quoted.length() < input.length() ? quoted + " [cut]" : quoted;
    }

    private List<Holding> holding(CallState call) {
        return decision.state().unknownCalls().holding(call.call().name());
    }

    private boolean isRestored() {
        return decision.precedesRestore(turn.accepted().at());
    }
}
