package dev.roundtrip.log;

import dev.roundtrip.conversation.Reply;

/** The step of the agent loop that a started turn has reached. */
public sealed interface Phase {
    /** The context ends with something for the model to reply to. */
    record Ready() implements Phase {}

    /** A model call is under way. It is named by the position of its {@code model.started} in the log. */
    record AwaitingModel(int call, boolean summary) implements Phase {}

    /** Some of {@link TurnState#calls} have no result yet. */
    record AwaitingTools() implements Phase {}

    /** The model has stopped, and asks for nothing. */
    record Answered(Reply reply) implements Phase {}
}
