package dev.roundtrip.loop.run;

import dev.roundtrip.runtime.Scheduler;
import dev.roundtrip.runtime.Scheduler.Timer;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.PriorityQueue;
import java.util.Queue;

/** One replica's thread and timers. Nothing runs until the simulation says so. */
final class FakeClock implements Scheduler {
    /** Long enough for gathering results and for a retry, and far shorter than any limit of a turn. */
    private static final long SHORT_WAIT = 250;

    private record Alarm(long at, int number, Runnable task) {}

    private final Simulation world;
    private final Queue<Runnable> tasks = new ArrayDeque<>();
    private final PriorityQueue<Alarm> alarms =
            new PriorityQueue<>(Comparator.comparingLong(Alarm::at).thenComparingInt(Alarm::number));
    private int alarmsSet;

    FakeClock(Simulation world) {
        this.world = world;
    }

    /** Runs one task that is ready, or lets a short wait pass. Answers whether there was either. */
    boolean tick() {
        if (!tasks.isEmpty()) {
            tasks.remove().run();
            return true;
        }
        if (alarms.isEmpty() || alarms.element().at() > world.now + SHORT_WAIT) {
            return false;
        }
        Alarm alarm = alarms.remove();
        world.now = Math.max(world.now, alarm.at());
        alarm.task().run();
        return true;
    }

    @Override
    public long now() {
        return world.now;
    }

    @Override
    public void execute(Runnable task) {
        task.run();
    }

    @Override
    public void later(Runnable task) {
        tasks.add(task);
    }

    @Override
    public Timer after(long millis, Runnable task) {
        var alarm = new Alarm(world.now + millis, alarmsSet++, task);
        alarms.add(alarm);
        return () -> alarms.remove(alarm);
    }
}
