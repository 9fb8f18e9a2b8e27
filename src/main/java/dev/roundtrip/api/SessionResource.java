package dev.roundtrip.api;

import com.fasterxml.jackson.databind.JsonNode;
import dev.roundtrip.conversation.Message;
import dev.roundtrip.log.Ids;
import dev.roundtrip.log.SessionKey;
import dev.roundtrip.log.SessionSummary;
import dev.roundtrip.problem.Problem;
import dev.roundtrip.security.BrowserTokens;
import dev.roundtrip.security.Scope;
import dev.roundtrip.service.SessionService;
import dev.roundtrip.store.SessionListing;
import dev.roundtrip.transcript.check.Imports;
import io.smallrye.mutiny.Uni;
import io.vertx.ext.web.RoutingContext;
import jakarta.ws.rs.DELETE;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.core.Response;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jboss.resteasy.reactive.RestPath;
import org.jspecify.annotations.Nullable;

/** Creates, lists, reads, forks and erases sessions. */
@Path("/v1")
public class SessionResource {
    private static final int USUAL_TOKEN_SECONDS = 900;
    private static final int LONGEST_TOKEN_SECONDS = 86_400;

    private record NewSession(
            SessionKey key, String agent, @Nullable JsonNode vars, List<Message> messages) {}

    private final SessionAccess sessions;
    private final SessionService openings;
    private final SessionListing listing;
    private final BrowserTokens tokens;

    SessionResource(SessionAccess sessions, SessionService openings, SessionListing listing, BrowserTokens tokens) {
        this.sessions = sessions;
        this.openings = openings;
        this.listing = listing;
        this.tokens = tokens;
    }

    @POST
    @Path("/sessions")
    public Uni<Response> create(RoutingContext http) {
        Exchange exchange = Exchange.of(http);
        exchange.caller().require(Scope.CHAT);
        return Body.read(http, json -> {
                    Body body = Body.of(json, "id", "agent", "vars", "messages");
                    JsonNode messages = body.typed("messages", JsonNode::isArray, "an array of messages");
                    return new NewSession(
                            newKey(exchange, body),
                            body.required("agent", body.text("agent", Requests.MAX_NAME)),
                            Requests.vars(body),
                            messages == null || messages.isEmpty() ? List.of() : Imports.messages(messages));
                })
                .chain(given -> openings.create(given.key(), given.agent(), given.vars(), given.messages()))
                .map(SessionResource::created);
    }

    @GET
    @Path("/sessions")
    @QueryParameters({"status", "cursor", "limit"})
    public Uni<Response> list(RoutingContext http) {
        Exchange exchange = Exchange.of(http);
        exchange.caller().require(Scope.READ);
        String status = exchange.parameter("status");
        if (status != null && !status.equals("waiting")) {
            throw Problem.invalid("invalid_parameter", "The only `status` to list by is waiting.");
        }
        int limit = Requests.limit(exchange.parameter("limit"), 50, 200);
        return listing.page(exchange.caller().tenant(), status != null, exchange.parameter("cursor"), limit)
                .map(Responses::ok);
    }

    @GET
    @Path("/sessions/{id}")
    public Uni<Response> read(@RestPath String id, RoutingContext http) {
        Exchange exchange = Exchange.of(http);
        SessionKey key = exchange.session(id, Scope.READ);
        return exchange.caller().browser()
                ? sessions.read(
                        exchange,
                        key,
                        session -> Responses.okNow(session.state().summary().forBrowser()))
                : summary(key).map(Responses::ok);
    }

    @DELETE
    @Path("/sessions/{id}")
    public Uni<Response> delete(@RestPath String id, RoutingContext http) {
        Exchange exchange = Exchange.of(http);
        SessionKey key = exchange.sessionOfService(id, Scope.CHAT);
        return sessions.change(
                exchange,
                key,
                session -> session.writer().delete().map(existed -> {
                    if (!existed) {
                        throw key.notFound();
                    }
                    return Response.noContent().build();
                }));
    }

    @POST
    @Path("/sessions/{id}/fork")
    public Uni<Response> fork(@RestPath String id, RoutingContext http) {
        Exchange exchange = Exchange.of(http);
        SessionKey key = exchange.sessionOfService(id, Scope.CHAT);
        return Body.read(http, json -> Body.of(json, "id", "after_turn"))
                .chain(body -> sessions.read(
                        exchange,
                        key,
                        source -> openings.fork(
                                source, newKey(exchange, body), body.text("after_turn", Requests.MAX_NAME))))
                .map(SessionResource::created);
    }

    /** The token can chat and watch, so whoever asks for one must be able to do both. */
    @POST
    @Path("/sessions/{id}/tokens")
    public Uni<Response> token(@RestPath String id, RoutingContext http) {
        Exchange exchange = Exchange.of(http);
        SessionKey key = exchange.sessionOfService(id, Scope.CHAT);
        exchange.caller().require(Scope.READ);
        return Body.read(http, SessionResource::tokenLife)
                .chain(life -> summary(key)
                        .map(session -> Responses.json(
                                        201,
                                        tokens.issue(
                                                key.tenant(),
                                                id,
                                                Instant.parse(session.createdAt())
                                                        .toEpochMilli(),
                                                life))
                                .header("Cache-Control", "no-store")
                                .build()));
    }

    private static Duration tokenLife(JsonNode json) {
        JsonNode seconds = Body.of(json, "expires_in")
                .typed(
                        "expires_in",
                        value -> value.isInt() && value.intValue() > 0 && value.intValue() <= LONGEST_TOKEN_SECONDS,
                        "a number of seconds from 1 to " + LONGEST_TOKEN_SECONDS);
        return Duration.ofSeconds(seconds == null ? USUAL_TOKEN_SECONDS : seconds.intValue());
    }

    private Uni<SessionSummary> summary(SessionKey key) {
        return listing.summary(key).map(found -> found.orElseThrow(key::notFound));
    }

    private static SessionKey newKey(Exchange exchange, Body body) {
        String id = body.text("id", Requests.MAX_NAME);
        return SessionKey.of(exchange.caller().tenant(), id == null ? Ids.session() : id);
    }

    private static Response created(SessionSummary session) {
        return Responses.json(201, session)
                .header("Location", TurnReplies.location(session.id()))
                .build();
    }
}
