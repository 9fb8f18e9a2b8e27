package dev.roundtrip.transcript;

import dev.roundtrip.conversation.Blocks;
import dev.roundtrip.conversation.CallOutcome;
import dev.roundtrip.conversation.Message;
import dev.roundtrip.conversation.Message.Role;
import dev.roundtrip.conversation.Prompt;
import dev.roundtrip.conversation.Reply;
import dev.roundtrip.json.RawJson;
import dev.roundtrip.log.Ending;
import dev.roundtrip.log.Entry;
import dev.roundtrip.log.SessionLog;
import dev.roundtrip.log.ToolRound;
import dev.roundtrip.log.Turn;
import dev.roundtrip.problem.Problem;
import dev.roundtrip.store.Session;
import dev.roundtrip.stream.EventId;
import dev.roundtrip.transcript.Transcript.Change;
import dev.roundtrip.transcript.Transcript.Fullness;
import dev.roundtrip.transcript.Transcript.ModelCall;
import dev.roundtrip.transcript.Transcript.TranscriptMessage;
import dev.roundtrip.transcript.check.Label;
import dev.roundtrip.transcript.check.Labels;
import io.smallrye.mutiny.Uni;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads one page of a {@link Transcript}. It reads only the entries between the page's first turn and its last. */
public final class TranscriptReader {
    /** The turn before the page, and how many messages and model calls there were up to its end. */
    private static final Pattern CURSOR = Pattern.compile("(.+)\\.(\\d{1,9})\\.(\\d{1,9})");

    /** A page ends with the turn that takes it past this size. */
    private static final int PAGE_BYTES = 4 << 20;

    private static final class Line {
        final int origin;
        final String turn;
        final Message message;

        /** The call that wrote it, if it is a reply, or else the first call of its turn that read it. */
        @Nullable
        Integer call;

        Line(int origin, String turn, Message message) {
            this.origin = origin;
            this.turn = turn;
            this.message = message;
        }
    }

    private final List<Line> lines = new ArrayList<>();
    private final List<ModelCall> calls = new ArrayList<>();
    private final List<Change> changes = new ArrayList<>();
    private final Map<String, Entry.TurnAccepted> accepted = new HashMap<>();

    /** By turn and {@code tool_use_id}. */
    private final Map<List<String>, CallOutcome> outcomes = new HashMap<>();

    private final Set<String> wanted = new HashSet<>(Set.of(""));
    private ToolRound round = ToolRound.NONE;
    private String version = "";
    private String running = "";
    private @Nullable String filledBy;
    private int messagesBefore;
    private int callNumber;
    private int linesRead;
    private int position;
    private long bytes;

    private TranscriptReader() {}

    /** The session is up to date. Imported messages are on the first page, beside its {@code limit} turns. */
    public static Uni<Transcript> page(Session session, @Nullable String cursor, int limit, @Nullable Long compactAt) {
        var reader = new TranscriptReader();
        String after = cursor == null ? null : reader.resume(session.log(), cursor);
        return reader.read(session, after, limit, new Fullness(session.state().contextTokens(), compactAt));
    }

    private String resume(SessionLog log, String cursor) {
        Matcher place = CURSOR.matcher(cursor);
        if (!place.matches() || !log.hasTurn(place.group(1))) {
            throw Problem.invalid("invalid_cursor", "`cursor` must be the `next_cursor` of the page before.");
        }
        version = log.turn(place.group(1)).agentVersion();
        messagesBefore = Integer.parseInt(place.group(2));
        callNumber = Integer.parseInt(place.group(3));
        return place.group(1);
    }

    private Uni<Transcript> read(Session session, @Nullable String after, int limit, Fullness fullness) {
        SessionLog log = session.log();
        List<Turn> following = log.turns(after, limit + 1);
        List<Turn> turns = following.subList(0, Math.min(limit, following.size()));
        turns.forEach(turn -> wanted.add(turn.id()));
        if (after != null) {
            position =
                    turns.isEmpty() ? log.length() : log.acceptedAt(turns.get(0).id());
        }
        int end = turns.stream()
                .mapToInt(turn -> turn.status().isFinal() ? log.stoppedAt(turn.id()) + 1 : log.length())
                .max()
                .orElse(log.length());
        // Turns that wait behind an unfinished one have nothing to show yet, and their numbers are not known.
        boolean more = following.size() > limit
                && turns.stream().allMatch(turn -> turn.status().isFinal());
        Set<Integer> inContext = log.state().context().origins();
        return session.entries(position, end)
                .select()
                .first(this::take)
                .collect()
                .last()
                .map(done -> {
                    String last = position < end
                            ? filledBy
                            : more ? turns.get(limit - 1).id() : null;
                    String cursor = last == null ? null : last + "." + messageNumber() + "." + callNumber;
                    return new Transcript(labelled(inContext), calls, changes, fullness, cursor);
                });
    }

    /** Answers whether the page had room for the entry. */
    private boolean take(Entry entry) {
        if (filledBy != null) {
            return false;
        }
        if (wanted.contains(entry.turn())) {
            reading(entry).run();
        }
        if (entry instanceof Entry.TurnEnded && entry.turn().equals(running)) {
            linesRead = lines.size();
            filledBy = bytes > PAGE_BYTES ? running : null;
        }
        position++;
        return true;
    }

    private Runnable reading(Entry entry) {
        return switch (entry.kind()) {
            case SESSION_CREATED ->
                () -> version = ((Entry.SessionCreated) entry).prompt().version();
            case MESSAGE_IMPORTED -> () -> say(entry, ((Entry.MessageImported) entry).message());
            case TURN_ACCEPTED -> () -> accepted.put(entry.turn(), (Entry.TurnAccepted) entry);
            case TURN_STARTED -> () -> started(entry);
            case MODEL_DISCARDED -> () -> discarded((Entry.ModelDiscarded) entry);
            case MODEL_COMPLETED -> () -> replied((Entry.ModelCompleted) entry);
            case CONTEXT_COMPACTED -> () -> compacted((Entry.ContextCompacted) entry);
            case CONTEXT_REPAIRED ->
                () -> change(
                        "repaired",
                        entry,
                        ((Entry.ContextRepaired) entry).repair().name().toLowerCase(Locale.ROOT));
            case OUTPUT_REJECTED -> () -> sayAsUser(entry, Blocks.text(((Entry.OutputRejected) entry).feedback()));
            case TOOL_COMPLETED -> () -> answered((Entry.ToolCompleted) entry);
            case TOOL_REPORTED -> () -> reported((Entry.ToolReported) entry);
            case TURN_ENDED -> () -> ended((Entry.TurnEnded) entry);
            case SESSION_FORKED,
                    TURN_RESUMED,
                    CANCEL_REQUESTED,
                    MODEL_STARTED,
                    TOOL_STARTED,
                    TOOL_ASKED,
                    TOOL_ANSWERED,
                    TURN_WAITING -> () -> {};
        };
    }

    private void started(Entry entry) {
        Entry.TurnAccepted turn = Objects.requireNonNull(accepted.get(entry.turn()));
        running = entry.turn();
        sayAsUser(entry, turn.message());
        Prompt upgrade = turn.upgrade();
        if (upgrade != null && !upgrade.version().equals(version)) {
            version = upgrade.version();
            change("upgraded", entry, version);
        }
    }

    private void discarded(Entry.ModelDiscarded call) {
        Integer number = call.reason().equals(Ending.REFUSAL) ? readByNextCall() : null;
        calls.add(new ModelCall(
                number,
                call.turn(),
                event(call),
                messageNumber(),
                call.summary(),
                null,
                null,
                call.reason(),
                call.usage(),
                call.cost(),
                null));
    }

    private void compacted(Entry.ContextCompacted call) {
        calls.add(new ModelCall(
                ++callNumber,
                call.turn(),
                event(call),
                messageNumber(),
                true,
                null,
                null,
                null,
                call.usage(),
                call.cost(),
                null));
        change("compacted", call, call.summary());
    }

    private void replied(Entry.ModelCompleted completed) {
        Reply reply = completed.reply();
        int number = readByNextCall();
        calls.add(new ModelCall(
                number,
                completed.turn(),
                event(completed),
                messageNumber(),
                false,
                reply.model(),
                reply.stopReason(),
                null,
                reply.usage(),
                completed.cost(),
                reply.contextTokens()));
        say(completed, new Message(Role.ASSISTANT, reply.content().json())).call = number;
        round = ToolRound.of(reply, completed.turn(), 0);
    }

    private void answered(Entry.ToolCompleted result) {
        outcomes.put(List.of(result.turn(), result.toolUseId()), result.outcome());
        round.complete(result);
        List<Blocks.ResultBlock> joined = round.joined();
        if (!joined.isEmpty()) {
            sayAsUser(result, RawJson.of(joined));
        }
    }

    private void reported(Entry.ToolReported report) {
        change("reported", report, report.finding() + " " + report.content());
    }

    private void ended(Entry.TurnEnded entry) {
        Ending ending = entry.ending();
        if (Ending.REFUSAL.equals(ending.stopReason())) {
            change("refused", entry, "The model refused this turn, so it left the context.");
        } else if (ending.rejected() && ending.error() != null) {
            change("rejected", entry, ending.error().detail());
        }
    }

    /** Gives the next model call its number, and marks the user messages since the last call as read by it. */
    private int readByNextCall() {
        callNumber++;
        lines.subList(linesRead, lines.size()).stream()
                .filter(line -> line.message.role() == Role.USER)
                .forEach(line -> line.call = callNumber);
        linesRead = lines.size();
        return callNumber;
    }

    private List<TranscriptMessage> labelled(Set<Integer> inContext) {
        List<Label> labels = Labels.of(lines.stream().map(line -> line.message).toList());
        var said = new ArrayList<TranscriptMessage>();
        for (Line line : lines) {
            boolean isReply = line.message.role() == Role.ASSISTANT;
            said.add(new TranscriptMessage(
                    labels.get(said.size())
                            .placed(
                                    messagesBefore,
                                    isReply ? line.call : null,
                                    isReply ? null : line.call,
                                    id -> outcomes.get(List.of(line.turn, id))),
                    line.turn.isEmpty() ? null : line.turn,
                    inContext.contains(line.origin),
                    line.message.content()));
        }
        return said;
    }

    private void sayAsUser(Entry entry, RawJson content) {
        say(entry, new Message(Role.USER, content));
    }

    private Line say(Entry entry, Message message) {
        var line = new Line(position, entry.turn(), message);
        lines.add(line);
        bytes += message.content().size();
        return line;
    }

    private void change(String kind, Entry entry, String detail) {
        changes.add(new Change(kind, entry.turn(), messageNumber(), detail));
    }

    private int messageNumber() {
        return messagesBefore + lines.size();
    }

    private String event(Entry entry) {
        return new EventId(position + 1, 0, entry.at()).toString();
    }
}
