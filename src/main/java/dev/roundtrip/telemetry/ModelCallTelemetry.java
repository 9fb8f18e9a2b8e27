package dev.roundtrip.telemetry;

import dev.roundtrip.conversation.Usage;
import dev.roundtrip.log.SessionState;
import dev.roundtrip.log.TurnState;
import dev.roundtrip.model.ModelOutcome;
import dev.roundtrip.model.ModelRequest;
import dev.roundtrip.model.ReplyListener;
import io.opentelemetry.api.trace.Span;
import io.smallrye.mutiny.Uni;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** Watches one try of a model call, however it ends. */
public final class ModelCallTelemetry {
    private final Meters meters;
    private final Spans spans;
    private final SessionState state;
    private final TurnState turn;
    private Usage used = Usage.NONE;
    private long started;
    private boolean heard;

    ModelCallTelemetry(Meters meters, Spans spans, SessionState state, TurnState turn) {
        this.meters = meters;
        this.spans = spans;
        this.state = state;
        this.turn = turn;
    }

    /** The clock starts now. */
    public Uni<ModelOutcome> around(
            BiFunction<ModelRequest, ReplyListener, Uni<ModelOutcome>> model,
            ModelRequest request,
            ReplyListener listener) {
        started = System.nanoTime();
        Span span = spans.modelCall(state, turn, request.agent());
        return model.apply(request, overhearing(listener))
                .onTermination()
                .invoke((outcome, failure, cancelled) -> ended(span, outcome));
    }

    private ReplyListener overhearing(ReplyListener listener) {
        return new ReplyListener() {
            @Override
            public void delta(boolean thinking, String text) {
                if (!heard) {
                    heard = true;
                    meters.firstToken.record(System.nanoTime() - started, TimeUnit.NANOSECONDS);
                }
                listener.delta(thinking, text);
            }

            @Override
            public void used(Usage usage) {
                used = usage;
                listener.used(usage);
            }
        };
    }

    private void ended(Span span, @Nullable ModelOutcome outcome) {
        String word = "abandoned";
        if (outcome instanceof ModelOutcome.Replied replied) {
            word = "ok";
            used = replied.reply().usage();
            Spans.reply(span, replied.reply());
        } else if (outcome instanceof ModelOutcome.Failed failure) {
            word = failure.kind().name().toLowerCase(Locale.ROOT);
            used = failure.usage();
            Spans.fail(span, failure.code());
            TurnLog.modelFailed(state, turn.id(), failure);
        }
        meters.modelCalls(word).record(System.nanoTime() - started, TimeUnit.NANOSECONDS);
        meters.used(used);
        Spans.usage(span, used);
        Spans.end(span, word);
    }
}
