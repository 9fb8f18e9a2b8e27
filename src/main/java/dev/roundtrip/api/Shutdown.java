package dev.roundtrip.api;

import dev.roundtrip.cluster.Drain;
import dev.roundtrip.runtime.EventLoop;
import dev.roundtrip.service.Viewers;
import io.quarkus.runtime.ShutdownDelayInitiatedEvent;
import io.quarkus.runtime.ShutdownEvent;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import org.eclipse.microprofile.health.HealthCheck;
import org.eclipse.microprofile.health.HealthCheckResponse;
import org.eclipse.microprofile.health.Readiness;
import org.jboss.logging.Logger;

/** Stops this replica without loss: it reports unready, hands its turns to other replicas, and then ends its streams. */
@Readiness
@Singleton
final class Shutdown implements HealthCheck {
    private static final Logger LOG = Logger.getLogger(Shutdown.class);

    /** Lets the last responses reach their sockets. */
    private static final long FLUSH_MILLIS = 100;

    private final Drain drain;
    private final Viewers viewers;
    private final EventLoop loop;
    private volatile boolean stopping;

    Shutdown(Drain drain, Viewers viewers, EventLoop loop) {
        this.drain = drain;
        this.viewers = viewers;
        this.loop = loop;
    }

    void onSignal(@Observes ShutdownDelayInitiatedEvent event) {
        stop();
    }

    /** A live reload has no delay phase. */
    void onStop(@Observes ShutdownEvent event) {
        stop();
    }

    private void stop() {
        if (!stopping) {
            stopping = true;
            LOG.info("Handing running turns on");
            drain.run()
                    .invoke(viewers::dismissAll)
                    .chain(() -> loop.sleep(FLUSH_MILLIS))
                    .await()
                    .indefinitely();
        }
    }

    @Override
    public HealthCheckResponse call() {
        return HealthCheckResponse.named("accepting").status(!stopping).build();
    }
}
