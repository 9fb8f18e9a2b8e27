package dev.roundtrip.service;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.roundtrip.agent.Agent;
import dev.roundtrip.cluster.Fleet;
import dev.roundtrip.conversation.Message;
import dev.roundtrip.conversation.Prompt;
import dev.roundtrip.json.Json;
import dev.roundtrip.limit.AcceptThrottle;
import dev.roundtrip.log.Entry;
import dev.roundtrip.log.Entry.SessionCreated;
import dev.roundtrip.log.SessionKey;
import dev.roundtrip.log.SessionSummary;
import dev.roundtrip.log.UnknownCall;
import dev.roundtrip.loop.Decision;
import dev.roundtrip.loop.run.SessionRunners;
import dev.roundtrip.problem.Problem;
import dev.roundtrip.redis.RedisHealth;
import dev.roundtrip.security.Tenants;
import dev.roundtrip.store.Session;
import dev.roundtrip.tool.catalog.Agents;
import dev.roundtrip.tool.catalog.Toolbox;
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
public final class SessionService {
    /** A decision needs a prompt that has to be fetched first. */
    private static final class Undiscovered extends RuntimeException {
        private static final long serialVersionUID = 1;
        private final transient Toolbox toolbox;

        Undiscovered(Toolbox toolbox) {
            super(null, null, false, false);
            this.toolbox = toolbox;
        }
    }

    private final Agents agents;
    private final SessionRunners runners;
    private final Fleet fleet;
    private final AcceptThrottle intake;
    private final RedisHealth health;

    SessionService(
            SessionRunners runners,
            Agents agents,
            Fleet fleet,
            AcceptThrottle intake,
            RedisHealth health,
            Tenants tenants) {
        this.agents = agents;
        this.runners = runners;
        this.fleet = fleet;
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
        return submit(key, decision -> {
            requireUnused(decision);
            open(decision, agent, vars);
            messages.forEach(message -> decision.append(new Entry.MessageImported(decision.now(), message)));
            return decision.state().summary();
        });
    }

    /** Copies the turns that had ended by the end of {@code afterTurn}, or by now. The source is up to date. */
    public Uni<SessionSummary> fork(Session source, SessionKey key, @Nullable String afterTurn) {
        List<UnknownCall> holding = source.state().unknownCalls().allHolding();
        return Forks.entriesOf(source, afterTurn)
                .chain(entries -> submit(key, decision -> {
                    requireUnused(decision);
                    entries.forEach(entry -> decision.append(Forks.copy(entry, decision.now())));
                    decision.append(
                            new Entry.SessionForked(decision.now(), source.key().id(), holding));
                    return decision.state().summary();
                }));
    }

    /** Submits new work, unless Redis has no room for it. The change may call {@link #promptOf}. */
    <T> Uni<T> submit(SessionKey key, Function<Decision, T> change) {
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

    void open(Decision decision, String agent, @Nullable JsonNode vars) {
        Toolbox toolbox = toolbox(decision.state().key().tenant(), agent);
        JsonNode given = vars == null ? Json.object() : vars;
        for (String name : toolbox.agent().vars()) {
            if (!given.has(name)) {
                throw Problem.invalid("missing_var", "Agent " + agent + " needs `vars." + name + "`.");
            }
        }
        Duration retention = toolbox.agent().retention();
        decision.append(new SessionCreated(
                decision.now(), agent, given, promptOf(toolbox), retention == null ? 0 : retention.toMillis()));
    }

    /** An agent that the tenant may not use looks like one that does not exist. */
    public Toolbox toolbox(String tenant, String name) {
        Toolbox toolbox = agents.find(name);
        if (toolbox == null && fleet.knowsAgent(name)) {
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

    private static void requireUnused(Decision decision) {
        if (decision.state().exists()) {
            throw Problem.conflict(
                    "session_exists",
                    "There is already a session " + decision.state().key().id() + ".");
        }
    }
}
