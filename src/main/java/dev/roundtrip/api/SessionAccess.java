package dev.roundtrip.api;

import dev.roundtrip.log.SessionKey;
import dev.roundtrip.store.Session;
import dev.roundtrip.store.Sessions;
import io.smallrye.mutiny.Uni;
import jakarta.inject.Singleton;
import java.util.function.Function;

/** Keeps a session open, on the event loop, while a request works with it. */
@Singleton
public final class SessionAccess {
    private final Sessions sessions;

    SessionAccess(Sessions sessions) {
        this.sessions = sessions;
    }

    /** The session exists, and is up to date. */
    public <T> Uni<T> read(Exchange exchange, SessionKey key, Function<Session, Uni<? extends T>> work) {
        return sessions.using(
                key,
                session -> session.sync().chain(() -> {
                    session.requireExists();
                    if (!exchange.caller()
                            .opensSessionOf(session.state().created().at())) {
                        throw key.notFound();
                    }
                    return work.apply(session);
                }));
    }

    /** Spares the read: a commit finds out by itself if the copy is behind. */
    public <T> Uni<T> change(Exchange exchange, SessionKey key, Function<Session, Uni<? extends T>> work) {
        return exchange.caller().browser() ? read(exchange, key, work) : sessions.using(key, work);
    }
}
