package dev.roundtrip.turn;

import dev.roundtrip.agent.Agent;
import dev.roundtrip.agent.Limits;
import dev.roundtrip.json.Digest;
import dev.roundtrip.problem.Problem;
import dev.roundtrip.session.CallState;
import dev.roundtrip.session.Entry;
import dev.roundtrip.session.Log;
import dev.roundtrip.session.Turn.Needs;
import dev.roundtrip.session.TurnState;
import dev.roundtrip.tool.PostedResult;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Takes one caller's answers to a turn's waiting calls. The first answer to a call wins; repeating it is harmless. */
record Answering(
        Plan plan,
        Log log,
        String id,
        @Nullable TurnState turn,
        @Nullable Agent agent,
        Map<String, String> credentials,
        String by,
        boolean clientOnly) {

    void take(Answer answer) {
        String digest = Digest.of(answer instanceof Answer.Approval approval ? approval.approve() : answer);
        String earlier = log.answer(id, answer.toolUseId(), answer instanceof Answer.Approval);
        if (digest.equals(earlier)) {
            return;
        }
        if (earlier != null) {
            throw Problem.conflict("answer_conflict", "Call " + answer.toolUseId() + " already has another answer.");
        }
        if (turn == null || turn.cancelRequested() || waitedTooLong(turn)) {
            throw Problem.conflict("turn_ended", "The turn has ended, so it takes no answers.");
        }
        CallState call = waitingCall(turn.call(answer.toolUseId()), answer);
        if (answer instanceof Answer.Approval approval) {
            plan.append(new Entry.ToolAnswered(
                    id, plan.now, answer.toolUseId(), by, approval.approve(), approval.reason(), digest));
            if (!approval.approve()) {
                String reason = approval.reason() == null ? "." : ": " + approval.reason();
                plan.append(Results.notRun(turn, plan.now, call, "Denied by the approver" + reason));
            }
        } else if (answer instanceof Answer.Result result) {
            var cleaned = PostedResult.cleaned(
                    result.content(),
                    result.isError(),
                    credentials,
                    Work.resultBytes(limits(), turn),
                    Work.mediaBytes(turn));
            plan.append(new Entry.ToolAnswered(id, plan.now, answer.toolUseId(), by, null, null, digest));
            plan.append(Results.of(turn, plan.now, call, cleaned));
        }
    }

    /** The turn is ended a little after its limit; an approval must not slip in between. */
    private boolean waitedTooLong(TurnState turn) {
        return turn.isWaiting()
                && plan.now - turn.waitingSince() >= limits().waiting().toMillis();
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
        if (clientOnly && !call.awaitsClient()) {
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
