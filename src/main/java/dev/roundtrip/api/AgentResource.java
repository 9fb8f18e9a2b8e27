package dev.roundtrip.api;

import static dev.roundtrip.security.Permissions.READ;

import dev.roundtrip.service.AgentCatalog;
import dev.roundtrip.service.AgentInfo;
import io.quarkus.security.PermissionsAllowed;
import io.smallrye.common.annotation.NonBlocking;
import jakarta.ws.rs.BeanParam;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import java.util.List;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.tags.Tag;
import org.jboss.resteasy.reactive.RestPath;

@Path("/v1")
@Tag(name = "Agents", description = "A named model, prompt and tools.")
@NonBlocking
public class AgentResource {
    public record AgentList(List<AgentInfo> agents) {}

    private final AgentCatalog agents;

    AgentResource(AgentCatalog agents) {
        this.agents = agents;
    }

    @GET
    @Path("/agents")
    @PermissionsAllowed(READ)
    @Operation(operationId = "listAgents", summary = "List the agents that the tenant may use")
    public AgentList list(@BeanParam RestExchange exchange) {
        return new AgentList(agents.list(exchange.caller()));
    }

    @GET
    @Path("/agents/{name}")
    @PermissionsAllowed(READ)
    @Operation(operationId = "getAgent", summary = "Read an agent, without its URLs or secrets")
    public AgentInfo read(@RestPath String name, @BeanParam RestExchange exchange) {
        return agents.describe(exchange.caller(), name);
    }
}
