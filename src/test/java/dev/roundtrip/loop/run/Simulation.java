package dev.roundtrip.loop.run;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.roundtrip.agent.Agent;
import dev.roundtrip.agent.Limits;
import dev.roundtrip.agent.Prices;
import dev.roundtrip.conversation.Blocks;
import dev.roundtrip.conversation.CallOutcome;
import dev.roundtrip.conversation.Prompt;
import dev.roundtrip.conversation.Reply;
import dev.roundtrip.conversation.ReplyContent;
import dev.roundtrip.conversation.Usage;
import dev.roundtrip.json.Json;
import dev.roundtrip.json.RawJson;
import dev.roundtrip.log.CallState;
import dev.roundtrip.log.Entry;
import dev.roundtrip.log.SessionKey;
import dev.roundtrip.log.SessionLog;
import dev.roundtrip.log.SessionState;
import dev.roundtrip.log.TurnState;
import dev.roundtrip.loop.Decision;
import dev.roundtrip.loop.Input;
import dev.roundtrip.loop.Rules;
import dev.roundtrip.model.ModelOutcome;
import dev.roundtrip.redis.RedisUnavailable;
import dev.roundtrip.security.Caller;
import dev.roundtrip.security.Scope;
import dev.roundtrip.service.Answer;
import dev.roundtrip.service.Answering;
import dev.roundtrip.testing.ApiRules;
import dev.roundtrip.tool.ToolOutcome;
import dev.roundtrip.tool.Traits;
import dev.roundtrip.tool.Verdict;
import io.smallrye.mutiny.Uni;
import io.smallrye.mutiny.infrastructure.Infrastructure;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.IntPredicate;

/**
 * One session, run by the real {@link SessionRunner} on replicas that can crash, with a list for Redis and functions for
 * the model and the tools. It checks, as it goes, that every entry survives being stored and that no step breaks.
 */
final class Simulation {
    static final Map<String, Traits> TOOLS = Map.of(
            "read", new Traits(true, false, false, false, false),
            "write", new Traits(false, false, false, false, false),
            "pay", new Traits(false, true, false, false, false),
            "pick", new Traits(false, false, true, false, false),
            "job", new Traits(false, false, false, true, false));

    static final SessionKey KEY = new SessionKey("tenant", "session");

    private static final Caller CALLER = new Caller("tenant", "caller", Set.of(Scope.values()));

    static {
        // Outside Quarkus, context propagation looks itself up through each thread's class loader. The service uses
        // none.
        Infrastructure.clearInterceptors();
    }

    /** The fold of the whole log, as Redis has it. */
    final SessionState state = new SessionState(KEY);

    final List<Entry> log = new ArrayList<>();
    final List<CallState> sent = new ArrayList<>();
    final List<JsonNode> requests = new ArrayList<>();
    long now = 1_000_000;
    /** The turns that a caller was told are stored. */
    final List<String> acknowledged = new ArrayList<>();

    /** Whether a verdict comes later, as from a policy service, or at once. */
    BooleanSupplier judgesLater = () -> false;

    /** Asked for each command to Redis, and for each reply. */
    BooleanSupplier redisFails = () -> false;

    Function<JsonNode, ModelOutcome> model;
    Function<CallState, Verdict> guard = call -> Verdict.ALLOW;
    Function<CallState, ToolOutcome> tool =
            call -> new ToolOutcome.ToolResult(CallOutcome.OK, RawJson.of("did " + call.key()));

    /** Asked before and after each commit and after each dispatch, with the number of that boundary. */
    IntPredicate crashesAt = boundary -> false;

    int boundaries;

    final FakeEffects effects;
    SimulatedReplica replica = new SimulatedReplica(this);
    SimulatedReplica owner;
    long dueAt = Long.MAX_VALUE;
    final Rules rules;
    long restoredAt;
    boolean paused;
    Throwable failure;

    Simulation(Random order, Limits limits, long compactAt) {
        effects = new FakeEffects(this, order);
        var prices = new Prices(BigDecimal.ONE, BigDecimal.TEN, BigDecimal.ZERO, BigDecimal.ONE);
        var agent = new Agent(
                "agent",
                null,
                "model",
                null,
                100,
                Json.object(),
                List.of(),
                List.of(),
                List.of(),
                limits,
                1,
                compactAt,
                null,
                null,
                prices,
                List.of(),
                List.of());
        rules = new Rules(agent, name -> TOOLS.getOrDefault(name, Traits.UNKNOWN), 2);
        append(new Entry.SessionCreated(now, "agent", Json.object(), Prompt.of(RawJson.of("Be brief."), null), 0));
    }

    static ModelOutcome reply(String stopReason, long tokens, List<? extends JsonNode> blocks) {
        var content = new ReplyContent(RawJson.of(blocks));
        return new ModelOutcome.Replied(new Reply(
                "model", content, stopReason, null, new Usage(tokens, 5, 0, 0), tokens + 5, "container_1", null));
    }

    static ObjectNode block(String type) {
        return Json.object().put("type", type);
    }

    static ObjectNode text(String text) {
        return block("text").put("text", text);
    }

    static ObjectNode thinking(JsonNode request) {
        return block("thinking").put("thinking", "Hm.").put("signature", ApiRules.sign(request, "Hm."));
    }

    static ObjectNode call(String id, String name, String key) {
        return block("tool_use")
                .put("id", id)
                .put("name", name)
                .set("input", Json.object().put("key", key));
    }

    void crashOnceACallIsSent() {
        SimulatedReplica first = replica;
        crashesAt = boundary -> replica == first && !sent.isEmpty();
    }

    /** As if the log so far were a backup that has just been restored. */
    void restore(long clockAhead) {
        now += 1000;
        restoredAt = now + clockAhead;
        replica.kill();
    }

    /** A caller's turn, stored through another replica. */
    void accept(String turn, String message) {
        store(new Entry.TurnAccepted(turn, now, Blocks.text(message), null, null, null, null));
    }

    /** A caller's turn, sent to the replica that runs the session. */
    void submit(Entry.TurnAccepted turn) {
        Function<Decision, String> change = decision -> {
            if (!decision.state().exists()) {
                throw KEY.notFound();
            }
            decision.append(turn);
            return turn.turn();
        };
        Uni.createFrom()
                .<String>emitter(caller -> replica.send(new CallerCommand<>(change, caller)))
                .subscribe()
                .with(acknowledged::add, refusal -> failure = refusal instanceof RedisUnavailable ? failure : refusal);
    }

    /** Answers a call of the current turn, through another replica. */
    void answer(Answer answer) {
        var decision = new Decision(state, Map.of(), now, restoredAt);
        TurnState turn = decision.state().current();
        new Answering(decision, new SessionLog(KEY), turn.id(), turn, rules.agent(), Map.of(), CALLER).take(answer);
        decision.entries().forEach(this::store);
    }

    /** Appends as a guest. The owner's copy is then behind, until it reads or its next commit is refused. */
    void store(Entry entry) {
        append(entry);
        announce();
    }

    void announce() {
        if (owner == null) {
            dueAt = now;
        }
    }

    boolean isDue() {
        return owner == null ? now >= dueAt : !owner.isAlive() || !owner.store.isOwned();
    }

    /** Lets one effect finish, and answers whether any was under way. */
    boolean deliver() {
        return effects.deliver();
    }

    boolean deliverAll() {
        boolean any = false;
        while (deliver()) {
            any = true;
        }
        return any;
    }

    /** Goes on until every turn has ended, or one waits. */
    void settle() {
        int steps = 0;
        do {
            assertThat(steps++).as("steps without coming to rest").isLessThan(5000);
            step();
        } while (deliver());
    }

    /** Runs the replica, and those that follow it, until only an effect or a long wait can take the session further. */
    void step() {
        for (int ticks = 0; tick(); ticks++) {
            assertThat(ticks).as("ticks without coming to rest").isLessThan(100_000);
        }
    }

    /** The smallest step. When the replica is idle, it does what pub/sub and the sweeper would. */
    boolean tick() {
        if (failure != null) {
            throw new AssertionError(failure);
        }
        if (replica.isGone()) {
            replica.kill();
            effects.forgetAll();
            replica = new SimulatedReplica(this);
        } else if (replica.clock.tick()) {
            return true;
        } else if (isDue() && !replica.isDraining()) {
            replica.send(Input.Notice.DUE);
        } else if (replica.store.isOwned() && replica.store.log().length() < log.size()) {
            replica.store.sync().subscribe().with(read -> {}, lost -> {});
        } else {
            return false;
        }
        return true;
    }

    <E extends Entry> List<E> entries(Class<E> type) {
        return log.stream().filter(type::isInstance).map(type::cast).toList();
    }

    Entry.TurnEnded lastEnd() {
        return (Entry.TurnEnded) log.get(log.size() - 1);
    }

    void append(Entry entry) {
        Entry read = Json.read(Json.bytes(entry), Entry.class);
        assertThat(read).isEqualTo(entry);
        log.add(read);
        state.apply(read);
        if (read instanceof Entry.ModelCompleted completed) {
            paused = completed.reply().paused();
        } else if (read instanceof Entry.TurnStarted) {
            paused = false;
        }
    }
}
