package dev.roundtrip.tool.catalog;

import dev.roundtrip.conversation.CallOutcome;
import dev.roundtrip.tool.Dispatch;
import dev.roundtrip.tool.ResultBuilder;
import dev.roundtrip.tool.ToolOutcome;
import dev.roundtrip.tool.ToolOutcome.ToolResult;
import dev.roundtrip.tool.ToolResponse;
import java.util.Set;

/**
 * The one place that decides what a dispatched call did, for every kind of tool. A failure is certain only if the call
 * never left this process or the tool refused it. Anything else may have come after the tool had acted.
 *
 * @param readOnly the tool changes nothing, so an error that it answers leaves nothing in doubt
 */
public record OutcomeRule(Dispatch dispatch, boolean readOnly) {
    /** These ask for the request to be sent elsewhere. A 302 or 303 is how many servers answer after they have acted. */
    private static final Set<Integer> MOVED = Set.of(301, 307, 308);
    /**
     * Parse error, invalid request, unknown method and invalid parameters; then MCP's mismatched headers, missing client
     * capability, unsupported revision, and a page that the user must visit first.
     */
    private static final Set<Integer> RPC_REFUSALS =
            Set.of(-32700, -32600, -32601, -32602, -32020, -32021, -32022, -32042);
    /** A timeout and an internal error. */
    private static final Set<Integer> RPC_FAULTS = Set.of(-32001, -32603);

    ToolOutcome of(ToolResponse response) {
        if (response instanceof ToolResponse.Success success) {
            return success.output().result(CallOutcome.OK);
        } else if (response instanceof ToolResponse.Refusal refusal) {
            return ofError(true, refusal.output());
        } else if (response instanceof ToolResponse.HttpError error) {
            return ofError(refuses(error.status()), error.output());
        } else if (response instanceof ToolResponse.RpcError error) {
            return ofError(refuses(error), error.output());
        } else if (response instanceof ToolResponse.Thrown thrown) {
            return ofError(false, thrown.output());
        }
        return new ToolOutcome.Accepted();
    }

    /** For a call that got no response. */
    ToolOutcome ofFailure(Throwable failure) {
        return dispatch.sent().get() ? ToolResult.unknown(Dispatch.cause(failure)) : notMade(Dispatch.cause(failure));
    }

    private ToolResult ofError(boolean refused, ResultBuilder output) {
        if (!dispatch.sent().get()) {
            return notMade("its server answered " + output.excerpt());
        }
        return refused || readOnly
                ? output.result(CallOutcome.ERROR)
                : ToolResult.unknown("it failed with " + output.excerpt());
    }

    private static boolean refuses(int status) {
        return status / 100 == 4 || MOVED.contains(status);
    }

    private static boolean refuses(ToolResponse.RpcError error) {
        return error.status() / 100 == 2
                ? RPC_REFUSALS.contains(error.code())
                : refuses(error.status()) && !RPC_FAULTS.contains(error.code());
    }

    private static ToolResult notMade(String cause) {
        return ToolResult.notRun("The call was not made: " + cause + ".");
    }
}
