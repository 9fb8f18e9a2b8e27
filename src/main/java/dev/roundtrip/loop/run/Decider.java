package dev.roundtrip.loop.run;

import dev.roundtrip.limit.AgentSlots;
import dev.roundtrip.loop.Decision;
import dev.roundtrip.loop.Effect;
import dev.roundtrip.loop.InFlight;
import dev.roundtrip.loop.Input;
import dev.roundtrip.loop.Machine;
import dev.roundtrip.loop.Rules;
import dev.roundtrip.loop.Standing;
import dev.roundtrip.store.SessionStore;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Puts a batch of inputs to the {@link Machine}, together with whether this replica may run the turn. */
final class Decider {
    private final SessionStore store;
    private final InFlight inFlight;
    private final RunningEffects effects;
    private final Inbox inbox;
    private final RunnerEnvironment environment;
    private AgentSlots.@Nullable Ticket slot;

    Decider(SessionStore store, InFlight inFlight, RunningEffects effects, Inbox inbox, RunnerEnvironment environment) {
        this.store = store;
        this.inFlight = inFlight;
        this.effects = effects;
        this.inbox = inbox;
        this.environment = environment;
    }

    Decision decide(List<Input> ready) {
        ready.forEach(inFlight::take);
        // The pipeline keeps its last batch until the next one, and a result can be large.
        ready.clear();
        Decision decision = withCommand(inbox.oldestCommand());
        if (decision.entries().isEmpty()
                && !(store.isOwned() && decision.state().exists())) {
            store.giveUp();
            return decision;
        }
        boolean leaving = environment.placement().shouldLeave(decision.state());
        decision.stand(leaving ? Standing.LEAVING : Standing.AWAITING_SLOT);
        // A guest only appends its caller's change. The owner, or whoever claims the session next, acts on it.
        boolean guest = !store.isOwned() && (store.isOwnedElsewhere() || leaving);
        if (!guest && Machine.resume(decision, inFlight)) {
            advance(
                    decision,
                    environment.rules().apply(decision.state().created().agent()));
        }
        return decision;
    }

    private Decision withCommand(@Nullable CallerCommand<?> command) {
        Decision decision = newDecision();
        if (command == null || command.applyTo(decision)) {
            return decision;
        }
        command.answerUnchanged(store);
        return newDecision();
    }

    private Decision newDecision() {
        return new Decision(
                store.log().state(),
                store.credentials(),
                environment.scheduler().now(),
                environment.restoredAt());
    }

    private void advance(Decision decision, @Nullable Rules rules) {
        if (rules == null) {
            Machine.withoutAgent(decision);
            return;
        }
        if (slot == null && decision.state().current() != null) {
            slot = environment.slots().enter(rules.agent(), () -> inbox.add(Input.Notice.SLOT_GRANTED));
        }
        if (!decision.isLeaving() && isAdmitted()) {
            decision.stand(Standing.ADMITTED);
        }
        do {
            Machine.advance(decision, rules, inFlight);
        } while (judgeAtOnce(decision));
    }

    /** Most verdicts need no I/O. Using those at once lets a reply and the dispatch of its calls share a commit. */
    private boolean judgeAtOnce(Decision decision) {
        List<Effect> judgements = decision.takeJudgements();
        if (judgements.isEmpty()) {
            return false;
        }
        judgements.forEach(judgement -> effects.start(judgement, decision));
        List<Input> verdicts = inbox.takeVerdicts();
        verdicts.forEach(inFlight::take);
        return !verdicts.isEmpty();
    }

    void committed() {
        inFlight.claimStored();
    }

    boolean isAdmitted() {
        return slot != null && slot.isAdmitted();
    }

    void releaseSlotUnlessOwner() {
        if (slot != null && !store.isOwned()) {
            slot.leave();
            slot = null;
        }
    }
}
