package dev.roundtrip.loop;

import dev.roundtrip.log.CallState;

/** Work that a {@link Decision} asks for. Its result comes back as an {@link Input}. */
public sealed interface Effect {
    /** A model call is named by the position of its {@code model.started} entry in the log. */
    record CallModel(int position, Attempt attempt) implements Effect {}

    /** Checks a call against its schema and guards. That changes nothing, so it need not wait for a commit. */
    record JudgeCall(CallState call) implements Effect {}

    record CallTool(CallState call) implements Effect {}
}
