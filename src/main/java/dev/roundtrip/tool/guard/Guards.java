package dev.roundtrip.tool.guard;

import com.fasterxml.jackson.databind.JsonNode;
import dev.roundtrip.agent.Condition;
import dev.roundtrip.agent.Escape;
import dev.roundtrip.agent.Guard;
import dev.roundtrip.json.Json;
import dev.roundtrip.tool.Dispatch;
import dev.roundtrip.tool.Invocation;
import dev.roundtrip.tool.ResultBuilder;
import dev.roundtrip.tool.Traits;
import dev.roundtrip.tool.Verdict;
import dev.roundtrip.tool.http.HttpCall;
import dev.roundtrip.tool.http.ToolClient;
import io.smallrye.mutiny.Uni;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jboss.logging.Logger;

/** Judges one call by a tool's guards. Any deny beats any ask, and a guard that gives no answer denies. */
public final class Guards {
    private static final Logger LOG = Logger.getLogger(Guards.class);
    private static final int MAX_ANSWER_BYTES = 16_384;

    private final Invocation invocation;
    private final ToolClient client;

    /** What a policy service is sent. */
    record Question(
            String tool, String toolUseId, JsonNode input, JsonNode vars, String tenant, String session, String turn) {}

    public Guards(Invocation invocation, ToolClient client) {
        this.invocation = invocation;
        this.client = client;
    }

    public Uni<Verdict> judge(List<Guard> guards) {
        var verdicts = new ArrayList<Verdict>();
        var remote = new ArrayList<Uni<Verdict>>();
        try {
            var facts = new Condition.Facts(
                    invocation.input(),
                    invocation.vars(),
                    invocation.tenant(),
                    invocation.call().name());
            for (Guard guard : guards) {
                if (guard instanceof Guard.Rule rule) {
                    verdicts.add(evaluate(rule, facts));
                } else {
                    remote.add(consult((Guard.Remote) guard));
                }
            }
        } catch (IllegalArgumentException e) {
            verdicts.add(undecided(String.valueOf(e.getMessage())));
        }
        Verdict local = strictest(verdicts);
        if (remote.isEmpty() || local instanceof Verdict.Deny) {
            return Uni.createFrom().item(local);
        }
        remote.add(0, Uni.createFrom().item(local));
        return Uni.join().all(remote).andFailFast().map(Guards::strictest);
    }

    private Verdict evaluate(Guard.Rule rule, Condition.Facts facts) {
        try {
            if (!rule.when().holds(facts)) {
                return Verdict.ALLOW;
            }
            return rule.denies() ? new Verdict.Deny(rule.reason()) : new Verdict.Ask(rule.reason());
        } catch (IllegalArgumentException e) {
            // CEL's own message can quote vars, so only the log gets it.
            LOG.warnf("A guard of %s failed: %s", invocation, Escape.printable(String.valueOf(e.getMessage())));
            return undecided("a value that it needs is missing or has the wrong type");
        }
    }

    private Uni<Verdict> consult(Guard.Remote guard) {
        var dispatch = new Dispatch(invocation, Traits.UNKNOWN, client);
        var question = new Question(
                invocation.call().name(),
                invocation.call().id(),
                invocation.input(),
                invocation.vars(),
                invocation.tenant(),
                invocation.session(),
                invocation.turn());
        Uni<Verdict> verdict = new HttpCall(guard.endpoint(), dispatch)
                .json(question)
                .answer(MAX_ANSWER_BYTES)
                .map(answer -> decision(answer, dispatch.output(guard.endpoint().secrets())));
        return dispatch.within(guard.timeout(), verdict, failure -> {
            LOG.warnf("The policy service of %s failed: %s", invocation, Dispatch.cause(failure));
            return undecided(Dispatch.cause(failure));
        });
    }

    private static Verdict decision(ToolClient.Answer answer, ResultBuilder output) {
        if (!answer.succeeded()) {
            throw new Dispatch.CallFailure("it answered HTTP " + answer.status());
        }
        JsonNode body = parse(answer);
        String reason = output.scrubbed(body.path("reason").asText(""), false);
        return switch (body.path("decision").asText()) {
            case "allow" -> Verdict.ALLOW;
            case "ask" -> new Verdict.Ask(reason.isBlank() ? "The policy asks for approval." : reason);
            case "deny" -> new Verdict.Deny(reason.isBlank() ? "The policy denies this call." : reason);
            default -> throw new Dispatch.CallFailure("its decision is not allow, deny or ask");
        };
    }

    private static JsonNode parse(ToolClient.Answer answer) {
        try {
            return answer.cut() ? Json.object() : Json.STRICT.readTree(answer.body());
        } catch (IOException e) {
            throw new Dispatch.CallFailure("its answer is not one JSON object");
        }
    }

    private static Verdict undecided(String cause) {
        return new Verdict.Deny("A guard could not be evaluated: " + cause + ".");
    }

    private static Verdict strictest(List<Verdict> verdicts) {
        Verdict strictest = Verdict.ALLOW;
        for (Verdict verdict : verdicts) {
            if (verdict instanceof Verdict.Deny) {
                return verdict;
            }
            strictest = strictest instanceof Verdict.Ask ? strictest : verdict;
        }
        return strictest;
    }
}
