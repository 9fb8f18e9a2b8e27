package dev.roundtrip.loop.run;

import static java.util.Objects.requireNonNull;

import dev.roundtrip.conversation.Usage;
import dev.roundtrip.log.CallState;
import dev.roundtrip.log.SessionKey;
import dev.roundtrip.log.SessionState;
import dev.roundtrip.log.TurnState;
import dev.roundtrip.loop.Attempt;
import dev.roundtrip.loop.Decision;
import dev.roundtrip.loop.Effect;
import dev.roundtrip.loop.Input;
import dev.roundtrip.loop.StructuredOutput;
import dev.roundtrip.loop.ToolResults;
import dev.roundtrip.model.ModelClient;
import dev.roundtrip.model.ModelOutcome;
import dev.roundtrip.model.ModelRequest;
import dev.roundtrip.model.ReplyListener;
import dev.roundtrip.runtime.EventLoop;
import dev.roundtrip.security.CredentialSeal;
import dev.roundtrip.store.Session;
import dev.roundtrip.stream.LiveReply;
import dev.roundtrip.stream.ViewerHub;
import dev.roundtrip.telemetry.ModelCallTelemetry;
import dev.roundtrip.telemetry.SessionTelemetry;
import dev.roundtrip.telemetry.ToolCallTelemetry;
import dev.roundtrip.tool.Invocation;
import dev.roundtrip.tool.catalog.Agents;
import dev.roundtrip.tool.catalog.PreparedCall;
import dev.roundtrip.tool.catalog.Toolbox;
import io.smallrye.mutiny.Uni;
import jakarta.inject.Singleton;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;

/** Carries out one session's effects: it calls the model, the guards and the tools. */
public final class EffectRunner implements Effects {
    private final Session session;
    private final SessionTelemetry telemetry;
    private final Clients clients;

    /** By the call's key, from its verdict until it is sent. A call is always judged here before it is sent from here. */
    private final Map<String, PreparedCall> judged = new HashMap<>();

    EffectRunner(Session session, SessionTelemetry telemetry, Clients clients) {
        this.session = session;
        this.telemetry = telemetry;
        this.clients = clients;
    }

    /** What the effects of all sessions share. */
    @Singleton
    record Clients(Agents agents, ModelClient model, CredentialSeal seal, ViewerHub viewers, EventLoop loop) {}

    @Override
    public Uni<Input.Result> run(Effect effect, Decision decision, Consumer<Input.Result> progress) {
        Toolbox toolbox =
                requireNonNull(clients.agents().find(decision.state().created().agent()));
        if (effect instanceof Effect.CallModel call) {
            // The last round is over, and what is left of it was never sent.
            judged.clear();
            return callModel(call, decision.state(), toolbox, progress);
        }
        return effect instanceof Effect.JudgeCall judge
                ? judge(judge.call(), decision, toolbox)
                : callTool(((Effect.CallTool) effect).call(), decision.state());
    }

    private Uni<Input.Result> callModel(
            Effect.CallModel call, SessionState state, Toolbox toolbox, Consumer<Input.Result> progress) {
        TurnState turn = requireNonNull(state.current());
        Attempt attempt = call.attempt();
        var request = new ModelRequest(
                toolbox.agent(),
                state.promptAsSent(),
                state.asSent(attempt.messages(state.context(), turn.id())),
                attempt.forgetsContainer() ? null : state.container(),
                StructuredOutput.schemaOf(turn, toolbox.agent()),
                attempt.isSummary());
        LiveReply live = clients.viewers().of(session).reply(call.position());
        var listener = new ReplyListener() {
            @Override
            public void delta(boolean thinking, String text) {
                if (!attempt.isSummary()) {
                    live.append(thinking, text);
                }
            }

            @Override
            public void used(Usage usage) {
                progress.accept(new Input.TokensUsed(call.position(), usage));
            }
        };
        long pause = attempt.pauseMillis(ThreadLocalRandom.current().nextDouble());
        ModelCallTelemetry measured = telemetry.modelCall(state);
        Uni<Void> ready = pause == 0
                ? session.writer().leaseConfirmed()
                : clients.loop().sleep(pause).chain(session.writer()::leaseConfirmed);
        return ready.chain(() -> measured.around(clients.model()::call, request, listener))
                .map(outcome -> {
                    if (outcome instanceof ModelOutcome.Replied) {
                        live.finish();
                    }
                    return new Input.ModelReturned(call.position(), outcome);
                });
    }

    private Uni<Input.Result> judge(CallState call, Decision decision, Toolbox toolbox) {
        return toolbox.prepare(invocation(call, decision, toolbox))
                .emitOn(clients.loop())
                .invoke(prepared -> judged.put(call.key(), prepared))
                .chain(PreparedCall::judge)
                .emitOn(clients.loop())
                .invoke(verdict -> telemetry.judged(decision.state(), verdict))
                .map(verdict -> new Input.CallJudged(call, verdict));
    }

    private Uni<Input.Result> callTool(CallState call, SessionState state) {
        PreparedCall prepared = requireNonNull(judged.remove(call.key()));
        ToolCallTelemetry measured = telemetry.toolCall(state, call.call());
        return measured.around(session.writer()
                        .leaseConfirmed()
                        .chain(() -> prepared.run(call.idempotencyKey(), measured.traceparent())))
                .map(outcome -> new Input.ToolReturned(call, outcome));
    }

    private Invocation invocation(CallState call, Decision decision, Toolbox toolbox) {
        TurnState turn = requireNonNull(decision.state().current());
        SessionKey key = session.key();
        String sealed = decision.credentials().get(turn.id());
        return new Invocation(
                call.call(),
                call.call().input().tree(),
                key.tenant(),
                key.id(),
                turn.id(),
                decision.state().created().vars(),
                sealed == null ? Map.of() : clients.seal().open(sealed, key.tenant(), key.id()),
                call.idempotencyKey(),
                ToolResults.textBytes(toolbox.agent().limits(), turn),
                ToolResults.mediaBytes(turn),
                telemetry.traceparent(turn));
    }
}
