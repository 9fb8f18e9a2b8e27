package dev.roundtrip.service;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.roundtrip.conversation.Message;
import dev.roundtrip.json.RawJson;
import dev.roundtrip.log.SessionState;
import dev.roundtrip.log.Turn;
import dev.roundtrip.problem.Problem;
import dev.roundtrip.security.Caller;
import dev.roundtrip.store.Session;
import dev.roundtrip.stream.EventId;
import dev.roundtrip.stream.EventReader;
import dev.roundtrip.transcript.Transcript;
import dev.roundtrip.transcript.TranscriptReader;
import io.smallrye.mutiny.Uni;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.function.Function;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.jspecify.annotations.Nullable;

/** Reads what has happened in a session: its turns, its events, its context and its transcript. */
@Singleton
public final class HistoryService {
    public record TurnPage(List<Turn> turns, @Nullable String nextCursor) {}

    @Schema(name = "Context", description = "What the model sees, in the form that the Messages API takes.")
    @JsonInclude(JsonInclude.Include.NON_NULL)
    public record ModelContext(
            @Schema(ref = "Content") @Nullable RawJson system,
            @Schema(ref = "JsonObjects") @Nullable RawJson tools,
            List<Message> messages) {}

    private final SessionAccess access;
    private final Viewers viewers;
    private final AgentCatalog agents;

    HistoryService(SessionAccess access, Viewers viewers, AgentCatalog agents) {
        this.access = access;
        this.viewers = viewers;
        this.agents = agents;
    }

    public Uni<TurnPage> turns(Caller caller, String id, @Nullable String cursor, int limit) {
        return access.read(caller, id, session -> {
            List<Turn> found = session.log().turns(cursor, limit + 1);
            List<Turn> shown = found.stream()
                    .limit(limit)
                    .map(turn -> TurnHandle.visible(caller, turn))
                    .toList();
            return Uni.createFrom()
                    .item(new TurnPage(
                            shown, found.size() > limit ? found.get(limit - 1).id() : null));
        });
    }

    /** Gives the turn as soon as it has ended or needs an answer, or as it stands when the wait is over. */
    public Uni<Turn> turn(Caller caller, String id, String turn, long waitMillis) {
        viewers.requireRoom();
        return access.read(
                caller,
                id,
                session -> new TurnHandle(caller, session, viewers, new Receipt(turn, 0))
                        .await(waitMillis, Turn.Status::isAtRest));
    }

    /** The feed can be read until the {@code Uni} that the reader returns has completed. */
    public <T> Uni<T> events(Caller caller, String id, EventId after, Function<EventFeed, Uni<T>> reader) {
        return access.read(
                caller,
                id,
                session -> EventReader.requireKnown(session, after)
                        .chain(() -> reader.apply(viewers.feed(caller, session, after, List.of()))));
    }

    /** The context as it is, or as it was before the given event. */
    public Uni<ModelContext> context(Caller caller, String id, @Nullable EventId before, boolean withPrompt) {
        return access.read(
                caller,
                id,
                session -> stateBefore(session, before)
                        .map(state -> new ModelContext(
                                withPrompt ? state.prompt().system() : null,
                                withPrompt ? state.promptAsSent().tools() : null,
                                List.copyOf(state.asSent(state.context().messages())))));
    }

    public Uni<Transcript> transcript(Caller caller, String id, @Nullable String cursor, int limit) {
        return access.read(
                caller,
                id,
                session -> TranscriptReader.page(
                        session,
                        cursor,
                        limit,
                        agents.compactAt(session.state().created().agent())));
    }

    private static Uni<SessionState> stateBefore(Session session, @Nullable EventId event) {
        if (event == null) {
            return Uni.createFrom().item(session.state());
        }
        if (event.position() < 2 || event.offset() > 0) {
            throw Problem.invalid(
                    "invalid_event_id", "`before` must be the id of one of the session's events, other than a delta.");
        }
        return EventReader.requireKnown(session, event)
                .chain(() -> session.entries(0, event.position() - 1)
                        .collect()
                        .in(() -> new SessionState(session.key()), SessionState::apply));
    }
}
