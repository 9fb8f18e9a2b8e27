package dev.roundtrip.api;

import static dev.roundtrip.security.Permissions.BROWSER_TOKEN;
import static dev.roundtrip.security.Permissions.READ;

import dev.roundtrip.api.body.CheckedHistory;
import dev.roundtrip.api.sse.EventFormat;
import dev.roundtrip.problem.Problem;
import dev.roundtrip.service.EventFeed;
import dev.roundtrip.service.HistoryService;
import dev.roundtrip.service.Viewers;
import dev.roundtrip.stream.EventId;
import io.quarkus.security.PermissionsAllowed;
import io.smallrye.common.annotation.NonBlocking;
import io.smallrye.mutiny.Uni;
import jakarta.ws.rs.BeanParam;
import jakarta.ws.rs.DefaultValue;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.core.MediaType;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.eclipse.microprofile.openapi.annotations.parameters.Parameter;
import org.eclipse.microprofile.openapi.annotations.responses.APIResponse;
import org.eclipse.microprofile.openapi.annotations.tags.Tag;
import org.jboss.resteasy.reactive.RestPath;
import org.jboss.resteasy.reactive.RestQuery;
import org.jboss.resteasy.reactive.RestResponse;
import org.jspecify.annotations.Nullable;

/** Shows a session's events, context and transcript, and checks a history from anywhere. */
@Path("/v1")
@Tag(name = "Sessions")
public class HistoryResource {
    private final HistoryService history;
    private final Viewers viewers;

    HistoryResource(HistoryService history, Viewers viewers) {
        this.history = history;
        this.viewers = viewers;
    }

    @GET
    @Path("/sessions/{id}/events")
    @PermissionsAllowed({READ, BROWSER_TOKEN})
    @Operation(operationId = "listEvents", summary = "Follow a session's events, or read a page of them as JSON")
    @APIResponse(responseCode = "200", ref = "Events")
    public Uni<RestResponse<EventFeed.EventPage>> events(
            @RestPath String id,
            @BeanParam Resumption after,
            @RestQuery @Schema(minimum = "1", maximum = "5000", defaultValue = "500") @Nullable Integer limit,
            @BeanParam RestExchange exchange) {
        if (exchange.prefers(MediaType.APPLICATION_JSON, MediaType.SERVER_SENT_EVENTS)) {
            return history.events(exchange.caller(), id, after.place(), feed -> feed.page(limit == null ? 500 : limit))
                    .map(RestResponse::ok);
        }
        if (limit != null) {
            throw Problem.invalid(
                    "invalid_parameter",
                    "`limit` is for pages, which need `Accept: application/json`. A stream has no limit.");
        }
        return history.events(exchange.caller(), id, after.place(), feed -> {
            viewers.requireRoom();
            return exchange.stream(feed, EventFormat.NATIVE);
        });
    }

    @GET
    @Path("/sessions/{id}/messages")
    @PermissionsAllowed(READ)
    @Operation(operationId = "getContext", summary = "Read the context, ready for the Messages API")
    public Uni<HistoryService.ModelContext> context(
            @RestPath String id,
            @RestQuery @Parameter(description = "The context as it was before this event.") @Nullable String before,
            @RestQuery @Parameter(description = "Adds `system` and `tools`.") @DefaultValue("false") boolean prompt,
            @BeanParam RestExchange exchange) {
        return history.context(exchange.caller(), id, before == null ? null : EventId.parse(before), prompt);
    }

    @GET
    @Path("/sessions/{id}/transcript")
    @PermissionsAllowed(READ)
    @Operation(operationId = "getTranscript", summary = "Read the conversation, numbered and labelled, by turns")
    @APIResponse(responseCode = "200", ref = "TranscriptPage")
    public Uni<RestResponse<?>> transcript(
            @RestPath String id,
            @RestQuery @Nullable String cursor,
            @RestQuery @DefaultValue("50") @Schema(minimum = "1", maximum = "500") int limit,
            @BeanParam RestExchange exchange) {
        return history.transcript(exchange.caller(), id, cursor, limit)
                .map(page -> exchange.jsonOrText(page, page::text));
    }

    @POST
    @Path("/transcripts/check")
    @PermissionsAllowed(READ)
    @NonBlocking
    @Operation(operationId = "checkTranscript", summary = "Check and label any message history, without storing it")
    @APIResponse(responseCode = "200", ref = "Report")
    public RestResponse<?> check(CheckedHistory body, @BeanParam RestExchange exchange) {
        return exchange.jsonOrText(body.report(), body.report()::text);
    }
}
