package dev.roundtrip.turn;

import dev.roundtrip.problem.Problem;
import dev.roundtrip.redis.RedisUnavailable;
import dev.roundtrip.session.Custody;
import dev.roundtrip.session.Entry;
import dev.roundtrip.session.Session;
import dev.roundtrip.session.Session.Claim;
import dev.roundtrip.session.Turn.Status;
import dev.roundtrip.session.TurnState;
import dev.roundtrip.tool.Toolbox;
import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.Uni;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.atomic.AtomicInteger;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * Drives one session on this replica: wait for news, decide, commit, act. It is the only writer here, so callers'
 * changes go through it too, and it lives for as long as it holds the lease or has a caller waiting.
 */
final class Runner {
    static final Logger LOG = Logger.getLogger(Runner.class);

    private static final int TRIES_FOR_A_CALLER = 3;
    private static final long RETRY_MILLIS = 200;
    private static final int MAX_CALLERS = 1000;

    private final Queue<Request<?>> inbox = new ArrayDeque<>(2);
    private final Services services;
    private final Session session;
    private final Alarm alarm;
    private final Work work;
    private final Runnable onEnd;
    private Admission.@Nullable Ticket ticket;
    private boolean due;
    private Claim claimed = Claim.REFUSED;

    Runner(Services services, Session session, Runnable onEnd) {
        this.services = services;
        this.session = session;
        this.onEnd = onEnd;
        this.alarm = new Alarm(services.loop());
        this.work = new Work(services, session, alarm);
    }

    void start() {
        session.onNews(this::heard);
        Multi.createBy()
                .repeating()
                .uni(() -> alarm.rung()
                        .chain(this::step)
                        .onFailure()
                        .recoverWithItem(this::broke)
                        .map(done -> goesOn()))
                .whilst(goesOn -> goesOn)
                .subscribe()
                .with(goesOn -> {});
    }

    private Uni<Void> step() {
        alarm.reset();
        if (due) {
            return claim();
        }
        Request<?> request = inbox.peek();
        var plan = new Plan(session.state(), session.credentials(), System.currentTimeMillis());
        if (request != null && !request.changes(plan)) {
            return request.fresh ? settle(request) : catchUp();
        }
        if (plan.entries.isEmpty() && !(session.isOwned() && plan.state.exists())) {
            session.giveUp();
            return nothing();
        }
        Toolbox toolbox = services.agents().find(plan.state.created().agent());
        decide(plan, toolbox);
        if (plan.expired) {
            return persistently(session.expire());
        }
        return commit(plan).chain(committed -> committed ? act(plan, toolbox, request) : catchUp());
    }

    private void decide(Plan plan, @Nullable Toolbox toolbox) {
        work.hand.leaving = services.fleet().shouldLeave(plan.state);
        if (!session.isOwned() && (session.isOwnedElsewhere() || work.hand.leaving)) {
            return;
        }
        if (resumed(plan) && claimed == Claim.TAKEOVER) {
            // Counted in a commit of its own, in case it is the next step that kills this turn's owners.
            plan.keepUntil(plan.now);
        } else if (toolbox != null) {
            advance(plan, toolbox);
        } else if (work.hand.leaving) {
            plan.releaseUntil(plan.now);
        } else {
            Machine.abandon(plan);
        }
    }

    private void advance(Plan plan, Toolbox toolbox) {
        if (ticket == null && plan.state.current() != null) {
            ticket = services.admission().enter(toolbox.agent(), alarm::ring);
        }
        work.hand.admitted = ticket != null && ticket.isAdmitted();
        var rules = new Rules(
                toolbox.agent(),
                toolbox::traits,
                services.config().retries(),
                services.restore().millis());
        do {
            Machine.advance(plan, rules, work.hand);
        } while (work.judge(plan, toolbox));
    }

    private Uni<Boolean> commit(Plan plan) {
        return plan.entries.isEmpty() && plan.custody instanceof Custody.Keep
                ? Uni.createFrom().item(true)
                : session.commit(plan.commit(), this::persistently);
    }

    /** The plan's entries are in Redis. Only now may anything be sent, or any caller be told. */
    private Uni<Void> act(Plan plan, @Nullable Toolbox toolbox, @Nullable Request<?> request) {
        claimed = Claim.REFUSED;
        work.perform(plan, toolbox);
        alarm.ringAt(plan.wakeAt);
        if (work.hand.leaving && !session.isOwned() && (plan.state.current() != null || toolbox == null)) {
            services.fleet().handOver(plan.state);
        }
        if (request != null && inbox.remove(request)) {
            request.succeed();
        }
        return nothing();
    }

    /** For a request that changes nothing, judged on a copy that is up to date. */
    private Uni<Void> settle(Request<?> request) {
        inbox.remove();
        alarm.ring();
        if (request.refusal != null) {
            request.fail(request.refusal);
        } else {
            // It repeats an earlier request, whose commit may not have reached Redis's replicas.
            session.confirmDurable().subscribe().with(confirmed -> request.succeed(), request::fail);
        }
        return nothing();
    }

    private boolean resumed(Plan plan) {
        TurnState turn = plan.state.current();
        boolean resumed = claimed != Claim.REFUSED && turn != null && turn.status() == Status.RUNNING;
        if (resumed && turn != null) {
            plan.append(new Entry.TurnResumed(turn.id(), plan.now, claimed == Claim.TAKEOVER));
        }
        return resumed;
    }

    private Uni<Void> claim() {
        due = false;
        alarm.ring();
        return session.isOwned()
                ? nothing()
                : session.claim().chain(claim -> {
                    claimed = claim;
                    return claim == Claim.REFUSED ? nothing() : catchUp();
                });
    }

    private Uni<Void> catchUp() {
        inbox.forEach(request -> request.fresh = true);
        return persistently(session.sync());
    }

    /** While Redis is away, an owner keeps trying, with its results in hand. Callers are not kept waiting for that. */
    private <T> Uni<T> persistently(Uni<T> attempt) {
        var tries = new AtomicInteger();
        return attempt.onFailure(RedisUnavailable.class)
                .retry()
                .when(failures -> failures.onItem().transformToUniAndConcatenate(failure -> {
                    if (tries.incrementAndGet() >= TRIES_FOR_A_CALLER) {
                        failCallers(failure);
                        if (!session.isOwned()) {
                            return Uni.createFrom().failure(failure);
                        }
                    }
                    return services.loop().sleep(RETRY_MILLIS).replaceWith(failure);
                }));
    }

    private @Nullable Void broke(Throwable failure) {
        if (!(failure instanceof RedisUnavailable)) {
            LOG.errorf(
                    failure,
                    "Session %s could not go on; its turn will be taken over",
                    session.key().name());
        }
        session.giveUp();
        failCallers(failure);
        return null;
    }

    private void failCallers(Throwable failure) {
        for (Request<?> request = inbox.poll(); request != null; request = inbox.poll()) {
            request.fail(failure);
        }
    }

    private void heard() {
        if (!session.isOwned()) {
            // At once, and not after a commit that may be stuck: a fenced owner must send nothing more.
            work.keepOnlyWhatIsAwaited();
        }
        alarm.ring();
    }

    private boolean goesOn() {
        work.keepOnlyWhatIsAwaited();
        if (ticket != null && !session.isOwned()) {
            ticket.leave();
            ticket = null;
        }
        if (due || !inbox.isEmpty()) {
            alarm.ring();
        } else if (!session.isOwned()) {
            alarm.ringAt(0);
            session.onNews(null);
            onEnd.run();
            return false;
        }
        return true;
    }

    void submit(Request<?> request) {
        if (inbox.size() >= MAX_CALLERS) {
            request.fail(new Problem(429, "session_busy", "Too many requests are changing this session at once."));
            return;
        }
        inbox.add(request);
        alarm.ring();
    }

    /** The session seems to need an owner. */
    void claimIfDue() {
        due = true;
        alarm.ring();
    }

    void wake() {
        alarm.ring();
    }

    void abandonTools() {
        work.abandonTools();
        alarm.ring();
    }

    private static Uni<Void> nothing() {
        return Uni.createFrom().voidItem();
    }
}
