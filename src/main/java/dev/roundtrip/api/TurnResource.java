package dev.roundtrip.api;

import static dev.roundtrip.security.Permissions.BROWSER_TOKEN;
import static dev.roundtrip.security.Permissions.BY_CONTENT;
import static dev.roundtrip.security.Permissions.CHAT;
import static dev.roundtrip.security.Permissions.READ;

import dev.roundtrip.api.body.AnswersRequest;
import dev.roundtrip.api.body.TurnRequest;
import dev.roundtrip.api.body.UserCredentials;
import dev.roundtrip.log.Turn;
import dev.roundtrip.security.Caller;
import dev.roundtrip.service.HistoryService;
import dev.roundtrip.service.NewTurn;
import dev.roundtrip.service.TurnService;
import io.quarkus.security.PermissionsAllowed;
import io.smallrye.mutiny.Uni;
import jakarta.ws.rs.BeanParam;
import jakarta.ws.rs.DefaultValue;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import java.util.Map;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.eclipse.microprofile.openapi.annotations.parameters.Parameter;
import org.eclipse.microprofile.openapi.annotations.responses.APIResponse;
import org.eclipse.microprofile.openapi.annotations.tags.Tag;
import org.jboss.resteasy.reactive.RestHeader;
import org.jboss.resteasy.reactive.RestPath;
import org.jboss.resteasy.reactive.RestQuery;
import org.jboss.resteasy.reactive.RestResponse;
import org.jspecify.annotations.Nullable;

@Path("/v1")
@Tag(name = "Turns", description = "One user message and all that follows it.")
public class TurnResource {
    /** The headers of a request that starts a turn. */
    public record StartHeaders(
            @Parameter(description = "A repeated key attaches to its first turn, for as long as the session lives.")
            @RestHeader(RequestBodies.IDEMPOTENCY_KEY)
            @Nullable
            String idempotencyKey,

            @BeanParam TurnReply reply,
            @RestHeader @Nullable String traceparent) {}

    private final TurnService turns;
    private final HistoryService history;

    TurnResource(TurnService turns, HistoryService history) {
        this.turns = turns;
        this.history = history;
    }

    @POST
    @Path("/turns")
    @PermissionsAllowed(CHAT)
    @Operation(operationId = "startTurnInNewSession", summary = "Start a turn in a new session")
    @APIResponse(responseCode = "200", ref = "TurnAtRest")
    @APIResponse(responseCode = "202", ref = "TurnUnderWay")
    @APIResponse(responseCode = "422", ref = "KeyReused")
    @APIResponse(responseCode = "429", ref = "Busy")
    @APIResponse(responseCode = "502", ref = "TurnFailed")
    public Uni<RestResponse<Turn>> startInNewSession(@BeanParam StartHeaders headers, TurnRequest body) {
        Caller caller = headers.reply().exchange().caller();
        return start(TurnService.newSessionId(caller, headers.idempotencyKey()), headers, body);
    }

    @POST
    @Path("/sessions/{id}/turns")
    @PermissionsAllowed({CHAT, BROWSER_TOKEN})
    @Operation(operationId = "startTurn", summary = "Start a turn. The first one creates the session")
    @APIResponse(responseCode = "200", ref = "TurnAtRest")
    @APIResponse(responseCode = "202", ref = "TurnUnderWay")
    @APIResponse(responseCode = "409", ref = "Conflict")
    @APIResponse(responseCode = "422", ref = "KeyReused")
    @APIResponse(responseCode = "429", ref = "Busy")
    @APIResponse(responseCode = "502", ref = "TurnFailed")
    public Uni<RestResponse<Turn>> start(@RestPath String id, @BeanParam StartHeaders headers, TurnRequest body) {
        RestExchange exchange = headers.reply().exchange();
        NewTurn turn =
                body.toNewTurn(RequestBodies.idempotencyOf(exchange), RestExchange.validTrace(headers.traceparent()));
        return turns.start(exchange.caller(), id, turn, headers.reply().follower(id));
    }

    @GET
    @Path("/sessions/{id}/turns")
    @PermissionsAllowed({READ, BROWSER_TOKEN})
    @Operation(operationId = "listTurns", summary = "List a session's turns, oldest first")
    public Uni<HistoryService.TurnPage> list(
            @RestPath String id,
            @RestQuery @Nullable String cursor,
            @RestQuery @DefaultValue("100") @Schema(minimum = "1", maximum = "1000") int limit,
            @BeanParam RestExchange exchange) {
        return history.turns(exchange.caller(), id, cursor, limit);
    }

    @GET
    @Path("/sessions/{id}/turns/{turn}")
    @PermissionsAllowed({READ, BROWSER_TOKEN})
    @Operation(operationId = "getTurn", summary = "Read a turn, or wait for it to end or to need an answer")
    public Uni<Turn> read(
            @RestPath String id,
            @RestPath String turn,
            @BeanParam Preferences prefer,
            @BeanParam RestExchange exchange) {
        return history.turn(exchange.caller(), id, turn, prefer.waitMillis(0));
    }

    @POST
    @Path("/sessions/{id}/turns/{turn}/cancel")
    @PermissionsAllowed({CHAT, BROWSER_TOKEN})
    @Operation(operationId = "cancelTurn", summary = "Cancel a turn. One that has ended stays as it is")
    @APIResponse(responseCode = "200", ref = "TurnEnded")
    @APIResponse(responseCode = "202", ref = "TurnUnderWay")
    public Uni<RestResponse<Turn>> cancel(
            @RestPath String id, @RestPath String turn, @BeanParam RestExchange exchange) {
        return turns.cancel(exchange.caller(), id, turn)
                .map(now -> now.status().isFinal() ? RestResponse.ok(now) : TurnReply.accepted(now));
    }

    @POST
    @Path("/sessions/{id}/turns/{turn}/answers")
    @PermissionsAllowed({BY_CONTENT, BROWSER_TOKEN})
    @Operation(
            operationId = "answerTurn",
            summary = "Approve, deny or give the result of pending calls",
            description = "Approvals need `approve`, and results `chat`. The first answer to a call wins.")
    @APIResponse(responseCode = "200", ref = "TurnAtRest")
    @APIResponse(responseCode = "202", ref = "TurnUnderWay")
    @APIResponse(responseCode = "409", ref = "Conflict")
    @APIResponse(responseCode = "502", ref = "TurnFailed")
    public Uni<RestResponse<Turn>> answer(
            @RestPath String id, @RestPath String turn, @BeanParam TurnReply reply, AnswersRequest body) {
        Map<String, String> credentials = UserCredentials.valuesOf(body.credentials());
        return turns.answer(reply.exchange().caller(), id, turn, body.answers(), credentials, reply.follower(id));
    }
}
