package dev.roundtrip.service;

import dev.roundtrip.security.Caller;
import dev.roundtrip.store.Session;
import dev.roundtrip.stream.Event;
import dev.roundtrip.stream.EventReader;
import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.Uni;
import java.util.List;
import java.util.function.Function;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.jspecify.annotations.Nullable;

/** The events of a session that one caller may see. They are read at the caller's pace, and nothing is queued. */
public final class EventFeed {
    @Schema(name = "Event")
    public record ListedEvent(
            String id, String event, @Schema(hidden = true) Event data) {}

    public record EventPage(
            List<ListedEvent> events,

            @Schema(description = "The `after` of the next page.") @Nullable
            String nextCursor) {}

    private final Caller caller;
    private final Session session;
    private final EventReader reader;
    private final Viewers viewers;

    EventFeed(Caller caller, Session session, EventReader reader, Viewers viewers) {
        this.caller = caller;
        this.session = session;
        this.reader = reader;
        this.viewers = viewers;
    }

    /** The next events. There may be none even when the feed is behind. */
    public Uni<List<EventReader.Item>> next() {
        return caller.browser() ? reader.next().map(EventFeed::forBrowser) : reader.next();
    }

    /** Whether the log holds entries that have not been read yet. */
    public boolean isBehind() {
        return reader.isBehind();
    }

    /** Whether no further event can follow. */
    public boolean isDone() {
        return reader.isDone();
    }

    /** Whether the caller's token has expired, so that it must be sent no more events. */
    public boolean hasExpired() {
        return System.currentTimeMillis() >= caller.expiresAt();
    }

    public Uni<EventPage> page(int limit) {
        return Multi.createBy()
                .repeating()
                .uni(this::next)
                .whilst(items -> isBehind() && !isDone())
                .onItem()
                .<EventReader.Item>disjoint()
                .map(item -> new ListedEvent(item.id().toString(), item.event().type(), item.event()))
                .select()
                .first(limit + 1L)
                .collect()
                .asList()
                .map(events -> events.size() > limit
                        ? new EventPage(
                                events.subList(0, limit), events.get(limit - 1).id())
                        : new EventPage(events, null));
    }

    /** Creates a viewer, and completes when that viewer calls the {@code Runnable} that it was created with. */
    public Uni<Void> follow(Function<Runnable, Viewer> viewer) {
        return viewers.attach(session, viewer);
    }

    private static List<EventReader.Item> forBrowser(List<EventReader.Item> items) {
        return items.stream()
                .flatMap(
                        item -> item.event().forBrowser().map(event -> new EventReader.Item(item.id(), event)).stream())
                .toList();
    }
}
