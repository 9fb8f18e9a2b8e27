package dev.roundtrip.turn;

import dev.roundtrip.conversation.ToolCall;
import dev.roundtrip.session.CallState;
import dev.roundtrip.session.Entry;
import dev.roundtrip.session.Entry.RepeatRisk;
import dev.roundtrip.session.Turn.Needs;
import dev.roundtrip.session.Turn.Status;
import dev.roundtrip.session.TurnState;
import dev.roundtrip.tool.ToolOutcome;
import dev.roundtrip.tool.Traits;
import dev.roundtrip.tool.Verdict;
import java.util.HashSet;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The part of the {@link Machine} that takes each of a reply's tool calls from request to result. */
record ToolStep(Plan plan, Rules rules, Hand hand, TurnState turn) {

    void advance() {
        int before = plan.entries.size();
        turn.calls().stream().filter(CallState::isInFlight).toList().forEach(this::settle);
        turn.calls().stream().filter(CallState::awaitsApproval).toList().forEach(this::review);
        boolean busy = startWhatMay();
        if (!busy && plan.entries.size() == before) {
            plan.append(new Entry.TurnWaiting(turn.id(), plan.now, plan.state.view(turn, Status.WAITING)));
        }
    }

    private void settle(CallState call) {
        ToolOutcome outcome = hand.outcomes.get(call.key());
        if (outcome instanceof ToolOutcome.Result result) {
            plan.append(Results.of(turn, plan.now, call, result));
        } else if (outcome instanceof ToolOutcome.Accepted) {
            ask(call, Needs.RESULT, null, null);
        } else if (!isRunning(call) && !traits(call).repeatable()) {
            plan.append(Results.unknown(turn, plan.now, call, Results.CRASHED));
        }
    }

    /** An open question must say what is known by now, or the approver would decide blind. */
    private void review(CallState call) {
        Entry.ToolAsked question = Objects.requireNonNull(call.asked());
        String refusal = repeats().refusal(call, traits(call));
        if (refusal != null) {
            plan.append(Results.notRun(turn, plan.now, call, refusal));
        } else if (!traits(call).repeatable() && repeats().isOutOfDate(call, question)) {
            ask(call, Needs.APPROVAL, question.reason(), repeats().risk(call, traits(call)));
        }
    }

    /** Answers whether any call can get further without an answer from outside. */
    private boolean startWhatMay() {
        long running = turn.calls().stream().filter(this::isRunning).count();
        long room = rules.limits().parallelTools() - running;
        boolean busy = running > 0;
        var occupied = new HashSet<String>();
        for (CallState call : turn.calls()) {
            if (busy && room <= 0) {
                break;
            }
            if (call.result() != null) {
                continue;
            }
            boolean itsTurn = occupied.add(call.call().name()) || !traits(call).serial();
            if (itsTurn && call.asked() == null && !isRunning(call)) {
                busy = true;
                if (hand.mayStart() && room-- > 0) {
                    decide(call);
                }
            }
        }
        return busy;
    }

    private void decide(CallState call) {
        Verdict verdict = call.defect() == null
                ? hand.verdicts.get(Hand.verdictKey(call))
                : new Verdict.Invalid("The call did not run, because its input could not be read: " + call.defect());
        if (verdict == null) {
            plan.unjudged.add(call);
            return;
        }
        String question = verdict instanceof Verdict.Ask ask && !call.approved() ? ask.reason() : null;
        RepeatRisk risk = repeats().risk(call, traits(call));
        String refusal = verdict instanceof Verdict.Deny deny
                ? "Denied: " + deny.reason()
                : verdict instanceof Verdict.Invalid invalid
                        ? invalid.reason()
                        : repeats().refusal(call, traits(call));
        if (call.isInFlight() && (refusal != null || question != null)) {
            plan.append(Results.unknown(turn, plan.now, call, Results.CRASHED));
        } else if (refusal != null) {
            plan.append(Results.notRun(turn, plan.now, call, refusal));
        } else if (question != null || risk != null) {
            ask(call, Needs.APPROVAL, question, risk);
        } else if (traits(call).client()) {
            ask(call, Needs.RESULT, null, null);
        } else {
            dispatch(call);
        }
    }

    private RepeatCheck repeats() {
        return new RepeatCheck(plan.state.unknownCalls(), turn, rules.restoredAt());
    }

    private void dispatch(CallState state) {
        ToolCall call = state.call();
        plan.append(new Entry.ToolStarted(
                turn.id(),
                plan.now,
                call.id(),
                call.name(),
                call.input(),
                traits(state).async()));
        plan.dispatches.put(state.key(), Objects.requireNonNull(turn.call(call.id())));
    }

    private void ask(CallState call, Needs needs, @Nullable String reason, @Nullable RepeatRisk risk) {
        plan.append(new Entry.ToolAsked(turn.id(), plan.now, call.call().id(), needs, reason, risk));
    }

    private boolean isRunning(CallState call) {
        return hand.isRunning(call) || plan.dispatches.containsKey(call.key());
    }

    private Traits traits(CallState call) {
        return rules.traits().apply(call.call().name());
    }
}
