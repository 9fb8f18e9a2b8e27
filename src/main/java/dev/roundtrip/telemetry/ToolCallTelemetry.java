package dev.roundtrip.telemetry;

import dev.roundtrip.conversation.CallOutcome;
import dev.roundtrip.log.TurnState;
import dev.roundtrip.tool.ToolOutcome;
import io.opentelemetry.api.trace.Span;
import io.smallrye.mutiny.Uni;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Watches one dispatch of a tool call, however it ends. */
public final class ToolCallTelemetry {
    private final long started = System.nanoTime();
    private final Meters meters;
    private final String tool;
    private final Span span;
    private final TurnState turn;

    ToolCallTelemetry(Meters meters, String tool, Span span, TurnState turn) {
        this.meters = meters;
        this.tool = tool;
        this.span = span;
        this.turn = turn;
    }

    /** The {@code traceparent} header that the tool is sent. */
    public @Nullable String traceparent() {
        return Spans.traceparent(span.getSpanContext(), turn);
    }

    public Uni<ToolOutcome> around(Uni<ToolOutcome> call) {
        return call.onTermination().invoke((outcome, failure, cancelled) -> ended(outcome));
    }

    private void ended(@Nullable ToolOutcome outcome) {
        String word = outcome == null ? "abandoned" : "accepted";
        if (outcome instanceof ToolOutcome.ToolResult result) {
            word = result.outcome().word();
            if (result.outcome().isError()) {
                Spans.fail(span, result.outcome() == CallOutcome.UNKNOWN ? "outcome_unknown" : "tool_error");
            }
        }
        meters.toolCalls(tool, word).record(System.nanoTime() - started, TimeUnit.NANOSECONDS);
        Spans.end(span, word);
    }
}
