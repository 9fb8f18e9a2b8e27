package dev.roundtrip.stream;

import dev.roundtrip.runtime.EventLoop;
import dev.roundtrip.store.Replica;
import dev.roundtrip.store.Session;
import dev.roundtrip.store.Sessions;
import dev.roundtrip.store.Signal;
import dev.roundtrip.store.Signals;
import jakarta.inject.Singleton;
import java.util.HashMap;
import java.util.Map;

/** Finds the {@link SessionViewers} of each session that is in use on this replica. */
@Singleton
public final class ViewerHub {
    final LiveReplies replies;
    final EventLoop loop;
    private final Map<Session, SessionViewers> bySession = new HashMap<>();

    public ViewerHub(Sessions sessions, Signals signals, Replica replica, EventLoop loop) {
        this.replies = new LiveReplies(loop, signals, replica);
        this.loop = loop;
        signals.on(
                Signal.TextWanted.class,
                wanted -> sessions.ifInUse(
                        wanted.session(),
                        session -> replies.subscribe(of(session).reply(wanted.call()), wanted)));
        signals.on(
                Signal.TextStreamed.class,
                streamed -> sessions.ifInUse(
                        streamed.session(), session -> of(session).hear(streamed)));
        // Pub/sub can drop a message, so viewers on a replica that is not the owner also poll.
        loop.every(replica.leaseMillis() / 2, () -> bySession.values().forEach(SessionViewers::askForNews));
    }

    /** The caller has the session open. */
    public SessionViewers of(Session session) {
        return bySession.computeIfAbsent(session, first -> {
            var viewers = new SessionViewers(session, this);
            session.addListener(viewers);
            return viewers;
        });
    }

    void remove(Session session) {
        bySession.remove(session);
    }
}
