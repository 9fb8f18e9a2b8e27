package dev.roundtrip.service;

import com.fasterxml.jackson.databind.JsonNode;
import dev.roundtrip.conversation.Message;
import dev.roundtrip.log.Entry;
import dev.roundtrip.log.Ids;
import dev.roundtrip.log.SessionKey;
import dev.roundtrip.log.SessionSummary;
import dev.roundtrip.log.UnknownCall;
import dev.roundtrip.loop.Decision;
import dev.roundtrip.problem.Problem;
import dev.roundtrip.security.BrowserTokens;
import dev.roundtrip.security.Caller;
import dev.roundtrip.store.SessionListing;
import io.smallrye.mutiny.Uni;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Creates, lists, reads, forks and erases sessions, and issues their browser tokens. */
@Singleton
public final class SessionService {
    private final SessionAccess access;
    private final NewWork newWork;
    private final SessionListing listing;
    private final BrowserTokens tokens;

    SessionService(SessionAccess access, NewWork newWork, SessionListing listing, BrowserTokens tokens) {
        this.access = access;
        this.newWork = newWork;
        this.listing = listing;
        this.tokens = tokens;
    }

    /** The session starts with the given messages as its history. Without an id, it gets a random one. */
    public Uni<SessionSummary> create(
            Caller caller, @Nullable String id, String agent, @Nullable JsonNode vars, List<Message> messages) {
        return newWork.submit(newKey(caller, id), decision -> {
            requireUnused(decision);
            newWork.openSession(decision, agent, vars);
            messages.forEach(message -> decision.append(new Entry.MessageImported(decision.now(), message)));
            return decision.state().summary();
        });
    }

    /** Copies the turns that had ended by the end of {@code afterTurn}, or all that have ended if that is null. */
    public Uni<SessionSummary> fork(Caller caller, String id, @Nullable String forkId, @Nullable String afterTurn) {
        return access.read(caller, id, source -> {
            SessionKey key = newKey(caller, forkId);
            List<UnknownCall> holding = source.state().callsInDoubt();
            return Forks.entriesOf(source, afterTurn)
                    .chain(entries -> newWork.submit(key, decision -> {
                        requireUnused(decision);
                        entries.forEach(entry -> decision.append(Forks.copy(entry, decision.now())));
                        decision.append(new Entry.SessionForked(decision.now(), id, holding));
                        return decision.state().summary();
                    }));
        });
    }

    public Uni<SessionListing.Page> list(Caller caller, boolean onlyWaiting, @Nullable String cursor, int limit) {
        return listing.page(caller.tenant(), onlyWaiting, cursor, limit);
    }

    public Uni<SessionSummary> read(Caller caller, String id) {
        if (caller.browser()) {
            return access.read(
                    caller,
                    id,
                    session -> Uni.createFrom().item(session.state().summary().forBrowser()));
        }
        SessionKey key = SessionAccess.keyOf(caller, id);
        return listing.summary(key).map(found -> found.orElseThrow(key::notFound));
    }

    public Uni<Void> delete(Caller caller, String id) {
        return access.change(
                caller,
                id,
                session -> session.writer()
                        .delete()
                        .chain(existed -> existed
                                ? Uni.createFrom().voidItem()
                                : Uni.createFrom().failure(session.key().notFound())));
    }

    public Uni<BrowserTokens.Issued> issueToken(Caller caller, String id, Duration life) {
        return read(caller, id)
                .map(session -> Instant.parse(session.createdAt()).toEpochMilli())
                .map(createdAt -> tokens.issue(caller.tenant(), id, createdAt, life));
    }

    private static SessionKey newKey(Caller caller, @Nullable String id) {
        return SessionAccess.keyOf(caller, id == null ? Ids.session() : id);
    }

    private static void requireUnused(Decision decision) {
        if (decision.state().exists()) {
            throw Problem.conflict(
                    "session_exists",
                    "There is already a session " + decision.state().key().id() + ".");
        }
    }
}
