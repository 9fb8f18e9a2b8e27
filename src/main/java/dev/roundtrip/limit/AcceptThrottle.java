package dev.roundtrip.limit;

import dev.roundtrip.problem.Problem;
import dev.roundtrip.runtime.EventLoop;
import io.smallrye.mutiny.Uni;
import jakarta.inject.Singleton;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.function.Supplier;

/**
 * Lets a burst of new turns in a few at a time, in order. Each pass of the event loop then stays short, so the running
 * turns' streams, deadlines and lease renewals are not held up behind thousands of starts.
 */
@Singleton
public final class AcceptThrottle {
    private static final int AT_ONCE = 128;

    private final Set<Runnable> waiting = new LinkedHashSet<>();
    private final EventLoop loop;
    private final int maxWaiting;
    private int inside;

    AcceptThrottle(EventLoop loop, TurnConfig config) {
        this.loop = loop;
        this.maxWaiting = config.maxTurns();
    }

    /** If the caller leaves while it waits, the work never starts. */
    public <T> Uni<T> inTurn(Supplier<Uni<? extends T>> work) {
        return Uni.createFrom()
                .emitter(caller -> loop.execute(() -> {
                    Runnable start = () -> Uni.createFrom()
                            .<T>deferred(work)
                            .onTermination()
                            .invoke(this::leave)
                            .subscribe()
                            .with(caller::complete, caller::fail);
                    if (inside < AT_ONCE) {
                        inside++;
                        start.run();
                    } else if (waiting.size() < maxWaiting) {
                        waiting.add(start);
                        caller.onTermination(() -> loop.execute(() -> waiting.remove(start)));
                    } else {
                        caller.fail(
                                Problem.unavailable("overloaded", maxWaiting + " requests already wait to be stored."));
                    }
                }));
    }

    private void leave() {
        if (waiting.isEmpty()) {
            inside--;
        } else {
            loop.later(this::passPlaceOn);
        }
    }

    private void passPlaceOn() {
        if (waiting.isEmpty()) {
            inside--;
            return;
        }
        Runnable next = waiting.iterator().next();
        waiting.remove(next);
        next.run();
    }
}
