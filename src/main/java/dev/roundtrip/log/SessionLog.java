package dev.roundtrip.log;

import static java.util.Objects.requireNonNull;

import dev.roundtrip.log.Entry.*;
import dev.roundtrip.problem.Problem;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What this replica knows of a session's log: its fold, an index of its turns, and only its newest entries. */
public final class SessionLog {
    private static final int RECENT = 256;
    private static final int RECENT_BYTES = 16 << 20;
    private static final int BYTES_PER_TURN = 1500;

    private static final class TurnRecord {
        final int index;
        final int acceptedAt;
        int stoppedAt;

        @Nullable
        Turn ended;

        TurnRecord(int index, int acceptedAt) {
            this.index = index;
            this.acceptedAt = acceptedAt;
        }
    }

    /** The turn that an {@code Idempotency-Key} began, and the digest of its request. */
    public record FirstUse(String turn, String body) {}

    private final SessionState state;
    private final List<Entry> recent = new ArrayList<>();
    private final List<String> turnIds = new ArrayList<>();
    private final Map<String, TurnRecord> turns = new HashMap<>();
    private final Map<String, FirstUse> idempotencyKeys = new HashMap<>();
    private final Map<List<String>, String> answers = new HashMap<>();
    private String head = "";
    private long lastEntryAt;
    private long indexBytes;
    private long recentBytes;

    public SessionLog(SessionKey key) {
        state = new SessionState(key);
    }

    public void append(String commit, Entry entry) {
        addToIndex(entry);
        state.apply(entry);
        head = commit;
        lastEntryAt = entry.at();
        if (recent.size() == 2 * RECENT) {
            recent.subList(0, RECENT).clear();
        }
        if (recentBytes > RECENT_BYTES) {
            forgetRecent();
        } else {
            recent.add(entry);
        }
    }

    private void addToIndex(Entry entry) {
        Runnable change = switch (entry.kind()) {
            case TURN_ACCEPTED -> () -> index((TurnAccepted) entry);
            case TOOL_ANSWERED -> () -> index((ToolAnswered) entry);
            case TURN_WAITING -> () -> recordOf(entry.turn()).stoppedAt = length();
            case TURN_ENDED -> () -> index((TurnEnded) entry);
            case SESSION_CREATED,
                    SESSION_FORKED,
                    MESSAGE_IMPORTED,
                    TURN_STARTED,
                    TURN_RESUMED,
                    CANCEL_REQUESTED,
                    MODEL_STARTED,
                    MODEL_DISCARDED,
                    MODEL_COMPLETED,
                    CONTEXT_COMPACTED,
                    CONTEXT_REPAIRED,
                    OUTPUT_REJECTED,
                    TOOL_STARTED,
                    TOOL_ASKED,
                    TOOL_COMPLETED,
                    TOOL_REPORTED -> () -> {};
        };
        change.run();
    }

    private void index(TurnAccepted accepted) {
        turns.put(accepted.turn(), new TurnRecord(turnIds.size(), length()));
        turnIds.add(accepted.turn());
        if (accepted.idempotency() != null) {
            idempotencyKeys.put(
                    accepted.idempotency().key(),
                    new FirstUse(accepted.turn(), accepted.idempotency().body()));
        }
        // A queued message that is cancelled never enters the context, so only the recent entries would hold it.
        recentBytes += accepted.message().size();
    }

    private void index(ToolAnswered answered) {
        answers.put(answerKey(answered.turn(), answered.toolUseId(), answered.approve() != null), answered.digest());
    }

    private void index(TurnEnded ended) {
        Turn turn = state.view(requireNonNull(state.turn(ended.turn())), ended.ending());
        recordOf(ended.turn()).ended = turn;
        recordOf(ended.turn()).stoppedAt = length();
        indexBytes += BYTES_PER_TURN + turn.text().length();
        for (Turn.Unknown call : turn.unknownCalls()) {
            indexBytes += requireNonNull(call.input()).size();
        }
    }

    public SessionState state() {
        return state;
    }

    public int length() {
        return state.length();
    }

    /** The id of the last commit; empty before the first. */
    public String head() {
        return head;
    }

    /** The entries from this position to the end, or null if they are no longer in memory. */
    @Nullable
    public List<Entry> recentFrom(int position) {
        int first = length() - recent.size();
        return position < first ? null : List.copyOf(recent.subList(position - first, recent.size()));
    }

    public void forgetRecent() {
        recent.clear();
        recentBytes = 0;
    }

    /** Roughly the memory that it holds. */
    public long bytes() {
        if (!state.exists()) {
            return 0;
        }
        var tools = state.prompt().tools();
        var system = state.prompt().system();
        return BYTES_PER_TURN
                + indexBytes
                + state.context().bytes()
                + state.queuedBytes()
                + (tools == null ? 0 : tools.size())
                + (system == null ? 0 : system.size());
    }

    public boolean hasTurn(String id) {
        return turns.containsKey(id);
    }

    public Turn turn(String id) {
        Turn ended = recordOf(id).ended;
        if (ended != null) {
            return ended.withoutReported(state::isReported);
        }
        TurnState turn = requireNonNull(state.turn(id));
        return state.view(turn, turn.status());
    }

    /** A turn that has ended, as it stood then. */
    public Turn endedTurn(String id) {
        return requireNonNull(recordOf(id).ended);
    }

    public long lastEntryAt() {
        return lastEntryAt;
    }

    /** The turns that this one had to queue behind, oldest first. */
    public List<String> turnsAhead(String id) {
        TurnRecord own = recordOf(id);
        int first = own.index;
        while (first > 0
                && (!status(turnIds.get(first - 1)).isFinal() || stoppedAt(turnIds.get(first - 1)) > own.acceptedAt)) {
            first--;
        }
        return List.copyOf(turnIds.subList(first, own.index));
    }

    public Turn.Status status(String id) {
        TurnState turn = state.turn(id);
        return turn == null ? endedTurn(id).status() : turn.status();
    }

    /** Turns in the order they were accepted. */
    public List<Turn> turns(@Nullable String after, int limit) {
        int start = after == null ? 0 : recordOf(after).index + 1;
        return turnIds.subList(start, Math.min(start + limit, turnIds.size())).stream()
                .map(this::turn)
                .toList();
    }

    /** The position of the turn's first entry. */
    public int acceptedAt(String turn) {
        return recordOf(turn).acceptedAt;
    }

    /** The position of the entry with which the turn last began to wait, or ended. */
    public int stoppedAt(String turn) {
        return recordOf(turn).stoppedAt;
    }

    public @Nullable FirstUse firstUse(String idempotencyKey) {
        return idempotencyKeys.get(idempotencyKey);
    }

    /** The digest of the approval, or of the result, that the call was given. */
    public @Nullable String answer(String turn, String toolUseId, boolean approval) {
        return answers.get(answerKey(turn, toolUseId, approval));
    }

    private static List<String> answerKey(String turn, String toolUseId, boolean approval) {
        return List.of(turn, toolUseId, approval ? "approval" : "result");
    }

    private TurnRecord recordOf(String id) {
        TurnRecord turn = turns.get(id);
        if (turn == null) {
            throw Problem.notFound("turn_not_found", "Session " + state.key().id() + " has no such turn.");
        }
        return turn;
    }
}
