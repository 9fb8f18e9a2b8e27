package dev.roundtrip.api.agui;

import dev.roundtrip.api.Body;
import dev.roundtrip.api.Exchange;
import dev.roundtrip.api.Responses;
import dev.roundtrip.api.SessionAccess;
import dev.roundtrip.api.Viewers;
import dev.roundtrip.log.CallState;
import dev.roundtrip.log.SessionKey;
import dev.roundtrip.log.SessionLog;
import dev.roundtrip.log.Turn;
import dev.roundtrip.log.Turn.Pending;
import dev.roundtrip.log.TurnState;
import dev.roundtrip.problem.Problem;
import dev.roundtrip.security.Caller;
import dev.roundtrip.security.Scope;
import dev.roundtrip.service.Answer;
import dev.roundtrip.service.NewTurn;
import dev.roundtrip.service.Receipt;
import dev.roundtrip.service.SessionService;
import dev.roundtrip.service.TurnService;
import dev.roundtrip.store.Session;
import dev.roundtrip.stream.EventId;
import dev.roundtrip.tool.catalog.Toolbox;
import io.smallrye.mutiny.Uni;
import io.vertx.ext.web.RoutingContext;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.core.Response;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jboss.resteasy.reactive.RestPath;

/** Turns in the AG-UI protocol. A run starts a turn, answers one or only rejoins one, and then follows it. */
@Path("/v1")
public class AgUiResource {
    private final SessionAccess sessions;
    private final SessionService openings;
    private final TurnService turns;
    private final Viewers viewers;

    AgUiResource(SessionAccess sessions, SessionService openings, TurnService turns, Viewers viewers) {
        this.sessions = sessions;
        this.openings = openings;
        this.turns = turns;
        this.viewers = viewers;
    }

    @POST
    @Path("/agents/{name}/ag-ui")
    public Uni<Response> run(@RestPath String name, RoutingContext http) {
        Exchange exchange = Exchange.of(http);
        viewers.requireRoom();
        return Body.read(http, RunInput::of).chain(input -> {
            Body.release(http, input.dropOldFiles());
            SessionKey key =
                    exchange.session(input.threadId(), input.approvals().isEmpty() ? Scope.CHAT : Scope.APPROVE);
            if (exchange.caller().browser() && input.vars() != null) {
                throw new Problem(403, "forbidden", "A browser token cannot send `forwardedProps.vars`.");
            }
            return sessions.change(
                    exchange, key, session -> session.sync().chain(() -> run(name, exchange, session, input)));
        });
    }

    private Uni<Response> run(String agent, Exchange exchange, Session session, RunInput input) {
        if (session.state().exists()) {
            // Also for a run that only rejoins, since a backend may count on vars to keep its users apart.
            TurnService.requireSame(session.state().created(), agent, input.vars());
        }
        Toolbox toolbox = toolbox(exchange.caller(), agent);
        return take(agent, exchange, session, input)
                .chain(turn -> {
                    SessionLog log = session.log();
                    List<String> followed = followed(log, turn);
                    var reader = viewers.reader(session, EventId.before(log.acceptedAt(followed.get(0))), followed);
                    var run = new Run(
                            input,
                            log,
                            shown(exchange, log, input, turn),
                            tool -> toolbox.traits(tool).client());
                    return viewers.stream(exchange, session, reader, run);
                })
                .map(ended -> Responses.alreadySent());
    }

    /** A message that was queued behind an approval comes after the rest of that turn. */
    private static List<String> followed(SessionLog log, String turn) {
        Stream<String> ahead =
                log.turnsAhead(turn).stream().filter(earlier -> log.status(earlier) != Turn.Status.CANCELLED);
        return Stream.concat(ahead, Stream.of(turn)).toList();
    }

    /** Without the scope to read, a caller sees only the turns that its own messages began. */
    private static List<String> shown(Exchange exchange, SessionLog log, RunInput input, String own) {
        return followed(log, own).stream()
                .filter(turn ->
                        turn.equals(own) || exchange.caller().scopes().contains(Scope.READ) || input.began(turn, log))
                .toList();
    }

    /** Stores what is new in the input, and gives the turn to follow. */
    private Uni<String> take(String agent, Exchange exchange, Session session, RunInput input) {
        String turn = input.turnIn(session.log());
        if (turn == null && input.hasUnansweredPrompt()) {
            return start(agent, exchange, session, input);
        }
        if (turn == null) {
            TurnState current = session.state().current();
            if (current == null) {
                throw Problem.invalid(
                        "missing_field", "`messages` must end with a user message, since no turn is under way.");
            }
            // The caller has not shown that the turn is its own.
            exchange.session(input.threadId(), Scope.READ);
            turn = current.id();
        }
        String own = turn;
        String asker = asker(session.log(), shown(exchange, session.log(), input, own), input);
        Uni<?> taken = abandons(exchange, session, input, asker, !asker.equals(own))
                ? turns.cancel(session, asker)
                : answer(exchange, session, input, asker, input.approvals());
        return taken.replaceWith(own);
    }

    /** The turn that the input's answers are for: the first that has not ended, unless it repeats earlier answers. */
    private static String asker(SessionLog log, List<String> followed, RunInput input) {
        return followed.stream()
                .filter(turn -> !log.status(turn).isFinal()
                        || input.approvals().stream()
                                .anyMatch(given -> log.answer(turn, given.toolUseId(), true) != null))
                .findFirst()
                .orElse(followed.get(followed.size() - 1));
    }

    /**
     * Front ends cancel open interrupts by themselves when the user sends a message. So beside a message, that cancels
     * an approval only if the caller could have denied it.
     */
    private static boolean abandons(
            Exchange exchange, Session session, RunInput input, String turn, boolean withMessage) {
        TurnState asker = session.state().turn(turn);
        return input.abandons()
                && asker != null
                && input.resume().stream().anyMatch(entry -> asker.call(entry.interruptId()) != null)
                && (!withMessage || exchange.caller().scopes().contains(Scope.APPROVE));
    }

    /** A front end shows one run at a time, so a new message replaces an unfinished turn, unless that has an approval. */
    private Uni<String> start(String agent, Exchange exchange, Session session, RunInput input) {
        exchange.session(input.threadId(), Scope.CHAT);
        TurnState unfinished = session.state().current();
        List<Answer.Approval> approvals = unfinished == null ? List.of() : openApprovals(unfinished, input);
        NewTurn.OnBusy onBusy = NewTurn.OnBusy.INTERRUPT_UNLESS_APPROVAL;
        if (approvals.stream().anyMatch(Answer.Approval::approve)) {
            onBusy = NewTurn.OnBusy.QUEUE;
        } else if (unfinished != null && abandons(exchange, session, input, unfinished.id(), true)) {
            onBusy = NewTurn.OnBusy.INTERRUPT;
        }
        var request = new NewTurn(
                agent,
                input.newMessage(session.log()),
                input.vars(),
                input.credentials(),
                onBusy,
                null,
                false,
                input.idempotency(),
                exchange.traceparent());
        Uni<?> settled = unfinished == null
                ? Uni.createFrom().voidItem()
                : answer(exchange, session, input, unfinished.id(), approvals);
        return settled.chain(() -> turns.accept(session, request, exchange.caller()))
                .map(Receipt::turn);
    }

    private static List<Answer.Approval> openApprovals(TurnState turn, RunInput input) {
        return input.approvals().stream()
                .filter(approval -> {
                    CallState call = turn.call(approval.toolUseId());
                    return call != null && call.awaitsApproval();
                })
                .toList();
    }

    private Uni<String> answer(
            Exchange exchange, Session session, RunInput input, String turn, List<Answer.Approval> approvals) {
        var answers = new ArrayList<Answer>(approvals);
        session.log().turn(turn).pending().stream()
                .filter(Pending::client)
                .forEach(call -> input.result(call.toolUseId()).ifPresent(answers::add));
        if (answers.isEmpty()) {
            return Uni.createFrom().item(turn);
        }
        return turns.answer(session, turn, answers, input.credentials(), exchange.caller())
                .map(Receipt::turn);
    }

    /** Here the agent is part of the path, so an unknown one is a 404. */
    private Toolbox toolbox(Caller caller, String agent) {
        try {
            return openings.toolbox(caller.tenant(), agent);
        } catch (Problem problem) {
            throw problem.retryable() ? problem : Problem.notFound(problem.code(), "There is no agent " + agent + ".");
        }
    }
}
