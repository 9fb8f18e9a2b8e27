package dev.roundtrip.tool;

import dev.roundtrip.tool.catalog.OutcomeRule;

/** What came back from a tool, in its protocol's terms. {@link OutcomeRule} alone says what that proves. */
public sealed interface ToolResponse {
    record Success(ResultBuilder output) implements ToolResponse {}

    /** The tool itself says that it did not do what was asked, as with MCP's {@code isError}. */
    record Refusal(ResultBuilder output) implements ToolResponse {}

    /** An HTTP status other than 2xx. */
    record HttpError(int status, ResultBuilder output) implements ToolResponse {}

    /** A JSON-RPC error, and the HTTP status that it came under. */
    record RpcError(int code, int status, ResultBuilder output) implements ToolResponse {}

    /** The tool's code threw an exception. */
    record Thrown(ResultBuilder output) implements ToolResponse {}

    /** An async tool will post its result. */
    record Deferred() implements ToolResponse {}
}
