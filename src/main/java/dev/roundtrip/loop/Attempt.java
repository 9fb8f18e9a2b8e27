package dev.roundtrip.loop;

import dev.roundtrip.conversation.Compaction;
import dev.roundtrip.conversation.Context;
import dev.roundtrip.conversation.Edit;
import dev.roundtrip.conversation.Message;
import dev.roundtrip.conversation.Repair;
import dev.roundtrip.model.ModelOutcome.Failed;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One try at getting the model's next reply, and what was tried before it. Nothing of it is stored unless it succeeds.
 *
 * @param failures transient failures so far
 * @param retryAfter how long the API asked us to wait before this try
 */
public record Attempt(
        Purpose purpose, int failures, @Nullable Duration retryAfter) {
    static final Attempt FIRST = of(new Plain(false));

    private static final int MAX_REPAIRS = 8;
    /** An error that names one block at a time must leave some tries for the repairs that take them all. */
    private static final int MAX_NAMED_REPAIRS = 4;

    sealed interface Purpose {}

    /**
     * An ordinary request with the context unchanged. If it was just {@code summarised}, no further summary is tried
     * for this reply.
     */
    record Plain(boolean summarised) implements Purpose {}

    /**
     * A request for a summary. It is {@code needed} if the API found the context too long; otherwise the turn can go on
     * without it.
     */
    record Summary(Compaction compaction, boolean needed, int refusals) implements Purpose {}

    /**
     * The context with some repairs.
     *
     * @param edits in the order in which they are applied
     * @param kept the edits but for the one that is on trial
     * @param tried every combination so far
     * @param first the API's rejection of the context as it is
     * @param latest its rejection of the attempt before this one
     */
    record Repaired(List<Edit> edits, List<Edit> kept, List<List<Edit>> tried, Failed first, Failed latest)
            implements Purpose {
        Attempt next(List<Edit> all, List<Edit> staying, Failed rejection) {
            return of(new Repaired(all, staying, plus(tried, all), first, rejection));
        }
    }

    static Attempt of(Purpose purpose) {
        return new Attempt(purpose, 0, null);
    }

    /**
     * What to try now that this attempt is rejected: the removal of the blocks that the API points to, or else the
     * mildest untried repair that fits and changes something. The last repair stays if the API now objects to something
     * else, since a context can have several faults.
     */
    Optional<Attempt> repaired(Failed rejection, Context context, String turn) {
        Repaired before = purpose instanceof Repaired repaired
                ? repaired
                : new Repaired(List.of(), List.of(), List.of(), rejection, rejection);
        var blame = new Blame(rejection);
        Blame.Suspects suspects = blame.suspects(Edit.apply(before.edits(), context, turn), turn);
        if (suspects.hopeless() || before.tried().size() >= MAX_REPAIRS) {
            return Optional.empty();
        }
        if (!suspects.paths().isEmpty() && before.tried().size() < MAX_NAMED_REPAIRS) {
            List<Edit> edits = plus(before.edits(), Edit.removing(suspects.paths()));
            return Optional.of(before.next(edits, before.edits(), rejection));
        }
        List<Edit> kept = blame.isLike(before.latest()) ? before.kept() : before.edits();
        for (Repair repair : Repair.values()) {
            int place = placeOf(repair, kept);
            var edits = new ArrayList<>(kept);
            edits.add(place, Edit.of(repair));
            Context soFar = Edit.apply(kept.subList(0, place), context, turn);
            boolean untried = !kept.contains(Edit.of(repair)) && !before.tried().contains(edits);
            if (untried && blame.suggests(repair, soFar) && repair.changes(soFar, turn)) {
                return Optional.of(before.next(edits, kept, rejection));
            }
        }
        return Optional.empty();
    }

    /**
     * Puts a repair before harsher ones, which would retell as text what it should drop. It never goes before an edit
     * with paths, because it could shift them.
     */
    private static int placeOf(Repair repair, List<Edit> edits) {
        int place = edits.size();
        while (place > 0
                && edits.get(place - 1).paths() == null
                && edits.get(place - 1).repair().compareTo(repair) > 0) {
            place--;
        }
        return place;
    }

    /**
     * This attempt again without the code container, which is tried once. The API names an expired container in a 400,
     * or answers a bare 500.
     */
    Optional<Attempt> withoutContainer(Failed failure) {
        boolean suspect =
                failure.detail().contains("container") || failure.code().equals("api_error");
        if (!suspect || isSummary() || forgetsContainer()) {
            return Optional.empty();
        }
        List<Edit> edits = plus(edits(), Edit.of(Repair.CONTAINER));
        return Optional.of(of(new Repaired(edits, edits, List.of(edits), failure, failure)));
    }

    public boolean forgetsContainer() {
        return edits().contains(Edit.of(Repair.CONTAINER));
    }

    private static <T> List<T> plus(List<T> list, T last) {
        return Stream.concat(list.stream(), Stream.of(last)).toList();
    }

    Attempt again(Failed failure) {
        return new Attempt(purpose, failures + 1, failure.retryAfter());
    }

    List<Edit> edits() {
        return purpose instanceof Repaired repaired ? repaired.edits() : List.of();
    }

    public boolean isSummary() {
        return purpose instanceof Summary;
    }

    public List<Message> messages(Context context, String turn) {
        if (purpose instanceof Summary summary) {
            return summary.compaction().request(context, summary.refusals());
        }
        return Edit.apply(edits(), context, turn).messages();
    }

    /** The wait before it: what the API asked for, or half a second doubling to eight. The jitter is from 0 to 1. */
    public long pauseMillis(double jitter) {
        if (retryAfter != null) {
            return retryAfter.toMillis() + (long) (250 * jitter);
        }
        return failures == 0 ? 0 : (long) ((500L << Math.min(failures - 1, 4)) * (1 - jitter / 4));
    }
}
