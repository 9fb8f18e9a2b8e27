package dev.roundtrip.limit;

import dev.roundtrip.agent.Agent;
import dev.roundtrip.problem.Problem;
import jakarta.inject.Singleton;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;

/** Keeps each agent to its {@code concurrency} on this replica. The rest queue, in order, up to a bound. */
@Singleton
public final class AgentSlots {
    private static final class Gate {
        final Set<Ticket> queue = new LinkedHashSet<>();
        int running;
    }

    /** A session's slot, or its place in the queue for one. */
    public final class Ticket {
        private final Gate gate;
        private final Runnable onAdmitted;

        private Ticket(Gate gate, Runnable onAdmitted) {
            this.gate = gate;
            this.onAdmitted = onAdmitted;
        }

        public boolean isAdmitted() {
            return !gate.queue.contains(this);
        }

        public void leave() {
            tickets--;
            if (gate.queue.remove(this)) {
                return;
            }
            if (gate.queue.isEmpty()) {
                gate.running--;
                return;
            }
            Ticket next = gate.queue.iterator().next();
            gate.queue.remove(next);
            next.onAdmitted.run();
        }
    }

    private final Map<String, Gate> gates = new HashMap<>();
    private final TurnConfig config;
    private int tickets;

    public AgentSlots(TurnConfig config) {
        this.config = config;
    }

    /** Refuses a new turn that there is no room for. A turn that is already accepted is never refused. */
    public void requireRoom(Agent agent) {
        if (isFull()) {
            throw Problem.unavailable(
                    "overloaded", "This replica already has " + tickets + " turns (ROUNDTRIP_MAX_TURNS).");
        }
        Gate gate = gate(agent);
        if (gate.running >= agent.concurrency() && gate.queue.size() >= config.agentQueue()) {
            throw new Problem(
                    429,
                    "agent_busy",
                    "Agent %s has %d turns running (its `concurrency`) and %d queued (ROUNDTRIP_AGENT_QUEUE)."
                            .formatted(agent.name(), gate.running, gate.queue.size()));
        }
    }

    public boolean isFull() {
        return tickets >= config.maxTurns();
    }

    public Ticket enter(Agent agent, Runnable onAdmitted) {
        Gate gate = gate(agent);
        var ticket = new Ticket(gate, onAdmitted);
        tickets++;
        if (gate.running < agent.concurrency()) {
            gate.running++;
        } else {
            gate.queue.add(ticket);
        }
        return ticket;
    }

    private Gate gate(Agent agent) {
        return gates.computeIfAbsent(agent.name(), name -> new Gate());
    }
}
