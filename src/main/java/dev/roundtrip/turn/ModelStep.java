package dev.roundtrip.turn;

import dev.roundtrip.conversation.Citations;
import dev.roundtrip.conversation.Compaction;
import dev.roundtrip.conversation.Context;
import dev.roundtrip.conversation.Edit;
import dev.roundtrip.conversation.Repair;
import dev.roundtrip.conversation.Reply;
import dev.roundtrip.conversation.Usage;
import dev.roundtrip.model.ModelOutcome.Failed;
import dev.roundtrip.model.ModelOutcome.Kind;
import dev.roundtrip.model.ModelOutcome.Replied;
import dev.roundtrip.session.Ending;
import dev.roundtrip.session.Entry;
import dev.roundtrip.session.Phase;
import dev.roundtrip.session.Turn;
import dev.roundtrip.session.TurnState;
import dev.roundtrip.turn.Attempt.Plain;
import dev.roundtrip.turn.Attempt.Repaired;
import dev.roundtrip.turn.Attempt.Summary;
import java.util.Optional;

/** The part of the {@link Machine} that gets the next reply: by a plain call, a retry, a summary or a repair. */
record ModelStep(Plan plan, Rules rules, Hand hand, TurnState turn) {
    private static final int MAX_SUMMARY_REFUSALS = 8;
    private static final Attempt AFTER_SUMMARY = Attempt.of(new Plain(true));

    void begin() {
        if (hand.mayStart() && citationsAreInTheWay()) {
            store(Edit.of(Repair.CITATIONS));
        }
        start(timelySummary().orElse(Attempt.FIRST));
    }

    private boolean citationsAreInTheWay() {
        boolean formatted = Output.schemaOf(turn, rules.agent()) != null
                || rules.agent().request().path("output_config").hasNonNull("format");
        return formatted && !turn.citationsOff() && Citations.areOn(plan.state.prompt(), plan.state.context());
    }

    /** A summary before the API asks for one. It has to free a quarter of the context to be worth its cost. */
    private Optional<Attempt> timelySummary() {
        long tokens = plan.state.contextTokens();
        if (tokens < rules.agent().compactAt() || turn.summaryFailed()) {
            return Optional.empty();
        }
        Context context = plan.state.context();
        long growth = tokens - plan.state.tokensAfterSummary();
        return Compaction.of(context, turn.id(), false)
                .filter(cut -> 4 * growth >= tokens || 4 * cut.textTokensFreed(context, turn.id()) >= tokens)
                .map(cut -> Attempt.of(new Summary(cut, false, 0)));
    }

    void settle(Phase.AwaitingModel call) {
        if (plan.attempt != null) {
            return;
        }
        Hand.ModelCall mine = hand.model;
        if (mine == null || mine.position != call.call()) {
            discard(call.summary(), TurnState.TAKEOVER, Usage.NONE);
        } else if (mine.outcome instanceof Replied replied) {
            replied(mine.attempt, replied.reply());
        } else if (mine.outcome instanceof Failed failure) {
            failed(mine.attempt, failure);
        } else if (hand.leaving) {
            discard(call.summary(), TurnState.TAKEOVER, mine.used);
        }
    }

    private void replied(Attempt attempt, Reply reply) {
        if (attempt.purpose() instanceof Summary summary) {
            summarised(summary, reply);
        } else if (Ending.REFUSAL.equals(reply.stopReason())) {
            discard(false, Ending.REFUSAL, reply.usage());
            end(Ending.refused(reply.stopDetails()));
        } else {
            Reply usable = plan.state.callIds().madeUniqueIn(reply, turn.id() + " " + plan.state.length());
            attempt.edits().forEach(this::store);
            plan.append(new Entry.ModelCompleted(turn.id(), plan.now, usable, rules.costOf(reply.usage())));
        }
    }

    private void store(Edit edit) {
        plan.append(new Entry.ContextRepaired(turn.id(), plan.now, edit.repair(), edit.paths()));
    }

    private void summarised(Summary summary, Reply reply) {
        String text = reply.content().answer();
        if (reply.finished() && !text.isBlank()) {
            plan.append(new Entry.ContextCompacted(
                    turn.id(),
                    plan.now,
                    text,
                    summary.compaction().kept(),
                    reply.usage(),
                    rules.costOf(reply.usage())));
            start(AFTER_SUMMARY);
        } else {
            discard(true, "no_summary", reply.usage());
            start(without(summary));
        }
    }

    private void failed(Attempt attempt, Failed failure) {
        discard(attempt.isSummary(), failure.code(), failure.usage());
        Optional<Attempt> next = switch (failure.kind()) {
            case TRANSIENT -> retry(attempt, failure).or(() -> withoutContainer(attempt, failure));
            case TOO_LONG, REJECTED -> withoutContainer(attempt, failure).or(() -> workAround(attempt, failure));
            case FATAL -> withoutContainer(attempt, failure);
        };
        boolean dispensable = attempt.purpose() instanceof Summary summary && !summary.needed();
        next.or(() -> dispensable ? Optional.of(Attempt.FIRST) : Optional.empty())
                .ifPresentOrElse(this::start, () -> giveUp(attempt, failure));
    }

    private Optional<Attempt> retry(Attempt attempt, Failed failure) {
        Attempt next = attempt.again(failure);
        boolean inTime = plan.now + next.pauseMillis(0) < rules.deadline(turn);
        return inTime && next.failures() <= rules.modelRetries() ? Optional.of(next) : Optional.empty();
    }

    private Optional<Attempt> withoutContainer(Attempt attempt, Failed failure) {
        return plan.state.container() == null ? Optional.empty() : attempt.withoutContainer(failure);
    }

    private Optional<Attempt> workAround(Attempt attempt, Failed failure) {
        if (attempt.purpose() instanceof Summary summary) {
            boolean shrink = failure.kind() == Kind.TOO_LONG && summary.refusals() < MAX_SUMMARY_REFUSALS;
            return Optional.of(
                    shrink || summary.refusals() == 0
                            ? Attempt.of(new Summary(summary.compaction(), summary.needed(), summary.refusals() + 1))
                            : without(summary));
        }
        boolean summarise = failure.kind() == Kind.TOO_LONG && attempt.purpose().equals(Attempt.FIRST.purpose());
        return (summarise ? neededSummary() : Optional.<Attempt>empty())
                .or(() -> attempt.repaired(failure, plan.state.context(), turn.id()));
    }

    private void giveUp(Attempt attempt, Failed last) {
        boolean rejected = last.kind() == Kind.REJECTED || last.kind() == Kind.TOO_LONG;
        Failed cause = rejected && attempt.purpose() instanceof Repaired repaired ? repaired.first() : last;
        end(Ending.failed(
                new Turn.Failure(cause.code(), cause.detail(), cause.kind() == Kind.TRANSIENT, cause.requestId()),
                rejected));
    }

    /** If the context turns out to need the summary after all, it gets one more try before anything is cut. */
    private static Attempt without(Summary summary) {
        return summary.needed() ? AFTER_SUMMARY : Attempt.FIRST;
    }

    private Optional<Attempt> neededSummary() {
        return Compaction.of(plan.state.context(), turn.id(), true).map(cut -> Attempt.of(new Summary(cut, true, 0)));
    }

    private void start(Attempt attempt) {
        if (hand.mayStart()) {
            plan.append(new Entry.ModelStarted(turn.id(), plan.now, attempt.isSummary()));
            plan.attempt = attempt;
        }
    }

    private void discard(boolean summary, String reason, Usage usage) {
        plan.append(new Entry.ModelDiscarded(turn.id(), plan.now, summary, reason, usage, rules.costOf(usage)));
    }

    private void end(Ending ending) {
        Endings.end(plan, turn, ending, hand, rules::costOf);
    }
}
