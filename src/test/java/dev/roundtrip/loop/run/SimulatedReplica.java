package dev.roundtrip.loop.run;

import dev.roundtrip.limit.AgentSlots;
import dev.roundtrip.limit.TurnConfig;
import dev.roundtrip.log.Entry;
import dev.roundtrip.log.SessionState;
import dev.roundtrip.log.TurnState;
import dev.roundtrip.loop.Input;
import dev.roundtrip.telemetry.TurnObserver;
import io.quarkus.runtime.configuration.DurationConverter;
import io.smallrye.config.SmallRyeConfigBuilder;
import java.time.Duration;
import java.util.List;

/** The real {@link SessionRunner} and {@link AgentSlots}, on a fake clock and store. A crash stops it where it is. */
final class SimulatedReplica implements Placement, TurnObserver {
    private static final TurnConfig CONFIG = new SmallRyeConfigBuilder()
            .withConverter(Duration.class, 100, new DurationConverter())
            .withMapping(TurnConfig.class)
            .build()
            .getConfigMapping(TurnConfig.class);

    final FakeClock clock;
    final FakeStore store;

    private final Simulation world;
    private final AgentSlots slots = new AgentSlots(CONFIG);
    private SessionRunner runner;
    private AgentSlots.Ticket rival;
    private boolean alive = true;
    private boolean draining;

    SimulatedReplica(Simulation world) {
        this.world = world;
        clock = new FakeClock(world);
        store = new FakeStore(world, this);
    }

    void send(Input input) {
        if (runner != null) {
            runner.send(input);
            return;
        }
        var environment = new RunnerEnvironment(clock, slots, this, world.restoredAt, agent -> world.rules);
        runner = new SessionRunner(
                store, (effect, decision, progress) -> world.effects.run(this, effect, decision), this, environment);
        runner.send(input);
        runner.run().subscribe().with(ended -> runner = null, failure -> world.failure = failure);
    }

    void sessionChanged() {
        if (runner != null) {
            runner.sessionChanged();
        }
    }

    /** Another session asks for the agent's only slot, or gives it back. */
    void toggleRival() {
        if (rival == null) {
            rival = slots.enter(world.rules.agent(), () -> {});
        } else {
            rival.leave();
            rival = null;
        }
    }

    boolean hasRival() {
        return rival != null;
    }

    void drain(Input.Notice notice) {
        draining = true;
        if (runner != null) {
            runner.send(notice);
        }
    }

    /** A point at which the replica may crash. */
    void boundary() {
        if (alive && world.crashesAt.test(world.boundaries++)) {
            kill();
        }
    }

    void kill() {
        alive = false;
    }

    boolean isAlive() {
        return alive;
    }

    boolean isGone() {
        return !alive || (draining && runner == null);
    }

    boolean isDraining() {
        return draining;
    }

    @Override
    public boolean shouldLeave(SessionState session) {
        return draining;
    }

    @Override
    public void handOver(SessionState session) {}

    @Override
    public void committed(SessionState state, List<Entry> entries, List<TurnState> ended) {}

    @Override
    public void broke(SessionState state, Throwable failure) {
        world.failure = alive ? failure : world.failure;
    }

    @Override
    public void stands(SessionState state, boolean owned, boolean admitted) {
        if (admitted && rival != null && rival.isAdmitted()) {
            world.failure = new AssertionError("Two sessions hold the agent's only slot.");
        }
    }
}
