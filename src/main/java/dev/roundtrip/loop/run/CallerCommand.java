package dev.roundtrip.loop.run;

import dev.roundtrip.loop.Decision;
import dev.roundtrip.loop.Input;
import dev.roundtrip.store.SessionStore;
import io.smallrye.mutiny.subscription.UniEmitter;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A caller's change to a session, and the caller that waits for it to be stored. */
final class CallerCommand<T> implements Input.Command {
    private final Function<Decision, T> change;
    private final UniEmitter<? super T> caller;
    private @Nullable T result;
    private @Nullable RuntimeException refusal;
    private boolean applied;
    private boolean readSince;
    private boolean answered;

    /** The change only appends to the decision, or throws a {@link Problem}. */
    CallerCommand(Function<Decision, T> change, UniEmitter<? super T> caller) {
        this.change = change;
        this.caller = caller;
    }

    @Override
    public boolean applyTo(Decision decision) {
        refusal = null;
        try {
            result = change.apply(decision);
        } catch (RuntimeException e) {
            refusal = e;
        }
        applied = refusal == null && !decision.entries().isEmpty();
        return applied;
    }

    /** A command that changed nothing has no commit to check its copy of the session, so it needs a fresh read. */
    void answerUnchanged(SessionStore store) {
        if (!readSince) {
            throw new OutdatedCopy();
        }
        answered = true;
        if (refusal != null) {
            caller.fail(refusal);
        } else {
            // It repeats an earlier request, whose commit may not have reached Redis's replicas.
            store.confirmDurable().subscribe().with(confirmed -> caller.complete(result), caller::fail);
        }
    }

    void succeedIfApplied() {
        if (applied) {
            answered = true;
            caller.complete(result);
        }
    }

    /** The decision that it was applied to, if any, was not stored. */
    void readBegins() {
        applied = false;
        readSince = true;
    }

    void fail(Throwable cause) {
        answered = true;
        caller.fail(cause);
    }

    boolean isAnswered() {
        return answered;
    }
}
