package dev.roundtrip.api.agui;

import static dev.roundtrip.security.Permissions.BROWSER_TOKEN;
import static dev.roundtrip.security.Permissions.BY_CONTENT;

import dev.roundtrip.api.RestExchange;
import io.quarkus.security.PermissionsAllowed;
import io.smallrye.mutiny.Uni;
import jakarta.ws.rs.BeanParam;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.core.MediaType;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.media.Content;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.eclipse.microprofile.openapi.annotations.parameters.RequestBody;
import org.eclipse.microprofile.openapi.annotations.responses.APIResponse;
import org.eclipse.microprofile.openapi.annotations.tags.Tag;
import org.jboss.resteasy.reactive.RestHeader;
import org.jboss.resteasy.reactive.RestPath;
import org.jboss.resteasy.reactive.RestResponse;
import org.jspecify.annotations.Nullable;

@Path("/v1")
@Tag(name = "Agents")
public class AgUiResource {
    private final AgUiRuns runs;

    AgUiResource(AgUiRuns runs) {
        this.runs = runs;
    }

    @POST
    @Path("/agents/{name}/ag-ui")
    @PermissionsAllowed({BY_CONTENT, BROWSER_TOKEN})
    @Operation(
            operationId = "runAgUi",
            summary = "Run a turn in the AG-UI 1.0 protocol",
            description = "Approving or denying by `resume` needs `approve`, and all else `chat`.")
    @APIResponse(responseCode = "200", ref = "AgUiEvents")
    @APIResponse(responseCode = "409", ref = "Conflict")
    @APIResponse(responseCode = "422", ref = "KeyReused")
    @APIResponse(responseCode = "429", ref = "Busy")
    @RequestBody(
            content =
                    @Content(
                            mediaType = MediaType.APPLICATION_JSON,
                            schema = @Schema(implementation = RunAgentInput.class)))
    public Uni<RestResponse<Void>> run(
            @RestPath String name,
            @RestHeader @Nullable String traceparent,
            RunInput input,
            @BeanParam RestExchange exchange) {
        exchange.releaseBody(input.dropOldFiles());
        return runs.run(exchange.caller(), name, input, RestExchange.validTrace(traceparent), exchange::stream);
    }
}
