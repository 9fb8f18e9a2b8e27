package dev.roundtrip.turn;

import static java.util.Objects.requireNonNull;

import dev.roundtrip.agent.Limits;
import dev.roundtrip.conversation.Usage;
import dev.roundtrip.model.ModelOutcome;
import dev.roundtrip.model.ModelRequest;
import dev.roundtrip.model.ReplyListener;
import dev.roundtrip.session.CallState;
import dev.roundtrip.session.Draft;
import dev.roundtrip.session.Phase;
import dev.roundtrip.session.Session;
import dev.roundtrip.session.SessionKey;
import dev.roundtrip.session.SessionState;
import dev.roundtrip.session.TurnState;
import dev.roundtrip.telemetry.ModelWatch;
import dev.roundtrip.telemetry.ToolWatch;
import dev.roundtrip.telemetry.Watch;
import dev.roundtrip.tool.Invocation;
import dev.roundtrip.tool.Toolbox;
import io.smallrye.mutiny.Uni;
import io.smallrye.mutiny.subscription.Cancellable;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Does what a plan says: calls the model, guards and tools, and puts what comes of them into the {@link Hand}. */
final class Work {
    private static final String MODEL = "model ";
    private static final String VERDICT = "verdict ";
    private static final int SMALLEST_RESULT = 1000;
    private static final int BATCH_MEDIA_BYTES = 16 << 20;

    /** Results that come this close together share a commit. */
    private static final long GATHER_MILLIS = 5;

    final Hand hand = new Hand();

    private final Map<String, Cancellable> jobs = new HashMap<>();
    private final Services services;
    private final Session session;
    private final Alarm alarm;
    private final Watch watch;

    Work(Services services, Session session, Alarm alarm) {
        this.services = services;
        this.session = session;
        this.alarm = alarm;
        this.watch = services.telemetry().watch();
    }

    /** Starts judging the calls that need it, and answers whether any verdict came at once. */
    boolean judge(Plan plan, Toolbox toolbox) {
        int known = hand.verdicts.size();
        for (CallState call : plan.unjudged) {
            String key = Hand.verdictKey(call);
            if (!jobs.containsKey(VERDICT + key)) {
                String traceparent = watch.traceparent(requireNonNull(plan.state.current()));
                start(VERDICT + key, toolbox.judge(invocation(plan, call, toolbox, traceparent)), verdict -> {
                    watch.judged(plan.state, verdict);
                    hand.verdicts.put(key, verdict);
                    // A verdict that comes at once is used by the plan that asked for it.
                    if (jobs.containsKey(VERDICT + key)) {
                        alarm.ring();
                    }
                });
            }
        }
        plan.unjudged.clear();
        return hand.verdicts.size() > known;
    }

    /** For a plan that has been committed. */
    void perform(Plan plan, @Nullable Toolbox toolbox) {
        watch.committed(plan.state, plan.entries, plan.ended);
        if (toolbox == null || !session.isOwned()) {
            return;
        }
        if (plan.attempt != null) {
            callModel(plan, plan.attempt, toolbox);
        }
        hand.running.addAll(plan.dispatches.keySet());
        plan.dispatches.values().forEach(call -> callTool(plan, call, toolbox));
    }

    private void callModel(Plan plan, Attempt attempt, Toolbox toolbox) {
        SessionState state = plan.state;
        TurnState turn = requireNonNull(state.current());
        var call = new Hand.ModelCall(requireNonNull(state.modelCall()).call(), attempt);
        hand.model = call;
        Draft draft = session.draft(call.position);
        var request = new ModelRequest(
                toolbox.agent(),
                state.promptAsSent(),
                state.asSent(attempt.messages(state.context(), turn.id())),
                attempt.forgetsContainer() ? null : state.container(),
                Output.schemaOf(turn, toolbox.agent()),
                attempt.isSummary());
        var listener = new ReplyListener() {
            @Override
            public void delta(boolean thinking, String text) {
                if (!attempt.isSummary()) {
                    draft.append(thinking, text);
                }
            }

            @Override
            public void used(Usage usage) {
                call.used = usage;
            }
        };
        long pause = attempt.pauseMillis(ThreadLocalRandom.current().nextDouble());
        ModelWatch watched = watch.modelCall(state);
        Uni<Void> ready = pause == 0
                ? session.leaseConfirmed()
                : services.loop().sleep(pause).chain(session::leaseConfirmed);
        Uni<ModelOutcome> reply = ready.chain(() -> watched.around(services.model()::call, request, listener));
        start(MODEL + call.position, reply, outcome -> {
            if (outcome instanceof ModelOutcome.Replied) {
                draft.finish();
            }
            call.outcome = outcome;
            alarm.ring();
        });
    }

    private void callTool(Plan plan, CallState call, Toolbox toolbox) {
        String key = call.key();
        ToolWatch watched = watch.toolCall(plan.state, call.call());
        Invocation invocation = invocation(plan, call, toolbox, watched.traceparent());
        start(key, watched.around(session.leaseConfirmed().chain(() -> toolbox.run(invocation))), outcome -> {
            hand.outcomes.put(key, outcome);
            if (hand.outcomes.size() == hand.running.size()) {
                alarm.ring();
            } else {
                alarm.ringWithin(GATHER_MILLIS);
            }
        });
    }

    private Invocation invocation(Plan plan, CallState call, Toolbox toolbox, @Nullable String traceparent) {
        TurnState turn = requireNonNull(plan.state.current());
        SessionKey key = session.key();
        Limits limits = toolbox.agent().limits();
        String sealed = plan.credentials.get(turn.id());
        return new Invocation(
                call.call(),
                call.call().input().tree(),
                key.tenant(),
                key.id(),
                turn.id(),
                plan.state.created().vars(),
                sealed == null ? Map.of() : services.seal().open(sealed, key.tenant(), key.id()),
                call.idempotencyKey(),
                resultBytes(limits, turn),
                mediaBytes(turn),
                traceparent);
    }

    /** Each call of a reply gets an equal share of the batch. */
    static int resultBytes(Limits limits, TurnState turn) {
        return Math.min(
                limits.resultBytes(),
                Math.max(SMALLEST_RESULT, limits.batchBytes() / turn.calls().size()));
    }

    static int mediaBytes(TurnState turn) {
        return BATCH_MEDIA_BYTES / turn.calls().size();
    }

    private <T> void start(String name, Uni<T> job, Consumer<T> done) {
        var started = job.emitOn(services.loop()).subscribe().with(done, failure -> {
            Runner.LOG.errorf(
                    failure,
                    "A step of session %s broke; its turn will be taken over",
                    session.key().name());
            session.giveUp();
        });
        jobs.put(name, started);
    }

    /** Stops, and forgets, all that the session no longer waits for. */
    void keepOnlyWhatIsAwaited() {
        watch.stands(session.state(), session.isOwned(), hand.admitted);
        Set<String> awaited = session.isOwned() ? awaited(session.state()) : Set.of();
        if (hand.model != null && !awaited.contains(MODEL + hand.model.position)) {
            hand.model = null;
        }
        hand.running.retainAll(awaited);
        hand.outcomes.keySet().retainAll(awaited);
        hand.verdicts.keySet().removeIf(key -> !awaited.contains(VERDICT + key));
        for (String name : Set.copyOf(jobs.keySet())) {
            if (!awaited.contains(name)) {
                requireNonNull(jobs.remove(name)).cancel();
            }
        }
    }

    /** Gives up on the tool calls that have not answered, which leaves them as a crash would. */
    void abandonTools() {
        for (String key : Set.copyOf(hand.running)) {
            if (!hand.outcomes.containsKey(key)) {
                hand.running.remove(key);
                requireNonNull(jobs.remove(key)).cancel();
            }
        }
    }

    private static Set<String> awaited(SessionState state) {
        var awaited = new HashSet<String>();
        TurnState turn = state.current();
        if (turn != null) {
            if (turn.phase() instanceof Phase.AwaitingModel call) {
                awaited.add(MODEL + call.call());
            }
            for (CallState call : turn.calls()) {
                if (call.isInFlight()) {
                    awaited.add(call.key());
                }
                if (call.result() == null && call.asked() == null) {
                    awaited.add(VERDICT + Hand.verdictKey(call));
                }
            }
        }
        return awaited;
    }
}
