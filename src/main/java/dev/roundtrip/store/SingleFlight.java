package dev.roundtrip.store;

import io.smallrye.mutiny.Uni;
import io.smallrye.mutiny.subscription.UniEmitter;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/**
 * Runs a job, never twice at once. Callers that ask during a run share the next run, so each gets one that began after
 * it asked.
 */
final class SingleFlight {
    private final Supplier<Uni<Void>> job;
    private List<UniEmitter<? super Void>> next = new ArrayList<>(0);
    private boolean running;

    SingleFlight(Supplier<Uni<Void>> job) {
        this.job = job;
    }

    Uni<Void> run() {
        return Uni.createFrom().emitter(emitter -> {
            next.add(emitter);
            start();
        });
    }

    private void start() {
        if (running || next.isEmpty()) {
            return;
        }
        running = true;
        List<UniEmitter<? super Void>> served = next;
        next = new ArrayList<>(0);
        Uni.createFrom()
                .<Void>deferred(job::get)
                .onTermination()
                .invoke(() -> running = false)
                .subscribe()
                .with(
                        done -> {
                            served.forEach(emitter -> emitter.complete(null));
                            start();
                        },
                        failure -> {
                            served.forEach(emitter -> emitter.fail(failure));
                            start();
                        });
    }
}
