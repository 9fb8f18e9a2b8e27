package dev.roundtrip.service;

import dev.roundtrip.cluster.Fleet;
import dev.roundtrip.model.ModelClient;
import dev.roundtrip.problem.Problem;
import dev.roundtrip.security.Caller;
import dev.roundtrip.security.Tenants;
import dev.roundtrip.tool.catalog.Agents;
import dev.roundtrip.tool.catalog.Toolbox;
import io.quarkus.runtime.Startup;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The agents that each tenant may use. An agent that a tenant may not use looks like one that does not exist. */
@Startup
@Singleton
public final class AgentCatalog {
    private final Agents agents;
    private final Fleet fleet;
    private final ModelClient model;

    AgentCatalog(Agents agents, Fleet fleet, ModelClient model, Tenants tenants) {
        this.agents = agents;
        this.fleet = fleet;
        this.model = model;
        for (Toolbox toolbox : agents.all()) {
            if (tenants.several() && toolbox.agent().tenants().isEmpty()) {
                throw new IllegalStateException("Agent " + toolbox.agent().name()
                        + " needs `tenants`, the list of who may use it, since there is more than one tenant.");
            }
        }
    }

    public List<AgentInfo> list(Caller caller) {
        return toolboxes(caller.tenant())
                .map(toolbox -> AgentInfo.of(toolbox, model.scripted()))
                .toList();
    }

    public AgentInfo describe(Caller caller, String name) {
        return AgentInfo.of(find(caller.tenant(), name).orElseThrow(() -> notFound(name)), model.scripted());
    }

    /** For a request that is addressed to the agent, so that an unknown one is "not found". */
    public Toolbox addressed(String tenant, String name) {
        return findInFleet(tenant, name).orElseThrow(() -> notFound(name));
    }

    /** For an agent that a request's body or a session names, so that an unknown one makes the request invalid. */
    Toolbox named(String tenant, String name) {
        return findInFleet(tenant, name).orElseThrow(() -> {
            List<String> known =
                    toolboxes(tenant).map(toolbox -> toolbox.agent().name()).toList();
            return Problem.invalid("unknown_agent", "There is no agent " + name + ". The agents are: " + known + ".");
        });
    }

    /** The context size at which Roundtrip summarises. It is null where the API compacts, or if the agent is gone. */
    @Nullable
    Long compactAt(String name) {
        Toolbox toolbox = agents.find(name);
        return toolbox == null || toolbox.agent().compactAt() == Long.MAX_VALUE
                ? null
                : toolbox.agent().compactAt();
    }

    /** During a rollout, another replica may have an agent that this one lacks. */
    private Optional<Toolbox> findInFleet(String tenant, String name) {
        if (agents.find(name) == null && fleet.knowsAgent(name)) {
            throw Problem.unavailable("agent_elsewhere", "This replica does not have the agent yet. Try again.");
        }
        return find(tenant, name);
    }

    private Optional<Toolbox> find(String tenant, String name) {
        return Optional.ofNullable(agents.find(name))
                .filter(toolbox -> toolbox.agent().serves(tenant));
    }

    private Stream<Toolbox> toolboxes(String tenant) {
        return agents.all().stream().filter(toolbox -> toolbox.agent().serves(tenant));
    }

    private static Problem notFound(String name) {
        return Problem.notFound("unknown_agent", "There is no agent " + name + ".");
    }
}
