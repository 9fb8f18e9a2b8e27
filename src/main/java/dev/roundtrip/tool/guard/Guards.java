package dev.roundtrip.tool.guard;

import dev.roundtrip.agent.Condition;
import dev.roundtrip.agent.Endpoint;
import dev.roundtrip.agent.Escape;
import dev.roundtrip.agent.Guard;
import dev.roundtrip.runtime.EventLoop;
import dev.roundtrip.tool.CallFailure;
import dev.roundtrip.tool.Dispatch;
import dev.roundtrip.tool.Invocation;
import dev.roundtrip.tool.ResultBuilder;
import dev.roundtrip.tool.Traits;
import dev.roundtrip.tool.Verdict;
import dev.roundtrip.tool.guard.PolicyService.PolicyAnswer;
import dev.roundtrip.tool.guard.PolicyService.PolicyQuestion;
import dev.roundtrip.tool.http.HttpAnswer;
import dev.roundtrip.tool.http.HttpCall;
import dev.roundtrip.tool.http.WatchedCall;
import io.smallrye.mutiny.Uni;
import java.util.ArrayList;
import java.util.List;
import org.jboss.logging.Logger;

/** Judges one call by a tool's guards. Any deny beats any ask, and a guard that gives no answer denies. */
public record Guards(Invocation invocation, PolicyService policy, EventLoop loop) {
    private static final Logger LOG = Logger.getLogger(Guards.class);
    private static final int MAX_ANSWER_BYTES = 16_384;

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
        Endpoint endpoint = guard.endpoint();
        var dispatch = new Dispatch(invocation, Traits.UNKNOWN, loop);
        var question = new PolicyQuestion(
                invocation.call().name(),
                invocation.call().id(),
                invocation.input(),
                invocation.vars(),
                invocation.tenant(),
                invocation.session(),
                invocation.turn());
        var call = new HttpCall(endpoint, dispatch);
        if (endpoint.headers().containsKey("Content-Type")) {
            // The REST client writes JSON only under a JSON content type, and the guard may name any.
            call.json(question);
        }
        var exchange = new WatchedCall<>(call.request(), dispatch, MAX_ANSWER_BYTES, 0, () -> policy.decide(question));
        Uni<Verdict> verdict = exchange.answer()
                .chain(raw -> read(raw, exchange.returned()))
                .map(answer -> verdictOf(answer, dispatch.output(endpoint.secrets())));
        return dispatch.within(guard.timeout(), verdict, failure -> {
            LOG.warnf("The policy service of %s failed: %s", invocation, Dispatch.cause(failure));
            return undecided(Dispatch.cause(failure));
        });
    }

    private static Uni<PolicyAnswer> read(HttpAnswer raw, Uni<PolicyAnswer> parsed) {
        if (!raw.succeeded()) {
            throw new CallFailure("it answered HTTP " + raw.status());
        }
        Uni<PolicyAnswer> answer =
                raw.cut() ? Uni.createFrom().nullItem() : parsed.onFailure().recoverWithNull();
        return answer.onItem().ifNull().failWith(new CallFailure("its answer is not one JSON object of at most 16 KB"));
    }

    private static Verdict verdictOf(PolicyAnswer answer, ResultBuilder output) {
        String given = answer.reason() == null ? "" : answer.reason().asText("");
        String reason = output.scrubbed(given, false);
        return switch (String.valueOf(answer.decision())) {
            case "allow" -> Verdict.ALLOW;
            case "ask" -> new Verdict.Ask(reason.isBlank() ? "The policy asks for approval." : reason);
            case "deny" -> new Verdict.Deny(reason.isBlank() ? "The policy denies this call." : reason);
            default -> throw new CallFailure("its decision is not allow, deny or ask");
        };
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
