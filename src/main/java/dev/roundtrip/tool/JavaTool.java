package dev.roundtrip.tool;

import io.smallrye.mutiny.Uni;

/** A CDI bean that an agent file can name with {@code java: NAME}. */
public interface JavaTool {
    String name();

    /**
     * Runs on a worker thread, once the schema and the guards have passed the call. The item is the result: a string as
     * it is, the bytes of an image or PDF as a block, anything else as JSON. Fail with a {@link ToolRefusal} to
     * decline the call. Any other failure leaves its outcome unknown.
     */
    Uni<?> call(Invocation invocation);
}
