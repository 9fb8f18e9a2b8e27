package dev.roundtrip.service;

import com.fasterxml.jackson.databind.JsonNode;
import dev.roundtrip.cluster.Fleet;
import dev.roundtrip.json.Json;
import dev.roundtrip.limit.AgentSlots;
import dev.roundtrip.limit.MemoryBudget;
import dev.roundtrip.limit.TurnConfig;
import dev.roundtrip.log.Ending;
import dev.roundtrip.log.Entry;
import dev.roundtrip.log.Entry.Idempotency;
import dev.roundtrip.log.Entry.SessionCreated;
import dev.roundtrip.log.Ids;
import dev.roundtrip.log.SessionKey;
import dev.roundtrip.log.SessionLog;
import dev.roundtrip.log.Turn.Status;
import dev.roundtrip.log.TurnState;
import dev.roundtrip.loop.Decision;
import dev.roundtrip.loop.run.SessionRunners;
import dev.roundtrip.problem.Problem;
import dev.roundtrip.security.Caller;
import dev.roundtrip.security.CredentialSeal;
import dev.roundtrip.store.Session;
import dev.roundtrip.tool.catalog.Agents;
import dev.roundtrip.tool.catalog.Toolbox;
import io.smallrye.mutiny.Uni;
import jakarta.inject.Singleton;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The changes that callers make to the turns of an open session. Each completes once the change is in Redis. */
@Singleton
public final class TurnChanges {
    private static final int MAX_QUEUED_BYTES = 16 << 20;

    private final SessionRunners runners;
    private final NewWork newWork;
    private final AgentCatalog catalog;
    private final Agents agents;
    private final Fleet fleet;
    private final AgentSlots slots;
    private final CredentialSeal seal;
    private final TurnConfig config;
    private final MemoryBudget memory;

    TurnChanges(
            SessionRunners runners,
            NewWork newWork,
            AgentCatalog catalog,
            Agents agents,
            Fleet fleet,
            AgentSlots slots,
            CredentialSeal seal,
            TurnConfig config,
            MemoryBudget memory) {
        this.runners = runners;
        this.newWork = newWork;
        this.catalog = catalog;
        this.agents = agents;
        this.fleet = fleet;
        this.slots = slots;
        this.seal = seal;
        this.config = config;
        this.memory = memory;
    }

    public Uni<Receipt> accept(Session session, NewTurn request, Caller caller) {
        String id = Ids.turn();
        return newWork.submit(session.key(), decision -> {
            // A browser token must not create a session, even if its own is deleted while the turn is being stored.
            if (!caller.opensSessionOf(
                    decision.state().exists() ? decision.state().created().at() : -1)) {
                throw session.key().notFound();
            }
            Receipt first = firstUse(session.log(), request.idempotency());
            if (first != null) {
                return first;
            }
            memory.requireRoom(request.message(), session);
            return accept(decision, id, request);
        });
    }

    private Receipt accept(Decision decision, String id, NewTurn request) {
        if (decision.state().exists()) {
            requireSame(decision.state().created(), request.agent(), request.vars());
        } else if (request.agent() == null) {
            throw Problem.invalid("missing_field", "`agent` is required, since this turn creates the session.");
        } else {
            newWork.openSession(decision, request.agent(), request.vars());
        }
        Toolbox toolbox = catalog.named(
                decision.state().key().tenant(), decision.state().created().agent());
        makeRoom(decision, request.onBusy(), toolbox);
        int position = decision.state().length();
        decision.append(new Entry.TurnAccepted(
                id,
                decision.now(),
                request.message(),
                request.idempotency(),
                request.outputSchema(),
                Upgrades.of(decision.state(), request.upgrade(), toolbox, fleet),
                request.traceparent()));
        addCredentials(decision, id, request.credentials());
        return new Receipt(id, position);
    }

    private static @Nullable Receipt firstUse(SessionLog log, @Nullable Idempotency idempotency) {
        SessionLog.FirstUse first = idempotency == null ? null : log.firstUse(idempotency.key());
        if (idempotency == null || first == null) {
            return null;
        }
        if (!first.body().equals(idempotency.body())) {
            throw new Problem(
                    422, "idempotency_key_reused", "This `Idempotency-Key` was first sent with another body.");
        }
        return new Receipt(first.turn(), log.acceptedAt(first.turn()));
    }

    /** If a request repeats the agent or the vars, they must equal those that the session was opened with. */
    public static void requireSame(SessionCreated session, @Nullable String agent, @Nullable JsonNode vars) {
        if (agent != null && !agent.equals(session.agent())) {
            throw Problem.conflict("agent_mismatch", "`agent` differs from the session's, " + session.agent() + ".");
        }
        if (vars != null && !Json.canonical(vars).equals(Json.canonical(session.vars()))) {
            throw Problem.conflict("vars_mismatch", "`vars` differ from those that the session was opened with.");
        }
    }

    private void makeRoom(Decision decision, NewTurn.OnBusy onBusy, Toolbox toolbox) {
        List<TurnState> ahead = decision.state().unfinished();
        if (ahead.isEmpty()) {
            slots.requireRoom(toolbox.agent());
        } else if (onBusy == NewTurn.OnBusy.REJECT) {
            throw Problem.conflict(
                    "session_busy", "Turn " + ahead.get(0).id() + " has not ended, and `on_busy` is reject.");
        } else if (onBusy == NewTurn.OnBusy.INTERRUPT
                || (onBusy == NewTurn.OnBusy.INTERRUPT_UNLESS_APPROVAL
                        && !ahead.get(0).involvesApprover())) {
            ahead.forEach(turn -> cancel(decision, turn));
        } else if (ahead.size() > config.sessionQueue()) {
            throw new Problem(
                    429,
                    "queue_full",
                    "The session has " + (ahead.size() - 1) + " turns queued (ROUNDTRIP_SESSION_QUEUE).");
        } else if (decision.state().queuedBytes() > MAX_QUEUED_BYTES) {
            throw new Problem(
                    429, "queue_full", "The session has over " + (MAX_QUEUED_BYTES >> 20) + " MB of messages queued.");
        }
    }

    /** Cancelling a turn that has ended changes nothing. */
    public Uni<Receipt> cancel(Session session, String id) {
        return runners.submit(session.key(), decision -> {
            TurnState turn = unfinished(session, decision, id);
            if (turn != null) {
                cancel(decision, turn);
            }
            return new Receipt(id, session.log().length());
        });
    }

    /** A turn that has started is ended by the replica that runs it, which may hold results that are not yet stored. */
    private static void cancel(Decision decision, TurnState turn) {
        if (turn.status() == Status.QUEUED) {
            decision.append(new Entry.TurnEnded(turn.id(), decision.now(), Ending.CANCELLED));
        } else if (!turn.cancelRequested()) {
            decision.append(new Entry.CancelRequested(turn.id(), decision.now()));
        }
    }

    /** All of the answers are taken, or none. */
    public Uni<Receipt> answer(
            Session session, String id, List<Answer> answers, Map<String, String> credentials, Caller caller) {
        return runners.submit(session.key(), decision -> {
            SessionLog log = session.log();
            TurnState turn = unfinished(session, decision, id);
            Toolbox toolbox = agents.find(decision.state().created().agent());
            var answering = new Answering(
                    decision,
                    log,
                    id,
                    turn,
                    toolbox == null ? null : toolbox.agent(),
                    credentialsWith(decision, id, credentials),
                    caller);
            answers.forEach(answering::take);
            if (turn == null && answers.stream().anyMatch(answering::isReport)) {
                return new Receipt(id, log.length(), true);
            }
            if (decision.entries().isEmpty()) {
                return new Receipt(id, log.status(id).isAtRest() ? log.stoppedAt(id) : log.length());
            }
            for (Answer answer : answers) {
                if (answer instanceof Answer.CallResult result) {
                    memory.requireRoom(result.content(), session);
                }
            }
            addCredentials(decision, id, credentials);
            return new Receipt(id, log.length());
        });
    }

    /** Null once the turn has ended. */
    private static @Nullable TurnState unfinished(Session session, Decision decision, String id) {
        session.requireExists();
        return session.log().status(id).isFinal() ? null : decision.state().turn(id);
    }

    private void addCredentials(Decision decision, String turn, Map<String, String> credentials) {
        if (credentials.isEmpty()) {
            return;
        }
        SessionKey key = decision.state().key();
        decision.credentials()
                .put(turn, seal.seal(credentialsWith(decision, turn, credentials), key.tenant(), key.id()));
    }

    private Map<String, String> credentialsWith(Decision decision, String turn, Map<String, String> more) {
        SessionKey key = decision.state().key();
        String earlier = decision.credentials().get(turn);
        var all = new HashMap<>(earlier == null ? Map.of() : seal.open(earlier, key.tenant(), key.id()));
        all.putAll(more);
        return all;
    }
}
