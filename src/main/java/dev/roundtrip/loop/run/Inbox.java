package dev.roundtrip.loop.run;

import dev.roundtrip.loop.Input;
import dev.roundtrip.problem.Problem;
import dev.roundtrip.runtime.Scheduler;
import dev.roundtrip.runtime.Scheduler.Timer;
import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.Uni;
import io.smallrye.mutiny.subscription.UniEmitter;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** Queues a session's inputs, and hands them to its runner in batches. */
final class Inbox {
    /** Tool results that come this close together share a commit. */
    private static final long GATHER_MILLIS = 5;

    private static final int MAX_COMMANDS = 1000;

    private final Scheduler scheduler;
    /** A command stays here until it is answered, since it is tried again whenever the session has moved on. */
    private final Queue<CallerCommand<?>> commands = new ArrayDeque<>(2);

    private List<Input> inputs = new ArrayList<>();
    private boolean ready;
    private @Nullable UniEmitter<? super Void> idleRunner;
    private Timer gathering = Timer.NONE;
    private Timer deadline = Timer.NONE;
    private long deadlineAt;

    Inbox(Scheduler scheduler) {
        this.scheduler = scheduler;
    }

    /** On each request, waits until there is something to decide on, and gives all inputs but commands. */
    Multi<List<Input>> batches() {
        return Multi.createBy()
                .repeating()
                .uni(() -> untilReady().map(woken -> takeBatch()))
                .indefinitely();
    }

    void add(Input input) {
        if (!(input instanceof CallerCommand<?> command)) {
            inputs.add(input);
        } else if (commands.size() < MAX_COMMANDS) {
            commands.add(command);
        } else {
            command.fail(new Problem(429, "session_busy", "Too many requests are changing this session at once."));
        }
        wake();
    }

    /** For a tool result whose siblings may be just behind it. */
    void addAndGather(Input input) {
        inputs.add(input);
        if (gathering.equals(Timer.NONE)) {
            gathering = scheduler.after(GATHER_MILLIS, this::wake);
        }
    }

    /** For an input that calls for no decision, but that the next one should know of. */
    void addQuietly(Input input) {
        inputs.add(input);
    }

    /** Replaces the last such time. 0 is never. */
    void wakeAt(long time) {
        if (time != deadlineAt) {
            deadline.cancel();
            deadlineAt = time;
            deadline = time == 0
                    ? Timer.NONE
                    : scheduler.after(time - scheduler.now() + 1, () -> {
                        deadlineAt = 0;
                        add(Input.Notice.DEADLINE);
                    });
        }
    }

    /** The verdicts that came while a decision was being made, which that decision can still use. */
    List<Input> takeVerdicts() {
        var verdicts = new ArrayList<Input>();
        inputs.removeIf(input -> input instanceof Input.CallJudged && verdicts.add(input));
        ready = !inputs.isEmpty();
        return verdicts;
    }

    void dropResults() {
        inputs.removeIf(Input.Result.class::isInstance);
    }

    /** Whether a caller waits, or the session is to be claimed. */
    boolean hasRequests() {
        return hasCommands() || inputs.contains(Input.Notice.DUE);
    }

    /** A decision takes one command, so that each can be refused alone. */
    @Nullable
    CallerCommand<?> oldestCommand() {
        return hasCommands() ? commands.element() : null;
    }

    /** The decision that holds the oldest command, if it held one, is stored. */
    void confirmCommand() {
        if (hasCommands()) {
            commands.element().succeedIfApplied();
        }
    }

    /** A read begins now, so it will show all that was stored before these commands came. */
    void readBegins() {
        commands.forEach(CallerCommand::readBegins);
    }

    void failCommands(Throwable failure) {
        while (!commands.isEmpty()) {
            commands.remove().fail(failure);
        }
    }

    void close() {
        gathering.cancel();
        deadline.cancel();
    }

    private boolean hasCommands() {
        while (!commands.isEmpty() && commands.element().isAnswered()) {
            commands.remove();
        }
        return !commands.isEmpty();
    }

    private Uni<Void> untilReady() {
        return ready || hasCommands()
                ? Uni.createFrom().voidItem()
                : Uni.createFrom().emitter(runner -> idleRunner = runner);
    }

    /** The runner goes on after the event loop has read its other input, so that news which came together is one batch. */
    private void wake() {
        ready = true;
        UniEmitter<? super Void> runner = idleRunner;
        if (runner != null) {
            idleRunner = null;
            scheduler.later(() -> runner.complete(null));
        }
    }

    private List<Input> takeBatch() {
        List<Input> batch = inputs;
        inputs = new ArrayList<>();
        ready = false;
        gathering.cancel();
        gathering = Timer.NONE;

        return batch;
    }
}
