package dev.roundtrip.turn;

import dev.roundtrip.conversation.CallOutcome;
import dev.roundtrip.session.CallState;
import dev.roundtrip.session.Entry.ToolCompleted;
import dev.roundtrip.session.TurnState;
import dev.roundtrip.tool.ToolOutcome.Result;

/** The entries that give a tool call its result. */
final class Results {
    private Results() {}

    static ToolCompleted of(TurnState turn, long now, CallState call, Result result) {
        return new ToolCompleted(
                turn.id(),
                now,
                call.call().id(),
                call.call().name(),
                result.content(),
                result.outcome().isError(),
                result.outcome() == CallOutcome.UNKNOWN,
                call.awaitsClient());
    }

    static ToolCompleted notRun(TurnState turn, long now, CallState call, String text) {
        return of(turn, now, call, Result.notRun(text));
    }

    static ToolCompleted unknown(TurnState turn, long now, CallState call, String cause) {
        return of(turn, now, call, Result.unknown(cause));
    }
}
