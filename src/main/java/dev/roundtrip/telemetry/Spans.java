package dev.roundtrip.telemetry;

import dev.roundtrip.agent.Agent;
import dev.roundtrip.conversation.Reply;
import dev.roundtrip.conversation.ToolCall;
import dev.roundtrip.conversation.Usage;
import dev.roundtrip.json.Digest;
import dev.roundtrip.log.Ending;
import dev.roundtrip.log.SessionState;
import dev.roundtrip.log.TurnState;
import io.opentelemetry.api.OpenTelemetry;
import io.opentelemetry.api.common.AttributeKey;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanBuilder;
import io.opentelemetry.api.trace.SpanContext;
import io.opentelemetry.api.trace.SpanKind;
import io.opentelemetry.api.trace.StatusCode;
import io.opentelemetry.api.trace.TraceFlags;
import io.opentelemetry.api.trace.TraceState;
import io.opentelemetry.api.trace.Tracer;
import io.opentelemetry.context.Context;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.eclipse.microprofile.config.inject.ConfigProperty;
import org.jspecify.annotations.Nullable;

/**
 * Spans in OpenTelemetry's GenAI conventions, without any content. A turn may outlive a replica, so its span is never
 * held open: its ids follow from the turn's id, and the replica that ends the turn writes it.
 */
@Singleton
final class Spans {
    private static final AttributeKey<List<String>> FINISH_REASONS =
            AttributeKey.stringArrayKey("gen_ai.response.finish_reasons");

    private final Tracer tracer;
    private final boolean off;

    Spans(OpenTelemetry otel, @ConfigProperty(name = TelemetryDefaults.TRACING_OFF) boolean off) {
        this.tracer = otel.getTracer("dev.roundtrip");
        this.off = off;
    }

    void turn(SessionState state, TurnState turn, Ending ending, long millis) {
        if (off) {
            return;
        }
        long accepted = turn.accepted().at();
        Span span = TurnIds.start(
                builder("invoke_agent", state.created().agent(), state, turn, callerOf(turn))
                        .setAttribute("gen_ai.provider.name", "anthropic")
                        .setAttribute("roundtrip.turn.takeovers", turn.takeovers())
                        .setStartTimestamp(accepted, TimeUnit.MILLISECONDS),
                contextOf(turn));
        if (ending.error() != null) {
            fail(span, ending.error().code());
        }
        finishReason(span, ending.stopReason());
        usage(span, turn.spend().usage());
        span.setAttribute("roundtrip.outcome", ending.status().word()).end(accepted + millis, TimeUnit.MILLISECONDS);
    }

    Span modelCall(SessionState state, TurnState turn, Agent agent) {
        return off
                ? Span.getInvalid()
                : builder("chat", agent.model(), state, turn, contextOf(turn))
                        .setSpanKind(SpanKind.CLIENT)
                        .setAttribute("gen_ai.provider.name", "anthropic")
                        .setAttribute("gen_ai.request.model", agent.model())
                        .setAttribute("gen_ai.request.max_tokens", agent.maxTokens())
                        .startSpan();
    }

    Span toolCall(SessionState state, TurnState turn, ToolCall call) {
        return off
                ? Span.getInvalid()
                : builder("execute_tool", call.name(), state, turn, contextOf(turn))
                        .setAttribute("gen_ai.tool.name", call.name())
                        .setAttribute("gen_ai.tool.call.id", call.id())
                        .startSpan();
    }

    @Nullable
    String traceparent(TurnState turn) {
        return traceparent(off ? SpanContext.getInvalid() : contextOf(turn), turn);
    }

    /** With no span of ours, the caller's header is passed on as it came. */
    static @Nullable String traceparent(SpanContext span, TurnState turn) {
        return span.isValid()
                ? String.join(
                        "-",
                        "00",
                        span.getTraceId(),
                        span.getSpanId(),
                        span.getTraceFlags().asHex())
                : turn.accepted().traceparent();
    }

    static void reply(Span span, Reply reply) {
        span.setAttribute("gen_ai.response.model", reply.model());
        finishReason(span, reply.stopReason());
    }

    /** The conventions count cached tokens as input, which the Messages API does not. */
    static void usage(Span span, Usage usage) {
        span.setAttribute("gen_ai.usage.input_tokens", usage.total() - usage.outputTokens())
                .setAttribute("gen_ai.usage.output_tokens", usage.outputTokens())
                .setAttribute("gen_ai.usage.cache_read.input_tokens", usage.cacheReadInputTokens())
                .setAttribute("gen_ai.usage.cache_creation.input_tokens", usage.cacheCreationInputTokens());
    }

    static void fail(Span span, String type) {
        span.setStatus(StatusCode.ERROR).setAttribute("error.type", type);
    }

    static void end(Span span, String outcome) {
        span.setAttribute("roundtrip.outcome", outcome).end();
    }

    private static void finishReason(Span span, @Nullable String stopReason) {
        if (stopReason != null) {
            span.setAttribute(FINISH_REASONS, List.of(stopReason));
        }
    }

    private SpanBuilder builder(
            String operation, String subject, SessionState state, TurnState turn, SpanContext parent) {
        return tracer.spanBuilder(operation + " " + subject)
                .setParent(Context.root().with(Span.wrap(parent)))
                .setAttribute("gen_ai.operation.name", operation)
                .setAttribute("gen_ai.agent.name", state.created().agent())
                .setAttribute("gen_ai.conversation.id", state.key().id())
                .setAttribute("roundtrip.tenant", state.key().tenant())
                .setAttribute("roundtrip.turn.id", turn.id());
    }

    private static SpanContext contextOf(TurnState turn) {
        SpanContext caller = callerOf(turn);
        String digest = Digest.of(List.of(turn.id()));
        return SpanContext.create(
                caller.isValid() ? caller.getTraceId() : digest.substring(0, 32),
                digest.substring(0, 16),
                caller.isValid() ? caller.getTraceFlags() : TraceFlags.getSampled(),
                TraceState.getDefault());
    }

    /** The header's form was checked on entry. */
    private static SpanContext callerOf(TurnState turn) {
        String header = turn.accepted().traceparent();
        return header == null
                ? SpanContext.getInvalid()
                : SpanContext.createFromRemoteParent(
                        header.substring(3, 35),
                        header.substring(36, 52),
                        TraceFlags.fromHex(header, 53),
                        TraceState.getDefault());
    }
}
