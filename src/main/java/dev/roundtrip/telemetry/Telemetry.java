package dev.roundtrip.telemetry;

import dev.roundtrip.redis.RedisHealth;
import dev.roundtrip.tool.catalog.Agents;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.quarkus.runtime.Startup;
import jakarta.inject.Singleton;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Metrics, spans and log lines about turns. It only watches: nothing here decides anything. */
@Startup
@Singleton
public final class Telemetry {
    private final Map<String, Meters> meters = new ConcurrentHashMap<>();
    private final MeterRegistry registry;
    private final Spans spans;

    Telemetry(MeterRegistry registry, Spans spans, Agents agents, RedisHealth redis) {
        this.registry = registry;
        this.spans = spans;
        // Prometheus sees a counter's first step only if it has seen the zero before it.
        agents.all().forEach(toolbox -> meters(toolbox.agent().name()));
        Gauge.builder("roundtrip.redis.refusing", () -> redis.refusal() == null ? 0 : 1)
                .description("1 while the state of Redis makes this replica refuse new turns")
                .register(registry);
    }

    /** For one session, for as long as this replica works on it. */
    public SessionTelemetry watch() {
        return new SessionTelemetry(this, spans);
    }

    Meters meters(String agent) {
        return meters.computeIfAbsent(agent, name -> new Meters(registry, name));
    }
}
