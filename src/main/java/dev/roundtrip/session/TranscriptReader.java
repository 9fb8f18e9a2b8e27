package dev.roundtrip.session;

import dev.roundtrip.conversation.Blocks;
import dev.roundtrip.conversation.CallOutcome;
import dev.roundtrip.conversation.Message;
import dev.roundtrip.conversation.Message.Role;
import dev.roundtrip.conversation.Prompt;
import dev.roundtrip.conversation.Reply;
import dev.roundtrip.conversation.ToolCall;
import dev.roundtrip.conversation.check.Label;
import dev.roundtrip.conversation.check.Labels;
import dev.roundtrip.json.RawJson;
import dev.roundtrip.problem.Problem;
import dev.roundtrip.session.Transcript.Call;
import dev.roundtrip.session.Transcript.Change;
import dev.roundtrip.session.Transcript.Fullness;
import dev.roundtrip.session.Transcript.Said;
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

/** Reads one page of a {@link Transcript}, from no other entries than those between its first turn and its last. */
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
    private final List<Call> calls = new ArrayList<>();
    private final List<Change> changes = new ArrayList<>();
    private final Map<String, Entry.TurnAccepted> accepted = new HashMap<>();
    private final Map<String, Entry.ToolCompleted> results = new HashMap<>();
    /** By turn and {@code tool_use_id}. */
    private final Map<List<String>, CallOutcome> outcomes = new HashMap<>();

    private final Set<String> wanted = new HashSet<>(Set.of(""));
    private List<ToolCall> round = List.of();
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

    private String resume(Log log, String cursor) {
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
        Log log = session.log();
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
            readMessage(entry);
            readChange(entry);
        }
        if (entry instanceof Entry.TurnEnded && entry.turn().equals(running)) {
            linesRead = lines.size();
            filledBy = bytes > PAGE_BYTES ? running : null;
        }
        position++;
        return true;
    }

    private void readMessage(Entry entry) {
        if (entry instanceof Entry.MessageImported imported) {
            say(entry, imported.message().role(), imported.message().content());
        } else if (entry instanceof Entry.TurnAccepted turn) {
            accepted.put(turn.turn(), turn);
        } else if (entry instanceof Entry.TurnStarted) {
            running = entry.turn();
            say(entry, Role.USER, acceptance(entry).message());
        } else if (entry instanceof Entry.OutputRejected rejected) {
            say(entry, Role.USER, Blocks.text(rejected.feedback()));
        } else if (entry instanceof Entry.ModelCompleted completed) {
            replied(completed);
        } else if (entry instanceof Entry.ModelDiscarded discarded) {
            Integer number = discarded.reason().equals(Ending.REFUSAL) ? readByNextCall() : null;
            calls.add(new Call(
                    number,
                    entry.turn(),
                    event(entry),
                    messageNumber(),
                    discarded.summary(),
                    null,
                    null,
                    discarded.reason(),
                    discarded.usage(),
                    discarded.cost(),
                    null));
        } else if (entry instanceof Entry.ContextCompacted compacted) {
            calls.add(new Call(
                    ++callNumber,
                    entry.turn(),
                    event(entry),
                    messageNumber(),
                    true,
                    null,
                    null,
                    null,
                    compacted.usage(),
                    compacted.cost(),
                    null));
        } else if (entry instanceof Entry.ToolCompleted result) {
            answered(result);
        }
    }

    private void replied(Entry.ModelCompleted completed) {
        Reply reply = completed.reply();
        int number = readByNextCall();
        calls.add(new Call(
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
        say(completed, Role.ASSISTANT, reply.content().json()).call = number;
        round = reply.calls();
        results.clear();
    }

    private void answered(Entry.ToolCompleted last) {
        results.put(last.toolUseId(), last);
        outcomes.put(List.of(last.turn(), last.toolUseId()), last.outcome());
        if (results.size() == round.size()) {
            List<Blocks.Result> blocks = round.stream()
                    .map(call -> SessionState.resultOf(call, Objects.requireNonNull(results.get(call.id()))))
                    .toList();
            say(last, Role.USER, RawJson.of(blocks));
        }
    }

    private void readChange(Entry entry) {
        if (entry instanceof Entry.ContextCompacted compacted) {
            change("compacted", entry, compacted.summary());
        } else if (entry instanceof Entry.ContextRepaired repaired) {
            change("repaired", entry, repaired.repair().name().toLowerCase(Locale.ROOT));
        } else if (entry instanceof Entry.ToolReported report) {
            change("reported", entry, report.finding() + " " + report.content());
        } else if (entry instanceof Entry.SessionCreated created) {
            version = created.prompt().version();
        } else if (entry instanceof Entry.TurnStarted) {
            Prompt upgrade = acceptance(entry).upgrade();
            if (upgrade != null && !upgrade.version().equals(version)) {
                version = upgrade.version();
                change("upgraded", entry, version);
            }
        } else if (entry instanceof Entry.TurnEnded ended) {
            Ending ending = ended.ending();
            if (Ending.REFUSAL.equals(ending.stopReason())) {
                change("refused", entry, "The model refused this turn, so it left the context.");
            } else if (ending.rejected() && ending.error() != null) {
                change("rejected", entry, ending.error().detail());
            }
        }
    }

    /** Numbers a call, which is the first to read the messages since the last one. */
    private int readByNextCall() {
        callNumber++;
        lines.subList(linesRead, lines.size()).stream()
                .filter(line -> line.message.role() == Role.USER)
                .forEach(line -> line.call = callNumber);
        linesRead = lines.size();
        return callNumber;
    }

    private List<Said> labelled(Set<Integer> inContext) {
        List<Label> labels = Labels.of(lines.stream().map(line -> line.message).toList());
        var said = new ArrayList<Said>();
        for (Line line : lines) {
            boolean isReply = line.message.role() == Role.ASSISTANT;
            said.add(new Said(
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

    private Line say(Entry entry, Role role, RawJson content) {
        var line = new Line(position, entry.turn(), new Message(role, content));
        lines.add(line);
        bytes += content.size();
        return line;
    }

    private void change(String kind, Entry entry, String detail) {
        changes.add(new Change(kind, entry.turn(), messageNumber(), detail));
    }

    private Entry.TurnAccepted acceptance(Entry entry) {
        return Objects.requireNonNull(accepted.get(entry.turn()));
    }

    private int messageNumber() {
        return messagesBefore + lines.size();
    }

    private String event(Entry entry) {
        return new EventId(position + 1, 0, entry.at()).toString();
    }
}
