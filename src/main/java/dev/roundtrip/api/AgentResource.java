package dev.roundtrip.api;

import com.fasterxml.jackson.databind.JsonNode;
import dev.roundtrip.agent.Agent;
import dev.roundtrip.conversation.Prompt;
import dev.roundtrip.model.ModelClient;
import dev.roundtrip.problem.Problem;
import dev.roundtrip.security.Caller;
import dev.roundtrip.security.Scope;
import dev.roundtrip.service.SessionService;
import dev.roundtrip.tool.ToolInfo;
import dev.roundtrip.tool.catalog.Toolbox;
import io.smallrye.common.annotation.NonBlocking;
import io.vertx.ext.web.RoutingContext;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.core.Response;
import java.util.List;
import java.util.stream.Stream;
import org.jboss.resteasy.reactive.RestPath;
import org.jspecify.annotations.Nullable;

/** The agents that a tenant may use, without their URLs or secrets. */
@Path("/v1")
@NonBlocking
public class AgentResource {
    /** The version is unknown until every MCP server has listed its tools. */
    record AgentInfo(
            String name,
            @Nullable String description,
            String model,
            boolean scripted,
            @Nullable String version,
            List<String> vars,
            List<String> examples,
            long compactAt,
            @Nullable JsonNode outputSchema,
            List<ToolInfo> tools) {}

    record AgentList(List<AgentInfo> agents) {}

    private final SessionService openings;
    private final ModelClient model;

    AgentResource(SessionService openings, ModelClient model) {
        this.openings = openings;
        this.model = model;
    }

    @GET
    @Path("/agents")
    public Response list(RoutingContext http) {
        return Responses.ok(new AgentList(agents(http).toList()));
    }

    @GET
    @Path("/agents/{name}")
    public Response read(@RestPath String name, RoutingContext http) {
        return Responses.ok(agents(http)
                .filter(agent -> agent.name().equals(name))
                .findFirst()
                .orElseThrow(() -> Problem.notFound("unknown_agent", "There is no agent " + name + ".")));
    }

    private Stream<AgentInfo> agents(RoutingContext http) {
        Caller caller = Caller.of(http);
        caller.require(Scope.READ);
        return openings.toolboxes(caller.tenant()).stream().map(this::describe);
    }

    private AgentInfo describe(Toolbox toolbox) {
        Agent agent = toolbox.agent();
        Prompt prompt = toolbox.prompt();
        return new AgentInfo(
                agent.name(),
                agent.description(),
                agent.model(),
                model.scripted(),
                prompt == null ? null : prompt.version(),
                agent.vars(),
                agent.examples(),
                agent.compactAt(),
                agent.outputSchema() == null ? null : agent.outputSchema().source(),
                toolbox.describe());
    }
}
