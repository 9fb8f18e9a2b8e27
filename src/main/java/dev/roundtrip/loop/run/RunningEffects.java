package dev.roundtrip.loop.run;

import dev.roundtrip.log.TurnState;
import dev.roundtrip.loop.Decision;
import dev.roundtrip.loop.Effect;
import dev.roundtrip.loop.InFlight;
import dev.roundtrip.loop.Input;
import dev.roundtrip.runtime.Scheduler;
import io.smallrye.mutiny.subscription.Cancellable;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The subscriptions to a session's effects. It merges their results back into the inbox. */
final class RunningEffects {
    private final IdentityHashMap<Effect, Cancellable> subscriptions = new IdentityHashMap<>(4);
    private final Set<Effect> unansweredTools = Collections.newSetFromMap(new IdentityHashMap<>(4));
    private final Effects work;
    private final InFlight inFlight;
    private final Inbox inbox;
    private final Scheduler scheduler;
    private final Consumer<Throwable> onFailure;

    RunningEffects(Effects work, InFlight inFlight, Inbox inbox, Scheduler scheduler, Consumer<Throwable> onFailure) {
        this.work = work;
        this.inFlight = inFlight;
        this.inbox = inbox;
        this.scheduler = scheduler;
        this.onFailure = onFailure;
    }

    /** Does nothing for an effect that is already under way. */
    void start(Effect effect, Decision decision) {
        if (!inFlight.start(effect)) {
            return;
        }
        if (effect instanceof Effect.CallTool) {
            unansweredTools.add(effect);
        }
        Cancellable subscription = work.run(effect, decision, inbox::addQuietly)
                .emitOn(scheduler)
                .onTermination()
                .invoke(() -> unansweredTools.remove(effect))
                .subscribe()
                .with(this::deliver, onFailure);
        subscriptions.put(effect, subscription);
    }

    private void deliver(Input.Result result) {
        if (result instanceof Input.ToolReturned && !unansweredTools.isEmpty()) {
            inbox.addAndGather(result);
        } else {
            inbox.add(result);
        }
    }

    void cancelToolCalls() {
        List.copyOf(unansweredTools).forEach(this::cancel);
    }

    /** Cancels, and forgets, all that the stored turn does not wait for. */
    void keepOnlyAwaitedBy(@Nullable TurnState turn) {
        inFlight.keepOnlyAwaitedBy(turn);
        if (turn == null) {
            inbox.dropResults();
        }
        for (Effect effect : List.copyOf(subscriptions.keySet())) {
            if (!inFlight.awaits(effect)) {
                cancel(effect);
            }
        }
    }

    private void cancel(Effect effect) {
        Objects.requireNonNull(subscriptions.remove(effect)).cancel();
    }
}
