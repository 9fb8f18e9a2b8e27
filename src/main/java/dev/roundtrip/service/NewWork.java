package dev.roundtrip.service;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.roundtrip.conversation.Prompt;
import dev.roundtrip.json.Json;
import dev.roundtrip.limit.AcceptThrottle;
import dev.roundtrip.log.Entry.SessionCreated;
import dev.roundtrip.log.SessionKey;
import dev.roundtrip.loop.Decision;
import dev.roundtrip.loop.run.SessionRunners;
import dev.roundtrip.problem.Problem;
import dev.roundtrip.redis.RedisHealth;
import dev.roundtrip.tool.catalog.Toolbox;
import io.smallrye.mutiny.Uni;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Submits changes that bring new work: a new session or a new turn. These are throttled, and may be refused. */
@Singleton
final class NewWork {
    /** Thrown by a change that needs an agent's prompt before the agent's MCP servers have listed their tools. */
    private static final class Undiscovered extends RuntimeException {
        private static final long serialVersionUID = 1;
        private final transient Toolbox toolbox;

        Undiscovered(Toolbox toolbox) {
            super(null, null, false, false);
            this.toolbox = toolbox;
        }
    }

    private final SessionRunners runners;
    private final AgentCatalog agents;
    private final AcceptThrottle throttle;
    private final RedisHealth health;

    NewWork(SessionRunners runners, AgentCatalog agents, AcceptThrottle throttle, RedisHealth health) {
        this.runners = runners;
        this.agents = agents;
        this.throttle = throttle;
        this.health = health;
    }

    /** Submits new work, unless Redis has no room for it. The change may call {@link #promptOf}. */
    <T> Uni<T> submit(SessionKey key, Function<Decision, T> change) {
        Uni<T> stored = throttle.inTurn(() -> {
            String refusal = health.refusal();
            if (refusal != null) {
                throw Problem.unavailable("store_unavailable", refusal);
            }
            return runners.submit(key, change);
        });
        return stored.onFailure(Undiscovered.class)
                .recoverWithUni(missing -> missing.toolbox.discovered().chain(() -> stored));
    }

    /** Appends the first entry of a session, which fixes its agent, its vars and its prompt. */
    void openSession(Decision decision, String agent, @Nullable JsonNode vars) {
        Toolbox toolbox = agents.named(decision.state().key().tenant(), agent);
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

    /** If an MCP server has yet to list the agent's tools, {@link #submit} waits for it and runs the change again. */
    static Prompt promptOf(Toolbox toolbox) {
        if (toolbox.prompt() == null) {
            throw new Undiscovered(toolbox);
        }
        return requireNonNull(toolbox.prompt());
    }
}
