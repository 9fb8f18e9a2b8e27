package dev.roundtrip.runtime;

import io.smallrye.mutiny.Uni;
import io.vertx.core.Vertx;
import io.vertx.core.impl.ContextInternal;
import io.vertx.core.impl.VertxInternal;
import jakarta.inject.Singleton;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** The one thread on which sessions, turns and their connections live. */
@Singleton
public final class EventLoop implements Scheduler {
    private final ContextInternal context;

    public EventLoop(Vertx vertx) {
        context = ((VertxInternal) vertx).createEventLoopContext();
    }

    /** Runs the task at once if the caller is on the loop, and hands it over otherwise. */
    @Override
    public void execute(Runnable task) {
        if (context.nettyEventLoop().inEventLoop()) {
            context.dispatch(task);
        } else {
            later(task);
        }
    }

    @Override
    public long now() {
        return System.currentTimeMillis();
    }

    @Override
    public void later(Runnable task) {
        context.runOnContext(ignored -> task.run());
    }

    /** Starts asynchronous work on the loop. */
    public <T> Uni<T> call(Supplier<Uni<? extends T>> work) {
        return Uni.createFrom()
                .emitter(emitter -> execute(() -> {
                    var running = Uni.createFrom().deferred(work).subscribe().with(emitter::complete, emitter::fail);
                    emitter.onTermination(() -> execute(running::cancel));
                }));
    }

    @Override
    public Timer after(long millis, Runnable task) {
        var timer = context.nettyEventLoop().schedule(() -> context.dispatch(task), millis, TimeUnit.MILLISECONDS);
        return () -> timer.cancel(false);
    }

    public Timer every(long millis, Runnable task) {
        var timer = context.nettyEventLoop()
                .scheduleWithFixedDelay(() -> context.dispatch(task), millis, millis, TimeUnit.MILLISECONDS);
        return () -> timer.cancel(false);
    }

    /** Completes once the condition holds, which it checks now and then at this interval. */
    public Uni<Void> until(BooleanSupplier condition, long millis) {
        if (condition.getAsBoolean()) {
            return Uni.createFrom().voidItem();
        }
        return Uni.createFrom()
                .emitter(emitter -> emitter.onTermination(every(millis, () -> {
                    if (condition.getAsBoolean()) {
                        emitter.complete(null);
                    }
                })::cancel));
    }
}
