package dev.roundtrip.redis;

import dev.roundtrip.redis.driver.Connector;
import dev.roundtrip.redis.driver.Topology;
import dev.roundtrip.runtime.Scheduler.Timer;
import io.quarkus.runtime.StartupEvent;
import io.quarkus.runtime.configuration.ConfigurationException;
import jakarta.annotation.PreDestroy;
import jakarta.annotation.Priority;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.Default;
import jakarta.inject.Singleton;
import jakarta.interceptor.Interceptor;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.eclipse.microprofile.health.HealthCheck;
import org.eclipse.microprofile.health.HealthCheckResponse;
import org.eclipse.microprofile.health.Readiness;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** Whether Redis is fit to take new turns, going by the last probe of each master. Any thread may ask. */
@Singleton
@Default
@Readiness
public final class RedisHealth implements HealthCheck {
    private static final Logger LOG = Logger.getLogger(RedisHealth.class);
    private static final int FULL_PERCENT = 90;

    private enum State {
        FIT(null),
        FULL("Redis is nearly full."),
        AWAY("Redis is unavailable."),
        UNSUITABLE("Redis is not set up to keep sessions; the service's log says what to change.");

        private final @Nullable String refusal;

        State(@Nullable String refusal) {
            this.refusal = refusal;
        }
    }

    /** The detail names servers, so it is for the log alone. */
    private record Finding(State state, String detail) {}

    private final Connector connector;
    private final Topology topology;
    private final Timer clock;
    private final CompletableFuture<Boolean> answered = new CompletableFuture<>();
    private volatile Finding finding = new Finding(State.AWAY, "Redis has not answered yet");

    RedisHealth(Connector connector, Topology topology) {
        this.connector = connector;
        this.topology = topology;
        clock = connector.loop().every(Topology.TICK_MILLIS, this::update);
    }

    /** Why new turns should be refused right now, in words fit for a caller; null if there is no reason. */
    public @Nullable String refusal() {
        return finding.state().refusal;
    }

    /** A nearly full Redis leaves us ready: running turns need their viewers, and deletes are what makes room. */
    @Override
    public HealthCheckResponse call() {
        var state = finding.state();
        var response = HealthCheckResponse.named("redis").status(state == State.FIT || state == State.FULL);
        return (state.refusal == null ? response : response.withData("refusal", state.refusal)).build();
    }

    /** Comes before the service's own start-up work, which may use Redis. */
    void awaitRedis(@Observes @Priority(Interceptor.Priority.LIBRARY_BEFORE) StartupEvent start) {
        answered.completeOnTimeout(false, 2 * connector.timeoutMillis(), TimeUnit.MILLISECONDS)
                .join();
        var first = finding;
        if (first.state() == State.UNSUITABLE) {
            throw new ConfigurationException(first.detail());
        }
        if (first.state() != State.FIT) {
            LOG.warnf("Starting, but refusing turns for now: %s", first.detail());
        }
    }

    @PreDestroy
    void close() {
        clock.cancel();
    }

    private void update() {
        var latest = examine();
        boolean news = latest.state() == State.UNSUITABLE ? !latest.equals(finding) : latest.state() != finding.state();
        if (answered.isDone() && news && !topology.isClosed()) {
            LOG.log(latest.state() == State.FIT ? Logger.Level.INFO : Logger.Level.WARN, latest.detail());
        }
        finding = latest;
        if (latest.state() != State.AWAY) {
            answered.complete(true);
        }
    }

    private Finding examine() {
        for (var master : topology.masters()) {
            var fault = master.fault();
            if (fault != null) {
                return new Finding(State.UNSUITABLE, fault);
            }
        }
        var outage = topology.outage();
        if (outage != null) {
            return new Finding(State.AWAY, String.valueOf(outage.getMessage()));
        }
        for (var master : topology.masters()) {
            long percent = master.info().percentFull();
            if (percent >= FULL_PERCENT) {
                return new Finding(State.FULL, "Redis at " + master.address() + " uses " + percent + "% of maxmemory");
            }
        }
        return new Finding(State.FIT, "Redis is available");
    }
}
