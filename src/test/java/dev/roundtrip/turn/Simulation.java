package dev.roundtrip.turn;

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
import dev.roundtrip.conversation.check.TranscriptCheck;
import dev.roundtrip.json.Json;
import dev.roundtrip.json.RawJson;
import dev.roundtrip.model.ModelOutcome;
import dev.roundtrip.security.Caller;
import dev.roundtrip.security.Scope;
import dev.roundtrip.session.CallState;
import dev.roundtrip.session.Custody;
import dev.roundtrip.session.Entry;
import dev.roundtrip.session.Logs;
import dev.roundtrip.session.SessionKey;
import dev.roundtrip.session.SessionState;
import dev.roundtrip.session.Turn.Status;
import dev.roundtrip.session.TurnState;
import dev.roundtrip.testing.ApiRules;
import dev.roundtrip.tool.ToolOutcome;
import dev.roundtrip.tool.Traits;
import dev.roundtrip.tool.Verdict;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Function;
import java.util.function.IntPredicate;

/**
 * The {@link Machine} with a list for a log and functions for the model and the tools. It checks, as it goes, that every
 * request is valid, that every entry survives being stored, and that no call is sent before its dispatch is in the log.
 */
final class Simulation {
    static final Map<String, Traits> TOOLS = Map.of(
            "read", new Traits(true, false, false, false, false),
            "write", new Traits(false, false, false, false, false),
            "pay", new Traits(false, true, false, false, false),
            "pick", new Traits(false, false, true, false, false),
            "job", new Traits(false, false, false, true, false));

    private static final class Crash extends RuntimeException {
        private static final long serialVersionUID = 1;
    }

    final SessionState state = new SessionState(new SessionKey("tenant", "session"));
    final List<Entry> log = new ArrayList<>();
    final List<CallState> sent = new ArrayList<>();
    final List<JsonNode> requests = new ArrayList<>();
    long now = 1_000_000;
    Hand hand = admitted();
    Function<JsonNode, ModelOutcome> model;
    Function<CallState, Verdict> guard = call -> Verdict.ALLOW;
    Function<CallState, ToolOutcome> tool =
            call -> new ToolOutcome.Result(CallOutcome.OK, RawJson.of("did " + call.key()));

    /** Asked before and after each commit and after each dispatch, with the number of that boundary. */
    IntPredicate crashesAt = boundary -> false;

    int boundaries;

    private final List<Runnable> underWay = new ArrayList<>();
    private final Set<String> judging = new HashSet<>();
    private final ApiRules api = new ApiRules();
    private final Random order;
    private Rules rules;
    private boolean paused;

    Simulation(Random order, Limits limits, long compactAt) {
        this.order = order;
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
        rules = new Rules(agent, name -> TOOLS.getOrDefault(name, Traits.UNKNOWN), 2, 0);
        store(new Entry.SessionCreated(now, "agent", Json.object(), Prompt.of(RawJson.of("Be brief."), null), 0));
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

    /** As if the log so far were a backup that has just been restored. */
    void restore() {
        now += 1000;
        rules = new Rules(rules.agent(), rules.traits(), rules.modelRetries(), now);
        newOwner(true);
    }

    void accept(String turn, String message) {
        store(new Entry.TurnAccepted(turn, now, Blocks.text(message), null, null, null, null));
    }

    /** Answers a call of the current turn, as a caller would. */
    void answer(Answer answer) {
        var plan = new Plan(state, Map.of(), now);
        TurnState turn = plan.state.current();
        new Answering(
                        plan,
                        Logs.empty(state.key()),
                        turn.id(),
                        turn,
                        rules.agent(),
                        Map.of(),
                        new Caller("tenant", "caller", Set.of(Scope.values())))
                .take(answer);
        plan.entries.forEach(this::store);
    }

    /** Lets one thing that is under way finish, and answers whether there was any. */
    boolean deliver() {
        if (underWay.isEmpty()) {
            return false;
        }
        underWay.remove(order.nextInt(underWay.size())).run();
        return true;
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

    /** Decides, commits and acts, and starts again after a crash or a handover. */
    void step() {
        try {
            Plan plan = decide();
            boundary();
            plan.entries.forEach(this::store);
            boundary();
            act(plan);
            if (hand.leaving && plan.custody instanceof Custody.Release) {
                newOwner(false);
                step();
            }
        } catch (Crash crash) {
            newOwner(true);
            step();
        }
    }

    void newOwner(boolean takeover) {
        hand = admitted();
        underWay.clear();
        judging.clear();
        TurnState turn = state.current();
        if (turn != null && turn.status() == Status.RUNNING) {
            store(new Entry.TurnResumed(turn.id(), now, takeover));
        }
    }

    <E extends Entry> List<E> entries(Class<E> type) {
        return log.stream().filter(type::isInstance).map(type::cast).toList();
    }

    Entry.TurnEnded lastEnd() {
        return (Entry.TurnEnded) log.get(log.size() - 1);
    }

    void store(Entry entry) {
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

    private Plan decide() {
        var plan = new Plan(state, Map.of(), now);
        Machine.advance(plan, rules, hand);
        return plan;
    }

    private void act(Plan plan) {
        for (CallState call : plan.unjudged) {
            String key = Hand.verdictKey(call);
            if (judging.add(key)) {
                underWay.add(() -> hand.verdicts.put(key, guard.apply(call)));
            }
        }
        if (plan.attempt != null) {
            var call = new Hand.ModelCall(state.modelCall().call(), plan.attempt);
            JsonNode request = request(plan.attempt);
            hand.model = call;
            underWay.add(() -> call.outcome = model.apply(request));
            boundary();
        }
        hand.running.addAll(plan.dispatches.keySet());
        for (CallState call : plan.dispatches.values()) {
            assertThat(state.current().calls())
                    .anyMatch(stored -> stored.key().equals(call.key()) && stored.isInFlight());
            sent.add(call);
            underWay.add(() -> hand.outcomes.put(call.key(), tool.apply(call)));
            boundary();
        }
    }

    private JsonNode request(Attempt attempt) {
        ObjectNode body =
                Json.object().put("model", "model").put("max_tokens", 100).put("stream", true);
        body.set("system", state.prompt().system().tree());
        body.set(
                "messages",
                RawJson.of(state.asSent(attempt.messages(
                                state.context(), state.current().id())))
                        .tree());
        if (state.current().accepted().outputSchema() != null && !attempt.isSummary()) {
            body.putObject("output_config").putObject("format");
        }
        if (paused) {
            api.allowResuming(body);
        }
        api.check(body);
        // The check cannot know that a reply which ends in text was paused.
        assertThat(TranscriptCheck.of(body).problems())
                .as("%s", body)
                .filteredOn(problem -> !(paused && problem.rule().equals("prefill")))
                .isEmpty();
        requests.add(body);
        return body;
    }

    private void boundary() {
        if (crashesAt.test(boundaries++)) {
            throw new Crash();
        }
    }

    private static Hand admitted() {
        var hand = new Hand();
        hand.admitted = true;
        return hand;
    }
}
