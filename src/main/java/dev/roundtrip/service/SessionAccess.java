package dev.roundtrip.service;

import dev.roundtrip.log.SessionKey;
import dev.roundtrip.security.Caller;
import dev.roundtrip.store.Session;
import dev.roundtrip.store.Sessions;
import io.smallrye.mutiny.Uni;
import jakarta.inject.Singleton;
import java.util.function.Function;

/** Opens a session for a caller, and keeps it open on the event loop until the caller's work has completed. */
@Singleton
public final class SessionAccess {
    private final Sessions sessions;

    SessionAccess(Sessions sessions) {
        this.sessions = sessions;
    }

    /** The work gets a session that exists and is up to date. */
    <T> Uni<T> read(Caller caller, String id, Function<Session, Uni<? extends T>> work) {
        return sessions.using(
                keyOf(caller, id),
                session -> session.sync().chain(() -> {
                    session.requireExists();
                    if (!caller.opensSessionOf(session.state().created().at())) {
                        throw session.key().notFound();
                    }
                    return work.apply(session);
                }));
    }

    /** Does not read Redis first, because a commit detects by itself that this replica's copy is out of date. */
    public <T> Uni<T> change(Caller caller, String id, Function<Session, Uni<? extends T>> work) {
        return caller.browser() ? read(caller, id, work) : sessions.using(keyOf(caller, id), work);
    }

    static SessionKey keyOf(Caller caller, String id) {
        caller.requireSession(id);
        return SessionKey.of(caller.tenant(), id);
    }
}
