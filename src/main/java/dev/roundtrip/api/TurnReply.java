package dev.roundtrip.api;

import dev.roundtrip.api.sse.EventFormat;
import dev.roundtrip.log.Turn;
import dev.roundtrip.service.Follower;
import dev.roundtrip.service.TurnHandle;
import dev.roundtrip.stream.EventId;
import io.smallrye.mutiny.Uni;
import jakarta.ws.rs.BeanParam;
import jakarta.ws.rs.core.MediaType;
import org.jboss.resteasy.reactive.RestResponse;

/** The three ways in which a turn is answered: as events, at once with 202, or as JSON when it ends or waits. */
public record TurnReply(
        @BeanParam RestExchange exchange,
        @BeanParam Preferences preferences,
        @BeanParam Resumption resumption) {
    Follower<RestResponse<Turn>> follower(String session) {
        EventId resumed = resumption.place();
        boolean streams =
                exchange.prefers(MediaType.SERVER_SENT_EVENTS, MediaType.APPLICATION_JSON) && !preferences.async();
        return new Follower<>(resumed, turn -> streams ? asEvents(session, turn, resumed) : asJson(turn));
    }

    private Uni<RestResponse<Turn>> asEvents(String session, TurnHandle turn, EventId resumed) {
        exchange.setLocation(location(session, turn.receipt().turn()));
        return exchange.stream(turn.events(resumed), EventFormat.NATIVE);
    }

    private Uni<RestResponse<Turn>> asJson(TurnHandle handle) {
        if (handle.receipt().afterTheEnd()) {
            return Uni.createFrom().item(RestResponse.ok(handle.current()));
        }
        long wait = preferences.waitMillis(preferences.async() ? 0 : Preferences.LONGEST_WAIT_MILLIS);
        return handle.awaitResult(wait)
                .map(turn -> wait > 0 && turn.status().isAtRest() ? atRest(turn) : accepted(turn));
    }

    private static RestResponse<Turn> atRest(Turn turn) {
        if (turn.error() != null) {
            throw new TurnFailed(turn, turn.error());
        }
        return RestResponse.ok(turn);
    }

    static RestResponse<Turn> accepted(Turn turn) {
        return RestResponse.ResponseBuilder.accepted(turn)
                .header("Location", location(turn.session(), turn.id()))
                .build();
    }

    private static String location(String session, String turn) {
        return "/v1/sessions/" + session + "/turns/" + turn;
    }
}
