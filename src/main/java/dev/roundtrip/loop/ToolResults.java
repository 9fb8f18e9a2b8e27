package dev.roundtrip.loop;

import dev.roundtrip.agent.Limits;
import dev.roundtrip.conversation.CallOutcome;
import dev.roundtrip.json.RawJson;
import dev.roundtrip.log.CallState;
import dev.roundtrip.log.Entry.ToolCompleted;
import dev.roundtrip.log.TurnState;
import dev.roundtrip.tool.ToolOutcome.ToolResult;

/** The entries that give a tool call its result, and how large a result may be. */
public final class ToolResults {
    static final String CRASHED = "the replica that sent it stopped before the answer came";

    private static final String RESTORED =
            " But this turn was restored from a backup, and may have made the call after the backup was taken (outcome unknown).";
    private static final int SMALLEST_RESULT = 1000;
    private static final int BATCH_MEDIA_BYTES = 16 << 20;

    private ToolResults() {}

    public static ToolCompleted of(TurnState turn, long now, CallState call, ToolResult given) {
        ToolResult result =
                call.resent() && given.outcome() == CallOutcome.NOT_RUN ? ToolResult.unknown(CRASHED) : given;
        String note = call.approval() == null ? null : call.approval().reason();
        return new ToolCompleted(
                turn.id(),
                now,
                call.call().id(),
                call.call().name(),
                result.content(),
                result.outcome().isError(),
                result.outcome() == CallOutcome.UNKNOWN,
                result.outcome() == CallOutcome.NOT_RUN,
                call.awaitsClient(),
                note == null || note.isBlank() ? null : note);
    }

    static ToolCompleted notRun(TurnState turn, long now, CallState call, String text) {
        return of(turn, now, call, ToolResult.notRun(text));
    }

    /** For a call that was not refused for its own sake, and so may have been made in a part of the log that was lost. */
    public static ToolCompleted withheld(Decision decision, TurnState turn, CallState call, String text) {
        return decision.precedesRestore(turn.accepted().at())
                ? of(turn, decision.now(), call, new ToolResult(CallOutcome.UNKNOWN, RawJson.of(text + RESTORED)))
                : notRun(turn, decision.now(), call, text);
    }

    static ToolCompleted unknown(TurnState turn, long now, CallState call, String cause) {
        return of(turn, now, call, ToolResult.unknown(cause));
    }

    /** The room for a result's text. Each call of a reply gets an equal share of the batch. */
    public static int textBytes(Limits limits, TurnState turn) {
        return Math.min(
                limits.resultBytes(),
                Math.max(SMALLEST_RESULT, limits.batchBytes() / turn.calls().size()));
    }

    public static int mediaBytes(TurnState turn) {
        return BATCH_MEDIA_BYTES / turn.calls().size();
    }
}
