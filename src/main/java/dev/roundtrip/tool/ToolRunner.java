package dev.roundtrip.tool;

import io.smallrye.mutiny.Uni;

/** Makes the calls of one tool. Each kind of tool implements this in its own package. */
public interface ToolRunner {
    /** Sends nothing until it is subscribed. Throws {@link IllegalArgumentException} if the call cannot be made. */
    Uni<ToolResponse> prepare(Dispatch dispatch);
}
