package dev.roundtrip.loop;

import dev.roundtrip.conversation.Reply;
import dev.roundtrip.log.Ending;
import dev.roundtrip.log.Entry;
import dev.roundtrip.log.LeaseAction;
import dev.roundtrip.log.Phase;
import dev.roundtrip.log.Turn.Status;
import dev.roundtrip.log.TurnState;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Decides what a session does next, from its state and what is in flight. It has no clock and does no I/O, so
 * going on after a crash, after an approval and after an ordinary step are all the same code.
 */
public final class Machine {
    public static final int MAX_TAKEOVERS = 5;

    private final Decision decision;
    private final Rules rules;
    private final InFlight inFlight;

    private Machine(Decision decision, Rules rules, InFlight inFlight) {
        this.decision = decision;
        this.rules = rules;
        this.inFlight = inFlight;
    }

    /**
     * Records that a running turn has a new owner, and answers whether more may be decided in the same commit. A takeover
     * is counted in a commit of its own, in case it is the very next step that kills the turn's owners.
     */
    public static boolean resume(Decision decision, InFlight inFlight) {
        TurnState turn = decision.state().current();
        Input.Claimed claimed = inFlight.claimed();
        if (claimed == null || turn == null || turn.status() != Status.RUNNING) {
            return true;
        }
        decision.append(new Entry.TurnResumed(turn.id(), decision.now(), claimed.takeover()));
        decision.keepUntil(decision.now());
        return !claimed.takeover();
    }

    /** Adds to the decision until nothing more can be decided without further input. */
    public static void advance(Decision decision, Rules rules, InFlight inFlight) {
        var machine = new Machine(decision, rules, inFlight);
        int before;
        do {
            before = decision.entries().size();
            machine.step();
        } while (decision.entries().size() > before);
    }

    /** For a session whose agent this replica lacks. If no other replica has it either, its turns fail. */
    public static void withoutAgent(Decision decision) {
        if (decision.isLeaving()) {
            decision.releaseUntil(decision.now());
            return;
        }
        String detail = "The agent " + decision.state().created().agent() + " has been removed.";
        for (TurnState turn : decision.state().unfinished()) {
            Endings.end(decision, turn, Ending.failed("agent_removed", detail), new InFlight(), usage -> null);
        }
        rest(decision, decision.state().created().retentionMillis());
    }

    private void step() {
        TurnState turn = decision.state().current();
        if (turn == null) {
            Duration retention = rules.agent().retention();
            rest(decision, retention == null ? 0 : retention.toMillis());
            return;
        }
        Ending forced = forcedEnding(turn);
        if (forced != null) {
            end(turn, forced);
        } else if (turn.isWaiting()) {
            decision.releaseUntil(rules.waitDeadline(turn));
        } else if (turn.status() == Status.QUEUED) {
            start(turn);
        } else {
            run(turn);
        }
    }

    private void start(TurnState turn) {
        if (decision.mayStartWork()) {
            decision.append(new Entry.TurnStarted(turn.id(), decision.now()));
        } else if (decision.isLeaving()) {
            decision.releaseUntil(decision.now());
        } else {
            decision.keepUntil(0);
        }
    }

    /** The agent loop: ask the model, run its tools, and repeat until it has answered. */
    private void run(TurnState turn) {
        decision.keepUntil(rules.deadline(turn));
        Phase phase = turn.phase();
        if (phase instanceof Phase.Ready) {
            new ModelStep(decision, rules, inFlight, turn).begin();
        } else if (phase instanceof Phase.AwaitingModel call) {
            new ModelStep(decision, rules, inFlight, turn).settle(call);
        } else if (phase instanceof Phase.AwaitingTools) {
            new ToolStep(decision, rules, inFlight, turn).advance();
        } else if (phase instanceof Phase.Answered answered) {
            conclude(turn, answered.reply());
        }
        if (decision.isLeaving() && turn.calls().stream().noneMatch(inFlight::isRunning)) {
            decision.releaseUntil(decision.now());
        }
    }

    private void conclude(TurnState turn, Reply reply) {
        String stopReason = reply.stopReason() == null ? "unknown" : reply.stopReason();
        if (!reply.finished()) {
            end(turn, Ending.incomplete(stopReason));
            return;
        }
        StructuredOutput output = StructuredOutput.of(reply, turn, rules.agent());
        if (output.feedback() == null) {
            end(turn, Ending.completed(stopReason, output.value()));
        } else if (turn.outputRejected() || rules.exhausted(turn) != null) {
            end(turn, Ending.incomplete("invalid_output"));
        } else {
            decision.append(new Entry.OutputRejected(turn.id(), decision.now(), output.feedback()));
        }
    }

    private @Nullable Ending forcedEnding(TurnState turn) {
        if (turn.cancelRequested()) {
            return Ending.CANCELLED;
        }
        if (turn.takeovers() > MAX_TAKEOVERS) {
            return Ending.failed("too_many_takeovers", "The turn lost its replica " + turn.takeovers() + " times.");
        }
        if (turn.status() == Status.QUEUED || turn.phase() instanceof Phase.Answered) {
            return null;
        }
        if (turn.isWaiting()) {
            return decision.now() >= rules.waitDeadline(turn) ? Ending.incomplete("limit_wait") : null;
        }
        // Tools do not run either when the model could not be told of their results.
        String exhausted = turn.phase() instanceof Phase.AwaitingModel ? null : rules.exhausted(turn);
        if (exhausted != null) {
            return Ending.incomplete(exhausted);
        }
        return decision.now() >= rules.deadline(turn) ? Ending.incomplete("limit_duration") : null;
    }

    private void end(TurnState turn, Ending ending) {
        Endings.end(decision, turn, ending, inFlight, rules::costOf);
    }

    private static void rest(Decision decision, long retentionMillis) {
        long expiry = retentionMillis == 0
                ? LeaseAction.Release.NEVER
                : decision.state().updatedAt() + retentionMillis;
        decision.releaseUntil(expiry);
        if (decision.now() >= expiry && decision.entries().isEmpty()) {
            decision.expire();
        }
    }
}
