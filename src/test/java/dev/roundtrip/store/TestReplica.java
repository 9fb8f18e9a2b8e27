package dev.roundtrip.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.conversation.Prompt;
import dev.roundtrip.json.Json;
import dev.roundtrip.json.RawJson;
import dev.roundtrip.log.Entry;
import dev.roundtrip.log.LeaseAction;
import dev.roundtrip.log.SessionKey;
import dev.roundtrip.log.SessionState;
import dev.roundtrip.redis.TestLink;
import dev.roundtrip.stream.ViewerHub;
import io.smallrye.mutiny.Uni;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** One replica's way to its sessions, wired as in the service but without Quarkus. */
public final class TestReplica implements AutoCloseable {
    public final Replica replica = new Replica(Duration.ofMinutes(5));
    final SessionListing listing;

    public final ViewerHub hub;
    private final TestLink link;
    private final Sessions sessions;

    public TestReplica(String url, String... settings) {
        link = new TestLink(url, settings);
        var store = new RedisStore(link.link(), replica);
        var signals = new Signals(link.link(), replica, link.loop());
        var leases = new Leases(store, link.loop(), replica);
        sessions = new Sessions(store, leases, signals, replica, link.loop());
        hub = new ViewerHub(sessions, signals, replica, link.loop());
        listing = new SessionListing(link.link(), link.loop());
    }

    public static Entry created(long at) {
        return new Entry.SessionCreated(at, "agent", Json.object(), Prompt.of(null, null), 0);
    }

    public static Entry accepted(String turn) {
        return new Entry.TurnAccepted(
                turn, 1, RawJson.of(List.of(Map.of("type", "text", "text", "Hi."))), null, null, null, null);
    }

    /** A copy that is up to date. */
    public Session open(SessionKey key) {
        Session session = get(() -> sessions.open(key));
        await(session::sync);
        return session;
    }

    /** Commits as the session's owner. */
    public void append(Session session, Entry... entries) {
        append(session, new LeaseAction.Keep(), entries);
    }

    public void append(Session session, LeaseAction custody, Entry... entries) {
        assertThat(await(() -> {
                    SessionState after = session.state().copy();
                    List.of(entries).forEach(after::apply);
                    return session.writer().commit(new Commit(List.of(entries), after, Map.of(), custody));
                }))
                .isTrue();
    }

    public <T> T await(Supplier<Uni<? extends T>> work) {
        return link.loop().<T>call(work).await().atMost(Duration.ofSeconds(30));
    }

    public <T> T get(Supplier<T> work) {
        return await(() -> Uni.createFrom().item(work.get()));
    }

    public void run(Runnable work) {
        await(() -> Uni.createFrom().voidItem().invoke(work));
    }

    @Override
    public void close() {
        link.close();
    }
}
