package dev.roundtrip.service;

import dev.roundtrip.json.Digest;
import dev.roundtrip.log.Ids;
import dev.roundtrip.log.Turn;
import dev.roundtrip.problem.Problem;
import dev.roundtrip.security.Caller;
import dev.roundtrip.security.Scope;
import dev.roundtrip.store.Session;
import dev.roundtrip.stream.EventId;
import dev.roundtrip.stream.EventReader;
import io.smallrye.mutiny.Uni;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Starts, answers and cancels turns. Each call stores its change first, and then lets the caller follow the turn. */
@Singleton
public final class TurnService {
    private static final long CANCEL_WAIT_MILLIS = 3000;

    private final SessionAccess access;
    private final TurnChanges changes;
    private final Viewers viewers;

    TurnService(SessionAccess access, TurnChanges changes, Viewers viewers) {
        this.access = access;
        this.changes = changes;
        this.viewers = viewers;
    }

    /** With an idempotency key the id is not random, because a retry must find the session of the first request. */
    public static String newSessionId(Caller caller, @Nullable String idempotencyKey) {
        return idempotencyKey == null ? Ids.session() : "ses_" + Digest.of(List.of(caller.tenant(), idempotencyKey));
    }

    public <T> Uni<T> start(Caller caller, String id, NewTurn turn, Follower<T> follower) {
        caller.require(Scope.CHAT, id);
        if (caller.browser() && (turn.vars() != null || turn.upgrade() || turn.outputSchema() != null)) {
            throw new Problem(403, "forbidden", "A browser token cannot send `vars`, `upgrade` or `output_schema`.");
        }
        return storeAndFollow(caller, id, session -> changes.accept(session, turn, caller), follower);
    }

    /** Whether a result is a tool's own or an approver's report shows only in the session, so it is checked there. */
    public <T> Uni<T> answer(
            Caller caller,
            String id,
            String turn,
            List<Answer> answers,
            Map<String, String> credentials,
            Follower<T> follower) {
        boolean asApprover =
                caller.scopes().contains(Scope.APPROVE) || answers.stream().anyMatch(Answer.Approval.class::isInstance);
        caller.require(asApprover ? Scope.APPROVE : Scope.CHAT, id);
        return storeAndFollow(
                caller, id, session -> changes.answer(session, turn, answers, credentials, caller), follower);
    }

    /** Gives the turn once it has ended, or as it stands after a few seconds. */
    public Uni<Turn> cancel(Caller caller, String id, String turn) {
        return access.change(
                caller,
                id,
                session -> changes.cancel(session, turn)
                        .chain(receipt -> new TurnHandle(caller, session, viewers, receipt)
                                .await(CANCEL_WAIT_MILLIS, Turn.Status::isFinal)));
    }

    /** A caller that could not follow the turn is refused before anything is stored. */
    private <T> Uni<T> storeAndFollow(
            Caller caller, String id, Function<Session, Uni<Receipt>> change, Follower<T> follower) {
        viewers.requireRoom();
        EventId resumed = follower.resumed();
        return access.change(caller, id, session -> {
            Uni<Receipt> stored = resumed.stamp() == 0
                    ? change.apply(session)
                    : session.sync()
                            .chain(() -> EventReader.requireKnown(session, resumed))
                            .chain(() -> change.apply(session));
            return stored.chain(receipt -> follower.follow().apply(new TurnHandle(caller, session, viewers, receipt)));
        });
    }
}
