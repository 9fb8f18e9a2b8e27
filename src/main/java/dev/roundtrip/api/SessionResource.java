package dev.roundtrip.api;

import static dev.roundtrip.security.Permissions.BROWSER_TOKEN;
import static dev.roundtrip.security.Permissions.CHAT;
import static dev.roundtrip.security.Permissions.READ;

import dev.roundtrip.api.body.ForkRequest;
import dev.roundtrip.api.body.SessionRequest;
import dev.roundtrip.api.body.TokenRequest;
import dev.roundtrip.api.body.Vars;
import dev.roundtrip.log.SessionSummary;
import dev.roundtrip.security.BrowserTokens;
import dev.roundtrip.service.SessionService;
import dev.roundtrip.store.SessionListing;
import io.quarkus.security.PermissionsAllowed;
import io.smallrye.mutiny.Uni;
import jakarta.ws.rs.BeanParam;
import jakarta.ws.rs.DELETE;
import jakarta.ws.rs.DefaultValue;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.eclipse.microprofile.openapi.annotations.parameters.RequestBody;
import org.eclipse.microprofile.openapi.annotations.responses.APIResponse;
import org.eclipse.microprofile.openapi.annotations.tags.Tag;
import org.jboss.resteasy.reactive.RestPath;
import org.jboss.resteasy.reactive.RestQuery;
import org.jboss.resteasy.reactive.RestResponse;
import org.jspecify.annotations.Nullable;

@Path("/v1")
@Tag(name = "Sessions", description = "One conversation with one agent, and what happened in it.")
public class SessionResource {
    private final SessionService sessions;

    SessionResource(SessionService sessions) {
        this.sessions = sessions;
    }

    @POST
    @Path("/sessions")
    @PermissionsAllowed(CHAT)
    @Operation(operationId = "createSession", summary = "Create a session, empty or from a history")
    @APIResponse(responseCode = "201", ref = "SessionCreated")
    @APIResponse(responseCode = "409", ref = "Conflict")
    @APIResponse(responseCode = "422", ref = "InvalidTranscript")
    public Uni<RestResponse<SessionSummary>> create(SessionRequest body, @BeanParam RestExchange exchange) {
        return sessions.create(exchange.caller(), body.id(), body.agent(), Vars.valuesOf(body.vars()), body.history())
                .map(SessionResource::created);
    }

    @GET
    @Path("/sessions")
    @PermissionsAllowed(READ)
    @Operation(operationId = "listSessions", summary = "List sessions, newest first")
    public Uni<SessionListing.Page> list(
            @RestQuery @Schema(enumeration = "waiting") @Nullable String status,
            @RestQuery @Nullable String cursor,
            @RestQuery @DefaultValue("50") @Schema(minimum = "1", maximum = "200") int limit,
            @BeanParam RestExchange exchange) {
        return sessions.list(exchange.caller(), status != null, cursor, limit);
    }

    @GET
    @Path("/sessions/{id}")
    @PermissionsAllowed({READ, BROWSER_TOKEN})
    @Operation(operationId = "getSession", summary = "Read a session")
    public Uni<SessionSummary> read(@RestPath String id, @BeanParam RestExchange exchange) {
        return sessions.read(exchange.caller(), id);
    }

    @DELETE
    @Path("/sessions/{id}")
    @PermissionsAllowed(CHAT)
    @Operation(operationId = "deleteSession", summary = "Erase a session")
    public Uni<Void> delete(@RestPath String id, @BeanParam RestExchange exchange) {
        return sessions.delete(exchange.caller(), id);
    }

    @POST
    @Path("/sessions/{id}/fork")
    @PermissionsAllowed(CHAT)
    @Operation(operationId = "forkSession", summary = "Make a new session from finished turns")
    @APIResponse(responseCode = "201", ref = "SessionCreated")
    @APIResponse(responseCode = "409", ref = "Conflict")
    public Uni<RestResponse<SessionSummary>> fork(
            @RestPath String id, @RequestBody(required = false) ForkRequest body, @BeanParam RestExchange exchange) {
        return sessions.fork(exchange.caller(), id, body.id(), body.afterTurn()).map(SessionResource::created);
    }

    /** The token can chat and watch, so whoever asks for one must be able to do both. */
    @POST
    @Path("/sessions/{id}/tokens")
    @PermissionsAllowed(
            value = {CHAT, READ},
            inclusive = true)
    @Operation(operationId = "createBrowserToken", summary = "Issue a browser token. Needs `ROUNDTRIP_SECRET`")
    @APIResponse(responseCode = "201", ref = "TokenIssued")
    public Uni<RestResponse<BrowserTokens.Issued>> token(
            @RestPath String id, @RequestBody(required = false) TokenRequest body, @BeanParam RestExchange exchange) {
        return sessions.issueToken(exchange.caller(), id, body.life())
                .map(token -> created(token, "Cache-Control", "no-store"));
    }

    private static RestResponse<SessionSummary> created(SessionSummary session) {
        return created(session, "Location", "/v1/sessions/" + session.id());
    }

    private static <T> RestResponse<T> created(T body, String header, String value) {
        return RestResponse.ResponseBuilder.create(RestResponse.Status.CREATED, body)
                .header(header, value)
                .build();
    }
}
