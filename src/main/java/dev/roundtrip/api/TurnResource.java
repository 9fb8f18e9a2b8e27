package dev.roundtrip.api;

import dev.roundtrip.json.Digest;
import dev.roundtrip.log.Ids;
import dev.roundtrip.log.SessionKey;
import dev.roundtrip.log.Turn;
import dev.roundtrip.problem.Problem;
import dev.roundtrip.security.Caller;
import dev.roundtrip.security.Scope;
import dev.roundtrip.service.Answer;
import dev.roundtrip.service.NewTurn;
import dev.roundtrip.service.TurnService;
import io.smallrye.mutiny.Uni;
import io.vertx.ext.web.RoutingContext;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.core.Response;
import java.util.List;
import org.jboss.resteasy.reactive.RestPath;
import org.jspecify.annotations.Nullable;

/** Starts, reads, cancels and answers turns. */
@Path("/v1")
public class TurnResource {
    private static final String IDEMPOTENCY_KEY = "Idempotency-Key";
    private static final long CANCEL_WAIT_MILLIS = 3000;

    record Page(List<Turn> turns, @Nullable String nextCursor) {}

    private final SessionAccess sessions;
    private final TurnService turns;
    private final TurnReplies replies;
    private final Viewers viewers;

    TurnResource(SessionAccess sessions, TurnService turns, TurnReplies replies, Viewers viewers) {
        this.sessions = sessions;
        this.turns = turns;
        this.replies = replies;
        this.viewers = viewers;
    }

    @POST
    @Path("/turns")
    @QueryParameters("after")
    public Uni<Response> startInNewSession(RoutingContext http) {
        Exchange exchange = Exchange.of(http);
        exchange.caller().require(Scope.CHAT);
        String tenant = exchange.caller().tenant();
        String key = exchange.header(IDEMPOTENCY_KEY);
        // A retry must find the session that the first request made.
        return start(key == null ? Ids.session() : "ses_" + Digest.of(List.of(tenant, key)), http);
    }

    @POST
    @Path("/sessions/{id}/turns")
    @QueryParameters("after")
    public Uni<Response> start(@RestPath String id, RoutingContext http) {
        Exchange exchange = Exchange.of(http);
        SessionKey key = exchange.session(id, Scope.CHAT);
        replies.check(exchange);
        return Body.read(http, json -> Requests.turn(json, exchange.header(IDEMPOTENCY_KEY), exchange.traceparent()))
                .invoke(request -> requireAllowed(exchange.caller(), request))
                .chain(request -> sessions.change(
                        exchange,
                        key,
                        session -> replies.requireResumable(exchange, session)
                                .chain(() -> turns.accept(session, request, exchange.caller()))
                                .chain(receipt -> replies.to(exchange, session, receipt))));
    }

    @GET
    @Path("/sessions/{id}/turns")
    @QueryParameters({"cursor", "limit"})
    public Uni<Response> list(@RestPath String id, RoutingContext http) {
        Exchange exchange = Exchange.of(http);
        SessionKey key = exchange.session(id, Scope.READ);
        int limit = Requests.limit(exchange.parameter("limit"), 100, 1000);
        return sessions.read(exchange, key, session -> {
            List<Turn> found = session.log().turns(exchange.parameter("cursor"), limit + 1);
            String next = found.size() > limit ? found.get(limit - 1).id() : null;
            return Responses.okNow(
                    new Page(found.stream().limit(limit).map(exchange::visible).toList(), next));
        });
    }

    @GET
    @Path("/sessions/{id}/turns/{turn}")
    public Uni<Response> read(@RestPath String id, @RestPath String turn, RoutingContext http) {
        Exchange exchange = Exchange.of(http);
        SessionKey key = exchange.session(id, Scope.READ);
        replies.check(exchange);
        return sessions.read(
                exchange,
                key,
                session -> viewers.await(
                                session,
                                exchange.waitMillis(0),
                                () -> session.log().status(turn).isAtRest())
                        .map(done -> Responses.ok(exchange.visible(session.log().turn(turn)))));
    }

    @POST
    @Path("/sessions/{id}/turns/{turn}/cancel")
    public Uni<Response> cancel(@RestPath String id, @RestPath String turn, RoutingContext http) {
        Exchange exchange = Exchange.of(http);
        SessionKey key = exchange.session(id, Scope.CHAT);
        return Body.read(http, Body::of)
                .chain(() -> sessions.change(
                        exchange,
                        key,
                        session -> turns.cancel(session, turn)
                                .chain(() -> viewers.await(
                                        session,
                                        CANCEL_WAIT_MILLIS,
                                        () -> session.log().status(turn).isFinal()))
                                .map(done -> {
                                    Turn now = exchange.visible(session.log().turn(turn));
                                    return now.status().isFinal() ? Responses.ok(now) : TurnReplies.accepted(now);
                                })));
    }

    @POST
    @Path("/sessions/{id}/turns/{turn}/answers")
    @QueryParameters("after")
    public Uni<Response> answer(@RestPath String id, @RestPath String turn, RoutingContext http) {
        Exchange exchange = Exchange.of(http);
        Caller caller = exchange.caller();
        replies.check(exchange);
        return Body.read(http, Requests::answers)
                .chain(given -> sessions.change(
                        exchange,
                        exchange.session(id, leastScope(caller, given.answers())),
                        session -> replies.requireResumable(exchange, session)
                                .chain(() -> turns.answer(session, turn, given.answers(), given.credentials(), caller))
                                .chain(receipt -> replies.to(exchange, session, receipt))));
    }

    /** Whether a result is a tool's own or an approver's report shows only in the session, where it is checked again. */
    private static Scope leastScope(Caller caller, List<Answer> answers) {
        return caller.scopes().contains(Scope.APPROVE) || answers.stream().anyMatch(Answer.Approval.class::isInstance)
                ? Scope.APPROVE
                : Scope.CHAT;
    }

    private static void requireAllowed(Caller caller, NewTurn request) {
        if (caller.browser() && (request.vars() != null || request.upgrade() || request.outputSchema() != null)) {
            throw new Problem(403, "forbidden", "A browser token cannot send `vars`, `upgrade` or `output_schema`.");
        }
    }
}
