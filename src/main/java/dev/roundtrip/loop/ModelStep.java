package dev.roundtrip.loop;

import dev.roundtrip.conversation.Citations;
import dev.roundtrip.conversation.Compaction;
import dev.roundtrip.conversation.Context;
import dev.roundtrip.conversation.Edit;
import dev.roundtrip.conversation.Repair;
import dev.roundtrip.conversation.Reply;
import dev.roundtrip.conversation.Usage;
import dev.roundtrip.log.Ending;
import dev.roundtrip.log.Entry;
import dev.roundtrip.log.Phase;
import dev.roundtrip.log.Turn;
import dev.roundtrip.log.TurnState;
import dev.roundtrip.loop.Attempt.Plain;
import dev.roundtrip.loop.Attempt.Repaired;
import dev.roundtrip.loop.Attempt.Summary;
import dev.roundtrip.model.ModelOutcome.Failed;
import dev.roundtrip.model.ModelOutcome.FailureKind;
import dev.roundtrip.model.ModelOutcome.Replied;
import java.util.Optional;

/** The part of the {@link Machine} that gets the next reply: by a plain call, a retry, a summary or a repair. */
record ModelStep(Decision decision, Rules rules, InFlight inFlight, TurnState turn) {
    private static final int MAX_SUMMARY_REFUSALS = 8;
    private static final Attempt AFTER_SUMMARY = Attempt.of(new Plain(true));

    void begin() {
        if (decision.mayStartWork() && citationsAreInTheWay()) {
            store(Edit.of(Repair.CITATIONS));
        }
        start(timelySummary().orElse(Attempt.FIRST));
    }

    private boolean citationsAreInTheWay() {
        boolean formatted = StructuredOutput.schemaOf(turn, rules.agent()) != null
                || rules.agent().request().path("output_config").hasNonNull("format");
        return formatted
                && !turn.citationsOff()
                && Citations.areOn(decision.state().prompt(), decision.state().context());
    }

    /** A summary before the API asks for one. It has to free a quarter of the context to be worth its cost. */
    private Optional<Attempt> timelySummary() {
        long tokens = decision.state().contextTokens();
        if (tokens < rules.agent().compactAt() || turn.summaryFailed()) {
            return Optional.empty();
        }
        Context context = decision.state().context();
        long growth = tokens - decision.state().tokensAfterSummary();
        return Compaction.of(context, turn.id(), false)
                .filter(cut -> 4 * growth >= tokens || 4 * cut.textTokensFreed(context, turn.id()) >= tokens)
                .map(cut -> Attempt.of(new Summary(cut, false, 0)));
    }

    void settle(Phase.AwaitingModel call) {
        if (decision.callsModel()) {
            return;
        }
        Attempt attempt = inFlight.attempt(call);
        if (attempt != null && inFlight.modelOutcome() instanceof Replied replied) {
            replied(attempt, replied.reply());
        } else if (attempt != null && inFlight.modelOutcome() instanceof Failed failure) {
            failed(attempt, failure);
        } else if (attempt == null || decision.isLeaving()) {
            discard(call.summary(), TurnState.TAKEOVER, inFlight.used(call));
        }
    }

    private void replied(Attempt attempt, Reply reply) {
        if (attempt.purpose() instanceof Summary summary) {
            summarised(summary, reply);
        } else if (Ending.REFUSAL.equals(reply.stopReason())) {
            discard(false, Ending.REFUSAL, reply.usage());
            end(Ending.refused(reply.stopDetails()));
        } else {
            Reply usable = decision.state()
                    .callIds()
                    .madeUniqueIn(reply, turn.id() + " " + decision.state().length());
            attempt.edits().forEach(this::store);
            decision.append(new Entry.ModelCompleted(turn.id(), decision.now(), usable, rules.costOf(reply.usage())));
        }
    }

    private void store(Edit edit) {
        decision.append(new Entry.ContextRepaired(turn.id(), decision.now(), edit.repair(), edit.paths()));
    }

    private void summarised(Summary summary, Reply reply) {
        String text = reply.content().answer();
        if (reply.finished() && !text.isBlank()) {
            decision.append(new Entry.ContextCompacted(
                    turn.id(),
                    decision.now(),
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
        boolean inTime = decision.now() + next.pauseMillis(0) < rules.deadline(turn);
        return inTime && next.failures() <= rules.modelRetries() ? Optional.of(next) : Optional.empty();
    }

    private Optional<Attempt> withoutContainer(Attempt attempt, Failed failure) {
        return decision.state().container() == null ? Optional.empty() : attempt.withoutContainer(failure);
    }

    private Optional<Attempt> workAround(Attempt attempt, Failed failure) {
        if (attempt.purpose() instanceof Summary summary) {
            boolean shrink = failure.kind() == FailureKind.TOO_LONG && summary.refusals() < MAX_SUMMARY_REFUSALS;
            return Optional.of(
                    shrink || summary.refusals() == 0
                            ? Attempt.of(new Summary(summary.compaction(), summary.needed(), summary.refusals() + 1))
                            : without(summary));
        }
        boolean summarise =
                failure.kind() == FailureKind.TOO_LONG && attempt.purpose().equals(Attempt.FIRST.purpose());
        return (summarise ? neededSummary() : Optional.<Attempt>empty())
                .or(() -> attempt.repaired(failure, decision.state().context(), turn.id()));
    }

    private void giveUp(Attempt attempt, Failed last) {
        boolean rejected = last.kind() == FailureKind.REJECTED || last.kind() == FailureKind.TOO_LONG;
        Failed cause = rejected && attempt.purpose() instanceof Repaired repaired ? repaired.first() : last;
        end(Ending.failed(
                new Turn.Failure(
                        cause.code(), cause.detail(), cause.kind() == FailureKind.TRANSIENT, cause.requestId()),
                rejected));
    }

    /** If the context turns out to need the summary after all, it gets one more try before anything is cut. */
    private static Attempt without(Summary summary) {
        return summary.needed() ? AFTER_SUMMARY : Attempt.FIRST;
    }

    private Optional<Attempt> neededSummary() {
        return Compaction.of(decision.state().context(), turn.id(), true)
                .map(cut -> Attempt.of(new Summary(cut, true, 0)));
    }

    private void start(Attempt attempt) {
        if (decision.mayStartWork()) {
            decision.callModel(turn, attempt);
        }
    }

    private void discard(boolean summary, String reason, Usage usage) {
        decision.append(
                new Entry.ModelDiscarded(turn.id(), decision.now(), summary, reason, usage, rules.costOf(usage)));
    }

    private void end(Ending ending) {
        Endings.end(decision, turn, ending, inFlight, rules::costOf);
    }
}
