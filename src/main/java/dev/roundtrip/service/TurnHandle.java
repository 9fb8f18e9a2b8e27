package dev.roundtrip.service;

import dev.roundtrip.log.Turn;
import dev.roundtrip.security.Caller;
import dev.roundtrip.store.Session;
import dev.roundtrip.stream.EventId;
import io.smallrye.mutiny.Uni;
import java.util.List;
import java.util.function.Predicate;

/** One caller's view of one turn. It may be used only on the event loop, while the session is open. */
public final class TurnHandle {
    private final Caller caller;
    private final Session session;
    private final Viewers viewers;
    private final Receipt receipt;

    TurnHandle(Caller caller, Session session, Viewers viewers, Receipt receipt) {
        this.caller = caller;
        this.session = session;
        this.viewers = viewers;
        this.receipt = receipt;
    }

    /** What the caller's change stored. */
    public Receipt receipt() {
        return receipt;
    }

    public Turn current() {
        return visible(caller, session.log().turn(receipt.turn()));
    }

    /** Waits until the turn ends or needs an answer. It does not wait behind another turn that needs an answer. */
    public Uni<Turn> awaitResult(long millis) {
        return await(millis, status -> status.isAtRest() || session.state().isWaiting());
    }

    /** The turn's events from the caller's change on, or from {@code resumed} on if that lies within the turn. */
    public EventFeed events(EventId resumed) {
        boolean withinTurn = resumed.position() > session.log().acceptedAt(receipt.turn())
                && resumed.position() <= session.log().length();
        EventId after = withinTurn ? resumed : EventId.before(receipt.position());
        return viewers.feed(caller, session, after, List.of(receipt.turn()));
    }

    /** No wait lasts longer than the caller's token. */
    Uni<Turn> await(long millis, Predicate<Turn.Status> condition) {
        long allowed = Math.min(millis, Math.max(0, caller.expiresAt() - System.currentTimeMillis()));
        return viewers.await(
                        session, allowed, () -> condition.test(session.log().status(receipt.turn())))
                .map(done -> current());
    }

    static Turn visible(Caller caller, Turn turn) {
        return caller.browser() ? turn.forBrowser() : turn;
    }
}
