package dev.roundtrip.turn;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.roundtrip.agent.Agent;
import dev.roundtrip.conversation.Message;
import dev.roundtrip.conversation.Prompt;
import dev.roundtrip.json.Json;
import dev.roundtrip.problem.Problem;
import dev.roundtrip.redis.RedisHealth;
import dev.roundtrip.security.Tenants;
import dev.roundtrip.session.Entry;
import dev.roundtrip.session.Entry.SessionCreated;
import dev.roundtrip.session.Session;
import dev.roundtrip.session.SessionKey;
import dev.roundtrip.session.SessionSummary;
import dev.roundtrip.session.UnknownCall;
import dev.roundtrip.tool.Agents;
import dev.roundtrip.tool.Toolbox;
import io.quarkus.runtime.Startup;
import io.smallrye.mutiny.Uni;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The ways in which a session begins: empty, from imported messages, or as a fork. */
@Startup
@Singleton
public final class Openings {
    /** A plan needs a prompt that has to be fetched first. */
    private static final class Undiscovered extends RuntimeException {
        private static final long serialVersionUID = 1;
        private final transient Toolbox toolbox;

        Undiscovered(Toolbox toolbox) {
            super(null, null, false, false);
            this.toolbox = toolbox;
        }
    }

    private final Agents agents;
    private final Runners runners;
    private final Services services;
    private final Intake intake;
    private final RedisHealth health;

    Openings(Runners runners, Services services, Intake intake, RedisHealth health, Tenants tenants) {
        this.agents = services.agents();
        this.runners = runners;
        this.services = services;
        this.intake = intake;
        this.health = health;
        for (Toolbox toolbox : agents.all()) {
            if (tenants.several() && toolbox.agent().tenants().isEmpty()) {
                throw new IllegalStateException("Agent " + toolbox.agent().name()
                        + " needs `tenants`, the list of who may use it, since there is more than one tenant.");
            }
        }
    }

    public Uni<SessionSummary> create(SessionKey key, String agent, @Nullable JsonNode vars, List<Message> messages) {
        return submit(key, plan -> {
            requireUnused(plan);
            open(plan, agent, vars);
            messages.forEach(message -> plan.append(new Entry.MessageImported(plan.now, message)));
            return plan.state.summary();
        });
    }

    /** Copies the turns that had ended by the end of {@code afterTurn}, or by now. The source is up to date. */
    public Uni<SessionSummary> fork(Session source, SessionKey key, @Nullable String afterTurn) {
        List<UnknownCall> holding = source.state().unknownCalls().allHolding();
        return Forks.entriesOf(source, afterTurn)
                .chain(entries -> submit(key, plan -> {
                    requireUnused(plan);
                    entries.forEach(entry -> plan.append(Forks.copy(entry, plan.now)));
                    plan.append(new Entry.SessionForked(plan.now, source.key().id(), holding));
                    return plan.state.summary();
                }));
    }

    /** Submits new work, unless Redis has no room for it. The change may call {@link #promptOf}. */
    <T> Uni<T> submit(SessionKey key, Function<Plan, T> change) {
        Uni<T> stored = intake.inTurn(() -> {
            String refusal = health.refusal();
            if (refusal != null) {
                throw Problem.unavailable("store_unavailable", refusal);
            }
            return runners.submit(key, change);
        });
        return stored.onFailure(Undiscovered.class)
                .recoverWithUni(missing -> missing.toolbox.discovered().chain(() -> stored));
    }

    void open(Plan plan, String agent, @Nullable JsonNode vars) {
        Toolbox toolbox = toolbox(plan.state.key().tenant(), agent);
        JsonNode given = vars == null ? Json.object() : vars;
        for (String name : toolbox.agent().vars()) {
            if (!given.has(name)) {
                throw Problem.invalid("missing_var", "Agent " + agent + " needs `vars." + name + "`.");
            }
        }
        Duration retention = toolbox.agent().retention();
        plan.append(new SessionCreated(
                plan.now, agent, given, promptOf(toolbox), retention == null ? 0 : retention.toMillis()));
    }

    /** An agent that the tenant may not use looks like one that does not exist. */
    public Toolbox toolbox(String tenant, String name) {
        Toolbox toolbox = agents.find(name);
        if (toolbox == null && services.fleet().knowsAgent(name)) {
            throw Problem.unavailable("agent_elsewhere", "This replica does not have the agent yet. Try again.");
        }
        if (toolbox == null || !toolbox.agent().serves(tenant)) {
            List<String> known = toolboxes(tenant).stream()
                    .map(Toolbox::agent)
                    .map(Agent::name)
                    .toList();
            throw Problem.invalid("unknown_agent", "There is no agent " + name + ". The agents are: " + known + ".");
        }
        return toolbox;
    }

    public List<Toolbox> toolboxes(String tenant) {
        return agents.all().stream()
                .filter(toolbox -> toolbox.agent().serves(tenant))
                .toList();
    }

    static Prompt promptOf(Toolbox toolbox) {
        if (toolbox.prompt() == null) {
            throw new Undiscovered(toolbox);
        }
        return requireNonNull(toolbox.prompt());
    }

    private static void requireUnused(Plan plan) {
        if (plan.state.exists()) {
            throw Problem.conflict(
                    "session_exists",
                    "There is already a session " + plan.state.key().id() + ".");
        }
    }
}
