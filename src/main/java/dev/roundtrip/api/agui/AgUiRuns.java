package dev.roundtrip.api.agui;

import dev.roundtrip.api.sse.EventFormat;
import dev.roundtrip.log.CallState;
import dev.roundtrip.log.SessionLog;
import dev.roundtrip.log.Turn;
import dev.roundtrip.log.Turn.Pending;
import dev.roundtrip.log.TurnState;
import dev.roundtrip.problem.Problem;
import dev.roundtrip.security.Caller;
import dev.roundtrip.security.Scope;
import dev.roundtrip.service.AgentCatalog;
import dev.roundtrip.service.Answer;
import dev.roundtrip.service.EventFeed;
import dev.roundtrip.service.NewTurn;
import dev.roundtrip.service.Receipt;
import dev.roundtrip.service.SessionAccess;
import dev.roundtrip.service.TurnChanges;
import dev.roundtrip.service.Viewers;
import dev.roundtrip.store.Session;
import dev.roundtrip.stream.EventId;
import dev.roundtrip.tool.catalog.Toolbox;
import io.smallrye.mutiny.Uni;
import jakarta.inject.Singleton;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Translates an AG-UI run into calls of the service. A run starts, answers or rejoins a turn, and then follows it. */
@Singleton
final class AgUiRuns {
    private final SessionAccess sessions;
    private final AgentCatalog agents;
    private final TurnChanges turns;
    private final Viewers viewers;

    AgUiRuns(SessionAccess sessions, AgentCatalog agents, TurnChanges turns, Viewers viewers) {
        this.sessions = sessions;
        this.agents = agents;
        this.turns = turns;
        this.viewers = viewers;
    }

    <T> Uni<T> run(
            Caller caller,
            String agent,
            RunInput input,
            @Nullable String traceparent,
            BiFunction<EventFeed, EventFormat, Uni<T>> send) {
        viewers.requireRoom();
        caller.require(input.approvals().isEmpty() ? Scope.CHAT : Scope.APPROVE, input.threadId());
        if (caller.browser() && input.vars() != null) {
            throw new Problem(403, "forbidden", "A browser token cannot send `forwardedProps.vars`.");
        }
        return sessions.change(
                caller,
                input.threadId(),
                session -> session.sync().chain(() -> {
                    if (session.state().exists()) {
                        // This applies also to a run that only rejoins, since a backend may count on vars to keep users
                        // apart.
                        TurnChanges.requireSame(session.state().created(), agent, input.vars());
                    }
                    Toolbox toolbox = agents.addressed(caller.tenant(), agent);
                    return take(agent, caller, session, input, traceparent).chain(turn -> {
                        SessionLog log = session.log();
                        List<String> followed = followed(log, turn);
                        EventId start = EventId.before(log.acceptedAt(followed.get(0)));
                        var format = new RunFormat(
                                input,
                                log,
                                shown(caller, log, input, turn),
                                tool -> toolbox.traits(tool).client());
                        return send.apply(viewers.feed(caller, session, start, followed), format);
                    });
                }));
    }

    /** A message that was queued behind an approval comes after the rest of that turn. */
    private static List<String> followed(SessionLog log, String turn) {
        Stream<String> ahead =
                log.turnsAhead(turn).stream().filter(earlier -> log.status(earlier) != Turn.Status.CANCELLED);
        return Stream.concat(ahead, Stream.of(turn)).toList();
    }

    /** Without the scope to read, a caller sees only the turns that its own messages began. */
    private static List<String> shown(Caller caller, SessionLog log, RunInput input, String own) {
        return followed(log, own).stream()
                .filter(turn -> turn.equals(own) || caller.scopes().contains(Scope.READ) || input.began(turn, log))
                .toList();
    }

    /** Stores what is new in the input, and gives the turn to follow. */
    private Uni<String> take(
            String agent, Caller caller, Session session, RunInput input, @Nullable String traceparent) {
        String turn = input.turnIn(session.log());
        if (turn == null && input.hasUnansweredPrompt()) {
            return start(agent, caller, session, input, traceparent);
        }
        if (turn == null) {
            TurnState current = session.state().current();
            if (current == null) {
                throw Problem.invalid(
                        "missing_field", "`messages` must end with a user message, since no turn is under way.");
            }
            // None of the caller's messages began this turn, so following it needs the scope to read.
            caller.require(Scope.READ, input.threadId());
            turn = current.id();
        }
        String own = turn;
        String asker = asker(session.log(), shown(caller, session.log(), input, own), input);
        Uni<?> taken = asker.equals(own) && abandons(session, input, own)
                ? turns.cancel(session, asker)
                : answer(caller, session, input, asker, input.approvals());
        return taken.replaceWith(own);
    }

    /** The turn that the input's answers are for. That is the first unfinished one, or one that already has them. */
    private static String asker(SessionLog log, List<String> followed, RunInput input) {
        return followed.stream()
                .filter(turn -> !log.status(turn).isFinal()
                        || input.approvals().stream()
                                .anyMatch(given -> log.answer(turn, given.toolUseId(), true) != null))
                .findFirst()
                .orElse(followed.get(followed.size() - 1));
    }

    /**
     * Whether the input cancels all of this turn's interrupts. That never applies to a turn that a later message is
     * queued behind, because front ends cancel open interrupts by themselves when the user sends a message.
     */
    private static boolean abandons(Session session, RunInput input, String turn) {
        TurnState asker = session.state().turn(turn);
        return input.abandons()
                && asker != null
                && input.resume().stream().anyMatch(entry -> asker.call(entry.interruptId()) != null);
    }

    /** A front end shows one run at a time, so a new message cancels an unfinished turn that involves no approval. */
    private Uni<String> start(
            String agent, Caller caller, Session session, RunInput input, @Nullable String traceparent) {
        caller.require(Scope.CHAT, input.threadId());
        TurnState unfinished = session.state().current();
        List<Answer.Approval> approvals = unfinished == null ? List.of() : openApprovals(unfinished, input);
        NewTurn.OnBusy onBusy = approvals.stream().anyMatch(Answer.Approval::approve)
                ? NewTurn.OnBusy.QUEUE
                : NewTurn.OnBusy.INTERRUPT_UNLESS_APPROVAL;
        var request = new NewTurn(
                agent,
                input.newMessage(session.log()),
                input.vars(),
                input.credentials(),
                onBusy,
                null,
                false,
                input.idempotency(),
                traceparent);
        Uni<?> settled = unfinished == null
                ? Uni.createFrom().voidItem()
                : answer(caller, session, input, unfinished.id(), approvals);
        return settled.chain(() -> turns.accept(session, request, caller)).map(Receipt::turn);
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
            Caller caller, Session session, RunInput input, String turn, List<Answer.Approval> approvals) {
        var answers = new ArrayList<Answer>(approvals);
        session.log().turn(turn).pending().stream()
                .filter(Pending::client)
                .forEach(call -> input.result(call.toolUseId()).ifPresent(answers::add));
        if (answers.isEmpty()) {
            return Uni.createFrom().item(turn);
        }
        return turns.answer(session, turn, answers, input.credentials(), caller).map(Receipt::turn);
    }
}
