package dev.roundtrip.stream;

import dev.roundtrip.conversation.Delta;
import dev.roundtrip.conversation.StreamedText;
import dev.roundtrip.log.Entry;
import dev.roundtrip.log.Entry.*;
import dev.roundtrip.log.Phase;
import dev.roundtrip.log.SessionLog;
import dev.roundtrip.log.Turn;
import dev.roundtrip.log.TurnState;
import dev.roundtrip.problem.Problem;
import dev.roundtrip.store.Session;
import io.smallrye.mutiny.Uni;
import java.util.ArrayList;
import java.util.List;

/**
 * Reads a session's events from any position on, at the viewer's own pace. It remembers only that position, and queues
 * nothing.
 */
public final class EventReader {
    public record Item(EventId id, Event event) {}

    private final SessionViewers viewers;
    private final Session session;
    private final SessionLog log;
    private final List<String> turns;
    private int position;
    private int offset;
    private long stamp;

    /**
     * With no turns it reads every event. Otherwise it reads only those turns' events, until one of them waits or the
     * last one ends.
     */
    public EventReader(SessionViewers viewers, EventId after, List<String> turns) {
        this.viewers = viewers;
        this.session = viewers.session();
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

    /** The next events. The list can be empty even when the reader is behind, since some entries make no event. */
    public Uni<List<Item>> next() {
        return session.entries(position).map(entries -> {
            var items = new ArrayList<Item>();
            entries.forEach(entry -> read(entry, items));
            Phase.AwaitingModel call = log.state().modelCall();
            TurnState turn = log.state().current();
            if (!isBehind() && call != null && turn != null && wants(turn.id())) {
                read(turn.id(), viewers.reply(call.call()).text, items);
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
        Event event = wanted ? Events.of(entry, log) : null;
        if (event != null) {
            items.add(new Item(place(), event));
        }
    }

    private void read(String turn, StreamedText speech, List<Item> items) {
        for (Delta delta : speech.from(offset)) {
            offset += delta.text().length();
            items.add(new Item(place(), new Event.TextDelta(turn, delta.thinking(), delta.text())));
        }
    }
}
