package dev.roundtrip.api;

import dev.roundtrip.log.SessionKey;
import dev.roundtrip.problem.Problem;
import dev.roundtrip.security.Scope;
import dev.roundtrip.stream.Event;
import dev.roundtrip.stream.EventId;
import dev.roundtrip.stream.EventReader;
import dev.roundtrip.stream.EventReader.Item;
import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.Uni;
import io.vertx.core.http.HttpMethod;
import io.vertx.ext.web.RoutingContext;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import java.util.List;
import java.util.Optional;
import org.jboss.resteasy.reactive.RestPath;
import org.jspecify.annotations.Nullable;

/** A session's events, from any place on: live as SSE, or a page at a time as JSON. */
@Path("/v1")
public class EventResource {
    record Listed(String id, String event, Event data) {}

    /** The cursor is the {@code after} of the next page. */
    record Page(List<Listed> events, @Nullable String nextCursor) {}

    private final SessionAccess sessions;
    private final Viewers viewers;

    EventResource(SessionAccess sessions, Viewers viewers) {
        this.sessions = sessions;
        this.viewers = viewers;
    }

    @GET
    @Path("/sessions/{id}/events")
    @QueryParameters({"after", "limit"})
    public Uni<Response> events(@RestPath String id, RoutingContext http) {
        Exchange exchange = Exchange.of(http);
        SessionKey key = exchange.session(id, Scope.READ);
        EventId after = exchange.resumeAfter(EventId.START);
        int limit = Requests.limit(exchange.parameter("limit"), 500, 5000);
        boolean paged = exchange.prefers(MediaType.APPLICATION_JSON, EventStream.MEDIA_TYPE);
        if (!paged && exchange.parameter("limit") != null) {
            throw Problem.invalid(
                    "invalid_parameter",
                    "`limit` is for pages, which need `Accept: application/json`. A stream has no limit.");
        }
        return sessions.read(
                exchange,
                key,
                session -> EventReader.requireKnown(session, after).chain(() -> {
                    var reader = viewers.reader(session, after, List.of());
                    if (paged) {
                        return page(exchange, reader, limit).map(Responses::ok);
                    }
                    if (http.request().method().equals(HttpMethod.HEAD)) {
                        return Uni.createFrom()
                                .item(Response.ok().type(EventStream.MEDIA_TYPE).build());
                    }
                    viewers.requireRoom();
                    return viewers.stream(exchange, session, reader, EventStream.NATIVE)
                            .map(ended -> Responses.alreadySent());
                }));
    }

    private static Uni<Page> page(Exchange exchange, EventReader reader, int limit) {
        return Multi.createBy()
                .repeating()
                .uni(reader::next)
                .whilst(items -> reader.isBehind() && !reader.isDone())
                .onItem()
                .<Item>disjoint()
                .map(item -> exchange.visible(item.event())
                        .map(event -> new Listed(item.id().toString(), event.type(), event)))
                .filter(Optional::isPresent)
                .map(Optional::orElseThrow)
                .select()
                .first(limit + 1L)
                .collect()
                .asList()
                .map(events -> events.size() > limit
                        ? new Page(
                                events.subList(0, limit), events.get(limit - 1).id())
                        : new Page(events, null));
    }
}
