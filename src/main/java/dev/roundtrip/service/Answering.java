package dev.roundtrip.service;

import dev.roundtrip.agent.Agent;
import dev.roundtrip.agent.Limits;
import dev.roundtrip.json.Digest;
import dev.roundtrip.log.CallState;
import dev.roundtrip.log.Entry;
import dev.roundtrip.log.SessionLog;
import dev.roundtrip.log.Turn.Needs;
import dev.roundtrip.log.TurnState;
import dev.roundtrip.log.UnknownCall;
import dev.roundtrip.loop.Decision;
import dev.roundtrip.loop.ToolResults;
import dev.roundtrip.problem.Problem;
import dev.roundtrip.security.Caller;
import dev.roundtrip.security.Scope;
import dev.roundtrip.tool.PostedResult;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Takes one caller's answers to a turn's waiting calls. The first answer to a call wins; repeating it is harmless. */
public record Answering(
        Decision decision,
        SessionLog log,
        String id,
        @Nullable TurnState turn,
        @Nullable Agent agent,
        Map<String, String> credentials,
        Caller caller) {
    private static final int MAX_REPORT_BYTES = 10_000;

    public void take(Answer answer) {
        boolean reports = isReport(answer);
        caller.require(
                reports || answer instanceof Answer.Approval ? Scope.APPROVE : Scope.CHAT,
                decision.state().key().id());
        String digest = Digest.of(answer instanceof Answer.Approval approval ? approval.approve() : answer);
        String earlier = reports
                ? decision.state().unknownCalls().reportDigest(answer.toolUseId())
                : log.answer(id, answer.toolUseId(), answer instanceof Answer.Approval);
        if (digest.equals(earlier)) {
            return;
        }
        if (earlier != null) {
            throw Problem.conflict("answer_conflict", "Call " + answer.toolUseId() + " already has another answer.");
        }
        if (reports) {
            report((Answer.CallResult) answer, digest);
            return;
        }
        if (turn == null || turn.cancelRequested() || waitedTooLong(turn)) {
            throw Problem.conflict("turn_ended", "The turn has ended, so it takes no answers.");
        }
        CallState call = waitingCall(turn.call(answer.toolUseId()), answer);
        if (answer instanceof Answer.Approval approval) {
            decision.append(new Entry.ToolAnswered(
                    id,
                    decision.now(),
                    answer.toolUseId(),
                    caller.subject(),
                    approval.approve(),
                    approval.reason(),
                    digest));
            if (!approval.approve()) {
                String reason = approval.reason() == null ? "." : ": " + approval.reason();
                decision.append(ToolResults.withheld(decision, turn, call, "Denied by the approver" + reason));
            }
        } else if (answer instanceof Answer.CallResult result) {
            var cleaned = PostedResult.cleaned(
                    result.content(),
                    result.isError(),
                    credentials,
                    ToolResults.textBytes(limits(), turn),
                    ToolResults.mediaBytes(turn));
            decision.append(new Entry.ToolAnswered(
                    id, decision.now(), answer.toolUseId(), caller.subject(), null, null, digest));
            decision.append(ToolResults.of(turn, decision.now(), call, cleaned));
        }
    }

    /** Whether the answer reports on a call with an unknown outcome. That call may be in any turn of the session. */
    boolean isReport(Answer answer) {
        String call = answer.toolUseId();
        CallState own = turn == null ? null : turn.call(call);
        boolean ordinary = (own != null && own.result() == null) || log.answer(id, call, false) != null;
        return answer instanceof Answer.CallResult
                && !ordinary
                && (decision.state().unknownCalls().unreported(call) != null
                        || decision.state().unknownCalls().reportDigest(call) != null);
    }

    private void report(Answer.CallResult report, String digest) {
        UnknownCall unknown =
                Objects.requireNonNull(decision.state().unknownCalls().unreported(report.toolUseId()));
        decision.append(new Entry.ToolReported(
                id,
                decision.now(),
                report.toolUseId(),
                unknown.call().name(),
                caller.subject(),
                PostedResult.text(report.content(), credentials, MAX_REPORT_BYTES),
                report.isError(),
                digest));
    }

    /** A turn is ended shortly after its waiting limit has passed, and must take no approval in that interval. */
    private boolean waitedTooLong(TurnState turn) {
        return turn.isWaiting()
                && decision.now() - turn.waitingSince() >= limits().waiting().toMillis();
    }

    private Limits limits() {
        return agent == null ? Limits.DEFAULT : agent.limits();
    }

    private CallState waitingCall(@Nullable CallState call, Answer answer) {
        Needs needs = call == null ? null : needs(call);
        if (call == null || needs == null) {
            throw Problem.conflict(
                    "not_pending", "`tool_use_id` " + answer.toolUseId() + " is not waiting for an answer.");
        }
        if ((needs == Needs.APPROVAL) != (answer instanceof Answer.Approval)) {
            throw Problem.conflict(
                    "wrong_answer",
                    "Call " + answer.toolUseId() + " needs " + (needs == Needs.APPROVAL ? "`approve`." : "`content`."));
        }
        if (caller.browser() && !call.awaitsClient()) {
            throw new Problem(403, "forbidden", "A browser token can answer client tools only.");
        }
        return call;
    }

    /** A quick async job may post its result before its 202 is in the log. */
    private static @Nullable Needs needs(CallState call) {
        if (call.asked() != null) {
            return call.asked().needs();
        }
        return call.isInFlight() && call.started() != null && call.started().async() ? Needs.RESULT : null;
    }
}
