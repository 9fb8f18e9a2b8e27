package dev.roundtrip.turn;

import dev.roundtrip.conversation.CallOutcome;
import dev.roundtrip.session.CallState;
import dev.roundtrip.session.Entry.ToolCompleted;
import dev.roundtrip.session.TurnState;
import dev.roundtrip.tool.ToolOutcome.Result;

/** The entries that give a tool call its result. */
final class Results {
    static final String CRASHED = "the replica that sent it stopped before the answer came";

    private Results() {}

    static ToolCompleted of(TurnState turn, long now, CallState call, Result given) {
        Result result = call.resent() && given.outcome() == CallOutcome.NOT_RUN ? Result.unknown(CRASHED) : given;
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
        return of(turn, now, call, Result.notRun(text));
    }

    static ToolCompleted unknown(TurnState turn, long now, CallState call, String cause) {
        return of(turn, now, call, Result.unknown(cause));
    }
}
