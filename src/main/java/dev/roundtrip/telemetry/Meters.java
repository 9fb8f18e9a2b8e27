package dev.roundtrip.telemetry;

import dev.roundtrip.conversation.Usage;
import dev.roundtrip.log.Turn.Status;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.util.EnumMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.LongStream;

/** One agent's meters. Every label is a fixed word, or the name of an agent or a tool that the operator set up. */
final class Meters {
    private static final Duration[] BUCKETS = LongStream.of(
                    10, 50, 100, 250, 500, 1000, 2500, 5000, 10_000, 30_000, 60_000, 120_000, 300_000, 600_000)
            .mapToObj(Duration::ofMillis)
            .toArray(Duration[]::new);

    private record ToolLabels(String tool, String outcome) {}

    final AtomicInteger running = new AtomicInteger();
    final AtomicInteger queued = new AtomicInteger();
    final Timer turnDuration;
    final Timer firstToken;
    final Counter takeovers;
    final Counter unknownOutcomes;
    final Counter deniedByGuard;
    final Counter deniedByApprover;
    final Counter invalidCalls;

    private final MeterRegistry registry;
    private final Tags agent;
    private final Map<Status, Counter> turns = new EnumMap<>(Status.class);
    private final Map<String, Timer> modelCalls = new ConcurrentHashMap<>();
    private final Map<ToolLabels, Timer> toolCalls = new ConcurrentHashMap<>();
    private final Counter input;
    private final Counter output;
    private final Counter cacheRead;
    private final Counter cacheWrite;

    Meters(MeterRegistry registry, String name) {
        this.registry = registry;
        agent = Tags.of("agent", name);
        gauge("turns.running", "Turns that this replica runs", running);
        gauge("turns.queued", "Turns that wait here for room under the agent's concurrency", queued);
        for (Status status : Status.values()) {
            if (status.isFinal()) {
                turns(status);
            }
        }
        turnDuration = timer("turn.duration", "From a turn's acceptance to its end, waits included");
        firstToken = timer("model.first.token", "From a model call's start to its first text or thinking");
        takeovers = counter("takeovers", "Turns taken from a replica that did not hand them back");
        unknownOutcomes = counter("tool.unknown.outcomes", "Tool calls that may or may not have taken effect");
        deniedByGuard = denials("guard");
        deniedByApprover = denials("approver");
        invalidCalls = denials("validation");
        input = tokens("input");
        output = tokens("output");
        cacheRead = tokens("cache_read");
        cacheWrite = tokens("cache_write");
    }

    Counter turns(Status outcome) {
        return turns.computeIfAbsent(outcome, key -> counter("turns", "Turns that ended", "outcome", key.word()));
    }

    Timer modelCalls(String outcome) {
        return modelCalls.computeIfAbsent(outcome, key -> timer("model.call", "Tries of a model call", "outcome", key));
    }

    /**
     * The timer for a tool. Use it only for a call that was dispatched, since the name in any other may be the model's
     * invention.
     */
    Timer toolCalls(String tool, String outcome) {
        return toolCalls.computeIfAbsent(
                new ToolLabels(tool, outcome),
                key -> timer("tool.call", "Dispatched tool calls", "tool", key.tool(), "outcome", key.outcome()));
    }

    void used(Usage usage) {
        input.increment((double) usage.inputTokens());
        output.increment((double) usage.outputTokens());
        cacheRead.increment((double) usage.cacheReadInputTokens());
        cacheWrite.increment((double) usage.cacheCreationInputTokens());
    }

    private Counter denials(String source) {
        return counter("tool.denials", "Tool calls that were not allowed to run", "source", source);
    }

    private Counter tokens(String type) {
        return counter("tokens", "Tokens, as the Messages API counts them", "type", type);
    }

    private Counter counter(String name, String help, String... labels) {
        return Counter.builder("roundtrip." + name)
                .description(help)
                .tags(agent.and(labels))
                .register(registry);
    }

    private Timer timer(String name, String help, String... labels) {
        return Timer.builder("roundtrip." + name)
                .description(help)
                .tags(agent.and(labels))
                .serviceLevelObjectives(BUCKETS)
                .register(registry);
    }

    private void gauge(String name, String help, AtomicInteger value) {
        Gauge.builder("roundtrip." + name, value, AtomicInteger::get)
                .description(help)
                .tags(agent)
                .register(registry);
    }
}
