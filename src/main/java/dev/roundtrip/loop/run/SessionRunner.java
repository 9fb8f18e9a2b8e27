package dev.roundtrip.loop.run;

import dev.roundtrip.loop.Decision;
import dev.roundtrip.loop.InFlight;
import dev.roundtrip.loop.Input;
import dev.roundtrip.redis.RedisUnavailable;
import dev.roundtrip.store.SessionStore;
import dev.roundtrip.telemetry.TurnObserver;
import io.smallrye.mutiny.Uni;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The agent loop of one session, as a Mutiny pipeline: inputs come in, the machine decides, the decision is committed,
 * and only then are its effects started. Each effect is a {@link Uni} whose result comes back as an input.
 *
 * <p>It is this replica's only writer of the session, and runs for as long as it holds the lease or has a caller waiting.
 */
final class SessionRunner {

    private final Inbox inbox;
    private final Decider decider;
    private final Committer committer;
    private final RunningEffects effects;
    private final SessionStore store;
    private final TurnObserver observer;
    private final Placement placement;

    SessionRunner(SessionStore store, Effects work, TurnObserver observer, RunnerEnvironment environment) {
        var inFlight = new InFlight();
        this.inbox = new Inbox(environment.scheduler());
        this.effects = new RunningEffects(work, inFlight, inbox, environment.scheduler(), this::giveUp);
        this.decider = new Decider(store, inFlight, effects, inbox, environment);
        this.committer = new Committer(store, inbox, environment.scheduler());
        this.store = store;
        this.observer = observer;
        this.placement = environment.placement();
    }

    /** Completes when there is nothing left to do. */
    Uni<Void> run() {
        return inbox.batches() // Inputs that are ready together share a commit.
                .onItem()
                .transformToUniAndConcatenate(this::step)
                .select()
                .first(goesOn -> goesOn)
                .onItem()
                .ignoreAsUni();
    }

    private Uni<Boolean> step(List<Input> ready) {
        return committer
                .claimIfDue(ready)
                // The join: each tool result becomes an entry as it lands. With the last one, ToolRound makes them
                // one tool_result message, and the same decision calls the model again.
                .map(decider::decide)
                .call(committer::commit)
                .invoke(this::act)
                .replaceWithVoid()
                .onFailure(OutdatedCopy.class)
                .recoverWithUni(committer::catchUp)
                .onFailure()
                .recoverWithItem(this::stepFailed)
                .map(done -> goesOn());
    }

    /** The decision is in Redis. Only now may anything be sent, or any caller be told. */
    private void act(Decision decision) {
        observer.committed(decision.state(), decision.entries(), decision.ended());
        decider.committed();
        if (store.isOwned()) {
            // The fan-out: all tool calls of a reply are started here, and none waits for another.
            decision.effects().forEach(effect -> effects.start(effect, decision));
        } else if (decision.isLeaving()) {
            placement.handOver(decision.state());
        }
        inbox.wakeAt(decision.wakeAt());
        inbox.confirmCommand();
    }

    private boolean goesOn() {
        cancelWhatIsNotAwaited();
        decider.releaseSlotUnlessOwner();

        if (store.isOwned() || inbox.hasRequests()) {
            return true;
        }
        inbox.close();
        return false;
    }

    void send(Input input) {
        if (input == Input.Notice.DRAIN_TIME_UP) {
            effects.cancelToolCalls();
        }
        inbox.add(input);
    }

    void sessionChanged() {
        if (!store.isOwned()) {
            // At once, and not after a commit that may be stuck: an owner that was replaced must send nothing more.
            cancelWhatIsNotAwaited();
        }
        inbox.add(Input.Notice.SESSION_CHANGED);
    }

    private void cancelWhatIsNotAwaited() {
        effects.keepOnlyAwaitedBy(store.isOwned() ? store.log().state().current() : null);
        observer.stands(store.log().state(), store.isOwned(), decider.isAdmitted());
    }

    private @Nullable Void stepFailed(Throwable failure) {
        giveUp(failure);
        inbox.failCommands(failure);
        return null;
    }

    /** Without the lease, another replica or this one takes the turn over from the log. */
    private void giveUp(Throwable failure) {
        if (!(failure instanceof RedisUnavailable)) {
            observer.broke(store.log().state(), failure);
        }
        store.giveUp();
    }
}
