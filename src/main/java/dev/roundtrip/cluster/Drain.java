package dev.roundtrip.cluster;

import dev.roundtrip.limit.TurnConfig;
import dev.roundtrip.loop.Input;
import dev.roundtrip.loop.run.SessionRunners;
import dev.roundtrip.runtime.EventLoop;
import io.smallrye.mutiny.Uni;
import jakarta.inject.Singleton;
import java.time.Duration;

/** Hands every session on before this replica stops. Tools in flight finish first, if they can in time. */
@Singleton
public final class Drain {
    private static final long POLL_MILLIS = 20;
    private static final Duration HAND_BACK = Duration.ofSeconds(3);

    private final SessionRunners runners;
    private final Fleet fleet;
    private final Duration drainTime;
    private final EventLoop loop;

    Drain(SessionRunners runners, Fleet fleet, TurnConfig config, EventLoop loop) {
        this.runners = runners;
        this.fleet = fleet;
        this.drainTime = config.drain();
        this.loop = loop;
    }

    public Uni<Void> run() {
        return loop.call(() -> {
            fleet.drain();
            runners.sendToAll(Input.Notice.DRAINING);
            return emptiedWithin(drainTime)
                    .invoke(() -> runners.sendToAll(Input.Notice.DRAIN_TIME_UP))
                    .chain(() -> emptiedWithin(HAND_BACK));
        });
    }

    private Uni<Void> emptiedWithin(Duration time) {
        long deadline = System.nanoTime() + time.toNanos();
        return loop.until(() -> runners.areIdle() || System.nanoTime() - deadline > 0, POLL_MILLIS);
    }
}
