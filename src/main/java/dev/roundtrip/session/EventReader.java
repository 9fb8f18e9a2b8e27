package dev.roundtrip.session;

import dev.roundtrip.conversation.Delta;
import dev.roundtrip.conversation.Reply;
import dev.roundtrip.conversation.Speech;
import dev.roundtrip.problem.Problem;
import dev.roundtrip.session.Entry.*;
import dev.roundtrip.session.Entry.ToolReported;
import io.smallrye.mutiny.Uni;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads a session's events from any place on, at the viewer's own pace. It holds a place, never a queue. */
public final class EventReader {
    public record Item(EventId id, Event event) {}

    private final Session session;
    private final Log log;
    private final List<String> turns;
    private int position;
    private int offset;
    private long stamp;

    /** Given any turns, it reads only their events, until one of them waits or the last one ends. */
    public EventReader(Session session, EventId after, List<String> turns) {
        this.session = session;
        this.log = session.log();
        this.turns = turns;
        this.position = after.position();
        this.offset = after.offset();
        this.stamp = position == log.length() ? log.lastEntryAt() : after.stamp();
    }

    /** Fails unless an id that a caller gave is a place in the session, whose copy is up to date. */
    public static Uni<Void> requireKnown(Session session, EventId id) {
        boolean within = id.position() <= session.log().length();
        Uni<Boolean> known = !within || id.stamp() == 0 || id.position() == 0
                ? Uni.createFrom().item(within)
                : session.entries(id.position() - 1)
                        .map(entries -> entries.get(0).at() == id.stamp());
        return known.map(found -> {
            if (!found) {
                throw Problem.invalid(
                        "invalid_event_id",
                        "Session " + session.key().id() + " has no event " + id + ". Read it from the start.");
            }
            return null;
        });
    }

    /** The next events. There may be none even when the reader is behind. */
    public Uni<List<Item>> next() {
        return session.entries(position).map(entries -> {
            var items = new ArrayList<Item>();
            entries.forEach(entry -> read(entry, items));
            Phase.AwaitingModel call = log.state().modelCall();
            TurnState turn = log.state().current();
            if (!isBehind() && call != null && turn != null && wants(turn.id())) {
                read(turn.id(), session.draft(call.call()).speech, items);
            }
            return items;
        });
    }

    public EventId place() {
        return new EventId(position, offset, stamp);
    }

    public boolean isBehind() {
        return position < log.length();
    }

    /** Whether no event can follow: its turns are at rest and all of that has been read, or the session is gone. */
    @SuppressWarnings("ReferenceEquality")
    public boolean isDone() {
        if (session.log() != log) {
            return true;
        }
        for (int i = 0; i < turns.size(); i++) {
            Turn.Status status = log.status(turns.get(i));
            boolean stops = status == Turn.Status.WAITING || (status.isFinal() && i == turns.size() - 1);
            if (stops && position > log.stoppedAt(turns.get(i))) {
                return true;
            }
        }
        return false;
    }

    private boolean wants(String turn) {
        return turns.isEmpty() || turns.contains(turn);
    }

    private void read(Entry entry, List<Item> items) {
        boolean wanted = wants(entry.turn());
        if (wanted && entry instanceof ModelCompleted completed) {
            read(entry.turn(), completed.reply().content().speech(), items);
        }
        if (entry instanceof ModelStarted || entry instanceof ModelCompleted || entry instanceof ModelDiscarded) {
            offset = 0;
        }
        position++;
        stamp = entry.at();
        Event event = wanted ? eventOf(entry) : null;
        if (event != null) {
            items.add(new Item(place(), event));
        }
    }

    private void read(String turn, Speech speech, List<Item> items) {
        for (Delta delta : speech.from(offset)) {
            offset += delta.text().length();
            items.add(new Item(place(), new Event.Said(turn, delta.thinking(), delta.text())));
        }
    }

    private @Nullable Event eventOf(Entry entry) {
        String turn = entry.turn();
        long at = entry.at();
        if (entry instanceof TurnAccepted e) {
            return new Event.TurnAccepted(turn, at, e.message());
        } else if (entry instanceof TurnStarted) {
            return new Event.TurnStarted(turn, at);
        } else if (entry instanceof ModelStarted e && !e.summary()) {
            return new Event.ModelStarted(turn, at);
        } else if (entry instanceof ModelDiscarded e && !e.summary()) {
            return new Event.ModelDiscarded(turn, at, e.reason());
        } else if (entry instanceof ModelCompleted e) {
            Reply reply = e.reply();
            return new Event.ModelCompleted(turn, at, reply.content().json(), reply.stopReason(), reply.usage());
        } else if (entry instanceof ToolStarted e) {
            return new Event.ToolStarted(turn, at, e.toolUseId(), e.name(), e.input());
        } else if (entry instanceof ToolAnswered e) {
            return new Event.ToolAnswered(turn, at, e.toolUseId(), e.by(), e.approve(), e.reason());
        } else if (entry instanceof ToolCompleted e) {
            return new Event.ToolCompleted(
                    turn, at, e.toolUseId(), e.name(), e.content(), e.isError(), e.outcome(), e.client());
        } else if (entry instanceof ToolReported e) {
            return new Event.ToolReported(turn, at, e.toolUseId(), e.name(), e.by(), e.content(), e.outcome());
        } else if (entry instanceof ContextCompacted e) {
            return new Event.ContextCompacted(turn, at, e.summary(), e.usage());
        } else if (entry instanceof ContextRepaired e) {
            return new Event.ContextRepaired(turn, at, e.repair(), e.paths());
        } else if (entry instanceof TurnWaiting e) {
            return new Event.TurnStopped(turn, at, e.state());
        } else if (entry instanceof TurnEnded) {
            return new Event.TurnStopped(turn, at, log.endedTurn(turn));
        }
        return null;
    }
}
