package dev.roundtrip.tool.catalog;

import dev.roundtrip.tool.Dispatch;
import dev.roundtrip.tool.Tool;
import dev.roundtrip.tool.ToolOutcome;
import dev.roundtrip.tool.ToolOutcome.ToolResult;
import dev.roundtrip.tool.ToolResponse;
import dev.roundtrip.tool.Verdict;
import dev.roundtrip.tool.guard.Guards;
import io.smallrye.mutiny.Uni;
import org.jspecify.annotations.Nullable;

/** A tool call that has been checked and built once, and can then be judged and sent. */
public sealed interface PreparedCall {
    /** Never fails, and completes at once unless a policy service has to be asked. */
    Uni<Verdict> judge();

    /** Sends the call, at most once. Never fails, and cancelling aborts the call. It may complete on any thread. */
    Uni<ToolOutcome> run(String idempotencyKey, @Nullable String traceparent);

    /** There is no such tool, or the input does not fit it. */
    record Unsendable(String reason) implements PreparedCall {
        @Override
        public Uni<Verdict> judge() {
            return Uni.createFrom().item(new Verdict.Invalid(reason));
        }

        @Override
        public Uni<ToolOutcome> run(String idempotencyKey, @Nullable String traceparent) {
            return Uni.createFrom().item(ToolResult.notRun(reason));
        }
    }

    record Sendable(Tool tool, Dispatch dispatch, Uni<ToolResponse> sending, ToolClients clients)
            implements PreparedCall {
        @Override
        public Uni<Verdict> judge() {
            return tool.options().guards().isEmpty()
                    ? Uni.createFrom().item(Verdict.ALLOW)
                    : new Guards(dispatch.invocation(), clients.policy(), clients.loop())
                            .judge(tool.options().guards());
        }

        @Override
        public Uni<ToolOutcome> run(String idempotencyKey, @Nullable String traceparent) {
            dispatch.identify(idempotencyKey, traceparent);
            var rule = new OutcomeRule(dispatch, tool.safe() && tool.traits().repeatable());
            return dispatch.within(tool.options().timeout(), sending.map(rule::of), rule::ofFailure);
        }
    }
}
