package dev.roundtrip.loop;

import dev.roundtrip.conversation.Usage;
import dev.roundtrip.log.CallState;
import dev.roundtrip.model.ModelOutcome;
import dev.roundtrip.tool.ToolOutcome;
import dev.roundtrip.tool.Verdict;

/** Something that has happened, which a session's runner has to decide on. */
public sealed interface Input {
    /** A caller's change to the session, such as a new turn, an answer or a cancel. */
    non-sealed interface Command extends Input {
        /** Appends the change, and answers whether there was any. There is none if it is refused or was made before. */
        boolean applyTo(Decision decision);
    }

    /** What an {@link Effect} has come to. */
    sealed interface Result extends Input {}

    /** The model call at this position of the log has been billed this much so far. */
    record TokensUsed(int position, Usage usage) implements Result {}

    record ModelReturned(int position, ModelOutcome outcome) implements Result {}

    record CallJudged(CallState call, Verdict verdict) implements Result {}

    record ToolReturned(CallState call, ToolOutcome outcome) implements Result {}

    /** This replica has taken the lease of a session that was due. In a takeover, its last owner did not hand it back. */
    record Claimed(boolean takeover) implements Input {}

    /** News that carries no data, because the next decision reads what has changed. */
    enum Notice implements Input {
        /** The session seems to need an owner. */
        DUE,
        /** The log was read, or the lease has ended. */
        SESSION_CHANGED,
        /** The agent has room for the turn. */
        SLOT_GRANTED,
        /** The time that the last decision named has come. */
        DEADLINE,
        /** This replica has begun to shut down. */
        DRAINING,
        /** The shutdown can wait no longer for tool calls in flight. */
        DRAIN_TIME_UP
    }
}
