package dev.roundtrip.turn;

import com.fasterxml.jackson.databind.JsonNode;
import dev.roundtrip.json.Json;
import dev.roundtrip.problem.Problem;
import dev.roundtrip.security.Caller;
import dev.roundtrip.session.Ending;
import dev.roundtrip.session.Entry;
import dev.roundtrip.session.Entry.Idempotency;
import dev.roundtrip.session.Entry.SessionCreated;
import dev.roundtrip.session.Ids;
import dev.roundtrip.session.Log;
import dev.roundtrip.session.Session;
import dev.roundtrip.session.SessionKey;
import dev.roundtrip.session.Turn.Status;
import dev.roundtrip.session.TurnState;
import dev.roundtrip.tool.Toolbox;
import io.smallrye.mutiny.Uni;
import jakarta.inject.Singleton;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What callers can do to a turn. Each completes once the change is in Redis; the session must be open meanwhile. */
@Singleton
public final class Turns {
    private static final int MAX_QUEUED_BYTES = 16 << 20;

    private final Runners runners;
    private final Openings openings;
    private final Services services;
    private final Heap heap;

    Turns(Runners runners, Openings openings, Services services, Heap heap) {
        this.runners = runners;
        this.openings = openings;
        this.services = services;
        this.heap = heap;
    }

    public Uni<Receipt> accept(Session session, NewTurn request, Caller caller) {
        String id = Ids.turn();
        return openings.submit(session.key(), plan -> {
            // A browser token must not create a session, even if its own is deleted while the turn is being stored.
            if (!caller.opensSessionOf(
                    plan.state.exists() ? plan.state.created().at() : -1)) {
                throw session.key().notFound();
            }
            Receipt first = firstUse(session.log(), request.idempotency());
            if (first != null) {
                return first;
            }
            heap.requireRoom(request.message(), session);
            return accept(plan, id, request);
        });
    }

    private Receipt accept(Plan plan, String id, NewTurn request) {
        if (plan.state.exists()) {
            requireSame(plan.state.created(), request.agent(), request.vars());
        } else if (request.agent() == null) {
            throw Problem.invalid("missing_field", "`agent` is required, since this turn creates the session.");
        } else {
            openings.open(plan, request.agent(), request.vars());
        }
        Toolbox toolbox =
                openings.toolbox(plan.state.key().tenant(), plan.state.created().agent());
        makeRoom(plan, request.onBusy(), toolbox);
        int position = plan.state.length();
        plan.append(new Entry.TurnAccepted(
                id,
                plan.now,
                request.message(),
                request.idempotency(),
                request.outputSchema(),
                Upgrades.of(plan.state, request.upgrade(), toolbox, services.fleet()),
                request.traceparent()));
        addCredentials(plan, id, request.credentials());
        return new Receipt(id, position);
    }

    private static @Nullable Receipt firstUse(Log log, @Nullable Idempotency idempotency) {
        Log.FirstUse first = idempotency == null ? null : log.firstUse(idempotency.key());
        if (idempotency == null || first == null) {
            return null;
        }
        if (!first.body().equals(idempotency.body())) {
            throw new Problem(
                    422, "idempotency_key_reused", "This `Idempotency-Key` was first sent with another body.");
        }
        return new Receipt(first.turn(), log.acceptedAt(first.turn()));
    }

    /** What a caller repeats of the session must be as the session has it. */
    public static void requireSame(SessionCreated session, @Nullable String agent, @Nullable JsonNode vars) {
        if (agent != null && !agent.equals(session.agent())) {
            throw Problem.conflict("agent_mismatch", "`agent` differs from the session's, " + session.agent() + ".");
        }
        if (vars != null && !Json.canonical(vars).equals(Json.canonical(session.vars()))) {
            throw Problem.conflict("vars_mismatch", "`vars` differ from those that the session was opened with.");
        }
    }

    private void makeRoom(Plan plan, NewTurn.OnBusy onBusy, Toolbox toolbox) {
        List<TurnState> ahead = plan.state.unfinished();
        if (ahead.isEmpty()) {
            services.admission().requireRoom(toolbox.agent());
        } else if (onBusy == NewTurn.OnBusy.REJECT) {
            throw Problem.conflict(
                    "session_busy", "Turn " + ahead.get(0).id() + " has not ended, and `on_busy` is reject.");
        } else if (onBusy == NewTurn.OnBusy.INTERRUPT
                || (onBusy == NewTurn.OnBusy.INTERRUPT_UNLESS_APPROVAL
                        && !ahead.get(0).involvesApprover())) {
            ahead.forEach(turn -> cancel(plan, turn));
        } else if (ahead.size() > services.config().sessionQueue()) {
            throw new Problem(
                    429,
                    "queue_full",
                    "The session has " + (ahead.size() - 1) + " turns queued (ROUNDTRIP_SESSION_QUEUE).");
        } else if (plan.state.queuedBytes() > MAX_QUEUED_BYTES) {
            throw new Problem(
                    429, "queue_full", "The session has over " + (MAX_QUEUED_BYTES >> 20) + " MB of messages queued.");
        }
    }

    /** Cancelling a turn that has ended changes nothing. */
    public Uni<Receipt> cancel(Session session, String id) {
        return runners.submit(session.key(), plan -> {
            TurnState turn = unfinished(session, plan, id);
            if (turn != null) {
                cancel(plan, turn);
            }
            return new Receipt(id, session.log().length());
        });
    }

    /** A started turn is ended by its owner, who may have results in hand. */
    private static void cancel(Plan plan, TurnState turn) {
        if (turn.status() == Status.QUEUED) {
            plan.append(new Entry.TurnEnded(turn.id(), plan.now, Ending.CANCELLED));
        } else if (!turn.cancelRequested()) {
            plan.append(new Entry.CancelRequested(turn.id(), plan.now));
        }
    }

    /** All of the answers are taken, or none. */
    public Uni<Receipt> answer(
            Session session, String id, List<Answer> answers, Map<String, String> credentials, Caller caller) {
        return runners.submit(session.key(), plan -> {
            Log log = session.log();
            TurnState turn = unfinished(session, plan, id);
            Toolbox toolbox = services.agents().find(plan.state.created().agent());
            var answering = new Answering(
                    plan,
                    log,
                    id,
                    turn,
                    toolbox == null ? null : toolbox.agent(),
                    credentialsWith(plan, id, credentials),
                    caller);
            answers.forEach(answering::take);
            if (turn == null && answers.stream().anyMatch(answering::isReport)) {
                return new Receipt(id, log.length(), true);
            }
            if (plan.entries.isEmpty()) {
                return new Receipt(id, log.status(id).isAtRest() ? log.stoppedAt(id) : log.length());
            }
            for (Answer answer : answers) {
                if (answer instanceof Answer.Result result) {
                    heap.requireRoom(result.content(), session);
                }
            }
            addCredentials(plan, id, credentials);
            return new Receipt(id, log.length());
        });
    }

    /** Null once the turn has ended. */
    private static @Nullable TurnState unfinished(Session session, Plan plan, String id) {
        session.requireExists();
        return session.log().status(id).isFinal() ? null : plan.state.turn(id);
    }

    private void addCredentials(Plan plan, String turn, Map<String, String> credentials) {
        if (credentials.isEmpty()) {
            return;
        }
        SessionKey key = plan.state.key();
        plan.credentials.put(
                turn, services.seal().seal(credentialsWith(plan, turn, credentials), key.tenant(), key.id()));
    }

    private Map<String, String> credentialsWith(Plan plan, String turn, Map<String, String> more) {
        SessionKey key = plan.state.key();
        String earlier = plan.credentials.get(turn);
        var all = new HashMap<>(earlier == null ? Map.of() : services.seal().open(earlier, key.tenant(), key.id()));
        all.putAll(more);
        return all;
    }
}
