package dev.roundtrip.loop;

import dev.roundtrip.log.CallState;
import dev.roundtrip.log.Entry;
import dev.roundtrip.log.Entry.RepeatRisk;
import dev.roundtrip.log.Turn.Needs;
import dev.roundtrip.log.Turn.Status;
import dev.roundtrip.log.TurnState;
import dev.roundtrip.tool.ToolOutcome;
import dev.roundtrip.tool.Traits;
import dev.roundtrip.tool.Verdict;
import java.util.HashSet;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The part of the {@link Machine} that takes each of a reply's tool calls from request to result. */
record ToolStep(Decision decision, Rules rules, InFlight inFlight, TurnState turn) {

    void advance() {
        int before = decision.entries().size();
        turn.calls().stream().filter(CallState::isInFlight).toList().forEach(this::settle);
        turn.calls().stream().filter(CallState::awaitsApproval).toList().forEach(this::review);
        boolean busy = startWhatMay();
        if (!busy && decision.entries().size() == before) {
            decision.append(new Entry.TurnWaiting(
                    turn.id(), decision.now(), decision.state().view(turn, Status.WAITING)));
        }
    }

    private void settle(CallState call) {
        ToolOutcome outcome = inFlight.outcome(call);
        if (outcome instanceof ToolOutcome.ToolResult result) {
            decision.append(ToolResults.of(turn, decision.now(), call, result));
        } else if (outcome instanceof ToolOutcome.Accepted) {
            ask(call, Needs.RESULT, null, null);
        } else if (!isRunning(call) && !traits(call).repeatable()) {
            decision.append(ToolResults.unknown(turn, decision.now(), call, ToolResults.CRASHED));
        }
    }

    /** An open question must say what is known by now, or the approver would decide blind. */
    private void review(CallState call) {
        Entry.ToolAsked question = Objects.requireNonNull(call.asked());
        String refusal = repeats().refusal(call, traits(call));
        RepeatRisk risk = repeats().risk(call, traits(call));
        if (refusal != null) {
            decision.append(ToolResults.withheld(decision, turn, call, refusal));
        } else if (risk != null && !risk.equals(question.risk())) {
            ask(call, Needs.APPROVAL, question.reason(), risk);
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
                if (decision.mayStartWork() && room-- > 0) {
                    decide(call);
                }
            }
        }
        return busy;
    }

    private void decide(CallState call) {
        Verdict verdict = call.defect() == null
                ? inFlight.verdict(call)
                : new Verdict.Invalid("The call did not run, because its input could not be read: " + call.defect());
        if (verdict == null) {
            decision.judge(call);
            return;
        }
        String question = verdict instanceof Verdict.Ask ask && !call.approved() ? ask.reason() : null;
        RepeatRisk risk = repeats().risk(call, traits(call));
        String refusal = verdict instanceof Verdict.Deny deny
                ? "Denied: " + deny.reason()
                : verdict instanceof Verdict.Invalid invalid ? invalid.reason() : null;
        String repeatRefusal = repeats().refusal(call, traits(call));
        if (call.isInFlight() && (refusal != null || question != null)) {
            decision.append(ToolResults.unknown(turn, decision.now(), call, ToolResults.CRASHED));
        } else if (refusal != null) {
            decision.append(ToolResults.notRun(turn, decision.now(), call, refusal));
        } else if (repeatRefusal != null) {
            decision.append(ToolResults.withheld(decision, turn, call, repeatRefusal));
        } else if (question != null || risk != null) {
            ask(call, Needs.APPROVAL, question, risk);
        } else if (traits(call).client()) {
            ask(call, Needs.RESULT, null, null);
        } else {
            decision.callTool(turn, call.call(), traits(call).async());
        }
    }

    private RepeatCheck repeats() {
        return new RepeatCheck(decision, turn);
    }

    private void ask(CallState call, Needs needs, @Nullable String reason, @Nullable RepeatRisk risk) {
        decision.append(
                new Entry.ToolAsked(turn.id(), decision.now(), call.call().id(), needs, reason, risk));
    }

    private boolean isRunning(CallState call) {
        return inFlight.isRunning(call) || decision.callsTool(call);
    }

    private Traits traits(CallState call) {
        return rules.traits().apply(call.call().name());
    }
}
