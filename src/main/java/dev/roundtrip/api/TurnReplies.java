package dev.roundtrip.api;

import dev.roundtrip.log.Turn;
import dev.roundtrip.problem.Problem;
import dev.roundtrip.runtime.ProblemResponse;
import dev.roundtrip.service.Receipt;
import dev.roundtrip.store.Session;
import dev.roundtrip.stream.EventId;
import dev.roundtrip.stream.EventReader;
import io.smallrye.mutiny.Uni;
import jakarta.inject.Singleton;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import java.util.List;

/** The three ways in which a turn is answered: as events, at once with 202, or as JSON when it ends or waits. */
@Singleton
final class TurnReplies {
    private final Viewers viewers;

    TurnReplies(Viewers viewers) {
        this.viewers = viewers;
    }

    /** Refuses, before anything is stored, a request that could not be answered. */
    void check(Exchange exchange) {
        viewers.requireRoom();
        exchange.resumeAfter(EventId.START);
    }

    /** Refuses, also before anything is stored, to resume from an event that the session has lost. */
    Uni<Void> requireResumable(Exchange exchange, Session session) {
        EventId resumed = exchange.resumeAfter(EventId.START);
        return resumed.stamp() == 0
                ? Uni.createFrom().voidItem()
                : session.sync().chain(() -> EventReader.requireKnown(session, resumed));
    }

    Uni<Response> to(Exchange exchange, Session session, Receipt receipt) {
        String turn = receipt.turn();
        if (exchange.prefers(EventStream.MEDIA_TYPE, MediaType.APPLICATION_JSON) && !exchange.prefersAsync()) {
            EventId start = EventId.before(receipt.position());
            EventId resumed = exchange.resumeAfter(start);
            boolean withinTurn = resumed.position() > session.log().acceptedAt(turn)
                    && resumed.position() <= session.log().length();
            var reader = viewers.reader(session, withinTurn ? resumed : start, List.of(turn));
            exchange.http()
                    .response()
                    .putHeader("Location", location(session.key().id(), turn));
            return viewers.stream(exchange, session, reader, EventStream.NATIVE).map(ended -> Responses.alreadySent());
        }
        if (receipt.afterTheEnd()) {
            return Responses.okNow(exchange.visible(session.log().turn(turn)));
        }
        long wait = exchange.waitMillis(exchange.prefersAsync() ? 0 : Exchange.LONGEST_WAIT_MILLIS);
        // Behind a turn that waits for a person, there is nothing worth waiting for.
        return viewers.await(
                        session,
                        wait,
                        () -> session.log().status(turn).isAtRest()
                                || session.state().isWaiting())
                .map(done -> exchange.visible(session.log().turn(turn)))
                .map(now -> wait > 0 && now.status().isAtRest() ? atRest(now) : accepted(now));
    }

    static Response accepted(Turn turn) {
        return Responses.json(202, turn)
                .header("Location", location(turn.session(), turn.id()))
                .build();
    }

    private static Response atRest(Turn turn) {
        if (turn.error() == null) {
            return Responses.ok(turn);
        }
        var problem = new Problem(502, turn.error().code(), turn.error().detail());
        return Responses.json(502, ProblemResponse.body(problem).putPOJO("turn", turn))
                .type(ProblemResponse.MEDIA_TYPE)
                .build();
    }

    static String location(String session) {
        return "/v1/sessions/" + session;
    }

    private static String location(String session, String turn) {
        return location(session) + "/turns/" + turn;
    }
}
