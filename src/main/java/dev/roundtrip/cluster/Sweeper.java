package dev.roundtrip.cluster;

import dev.roundtrip.limit.AgentSlots;
import dev.roundtrip.log.SessionKey;
import dev.roundtrip.loop.run.SessionRunners;
import dev.roundtrip.runtime.EventLoop;
import dev.roundtrip.store.Replica;
import dev.roundtrip.store.Sessions;
import dev.roundtrip.store.Signal;
import dev.roundtrip.store.Signals;
import io.quarkus.runtime.Startup;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;

/** Finds sessions that need an owner: their lease ran out, they were handed back, or a wait or retention is over. */
@Startup
@Singleton
final class Sweeper {
    private static final long PERIOD_MILLIS = 1000;
    private static final long BACKLOG_PERIOD_MILLIS = 100;
    private static final int BATCH = 32;

    private final Sessions sessions;
    private final SessionRunners runners;
    private final Fleet fleet;
    private final AgentSlots slots;
    private final EventLoop loop;
    private final long graceMillis;

    Sweeper(
            Sessions sessions,
            SessionRunners runners,
            Fleet fleet,
            AgentSlots slots,
            Signals signals,
            Replica replica,
            EventLoop loop) {
        this.sessions = sessions;
        this.runners = runners;
        this.fleet = fleet;
        this.slots = slots;
        this.loop = loop;
        this.graceMillis = replica.leaseMillis() / 4;
        signals.on(Signal.Due.class, due -> claim(due.session()));
        // Replicas sweep at different moments, so a dead one's turns spread over them.
        long phase = ThreadLocalRandom.current().nextLong(PERIOD_MILLIS);
        for (int partition = 0; partition < Sessions.PARTITIONS; partition++) {
            sweepAfter((phase + partition % 4 * PERIOD_MILLIS / 4) % PERIOD_MILLIS, partition, true);
        }
    }

    private void sweepAfter(long millis, int partition, boolean wasReachable) {
        loop.after(
                millis,
                () -> sessions.due(partition, BATCH)
                        .subscribe()
                        .with(
                                due -> found(partition, due, wasReachable),
                                failure -> sweepAfter(PERIOD_MILLIS / 2, partition, false)));
    }

    private void found(int partition, List<SessionKey> due, boolean wasReachable) {
        if (!wasReachable) {
            // No one could renew while Redis was away, so live owners get the time to do that first.
            sweepAfter(graceMillis, partition, true);
            return;
        }
        due.forEach(this::claim);
        sweepAfter(due.size() == BATCH ? BACKLOG_PERIOD_MILLIS : PERIOD_MILLIS, partition, true);
    }

    private void claim(SessionKey key) {
        if (!fleet.isDraining() && !slots.isFull()) {
            runners.claimIfDue(key);
        }
    }
}
