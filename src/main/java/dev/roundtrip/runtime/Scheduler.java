package dev.roundtrip.runtime;

import io.smallrye.mutiny.Uni;
import java.util.concurrent.Executor;

/** The clock and the single thread that session state lives on. The simulation in the tests has one of its own. */
public interface Scheduler extends Executor {
    /** In milliseconds since the epoch. */
    long now();

    /** Runs the task once the thread has handled the input that is ready now. */
    void later(Runnable task);

    Timer after(long millis, Runnable task);

    default Uni<Void> sleep(long millis) {
        return Uni.createFrom()
                .emitter(emitter -> emitter.onTermination(after(millis, () -> emitter.complete(null))::cancel));
    }

    /** A task that is still to run. */
    interface Timer {
        Timer NONE = () -> {};

        void cancel();
    }
}
