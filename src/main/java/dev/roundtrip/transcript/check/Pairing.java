package dev.roundtrip.transcript.check;

import static dev.roundtrip.transcript.check.Findings.quote;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The rule that each tool_use has one tool_result, first in the very next message. Results are first matched to calls
 * wherever they stand, so that one mistake is reported once and not as a missing result plus a stray one.
 */
final class Pairing {
    /** An assistant run's calls by id, their results by id, and the results after it that answer no open call. */
    private record Round(Map<String, Block> calls, Map<String, Block> results, List<Block> strays) {
        Round() {
            this(new LinkedHashMap<>(), new LinkedHashMap<>(), new ArrayList<>());
        }
    }

    private final Set<String> excused;
    private final Findings findings;
    private final Map<String, Round> roundOfCall = new HashMap<>();
    private final Map<String, Block> unclaimed = new HashMap<>();

    /** Ids in {@code excused} are not reported again here, because another rule has already reported their blocks. */
    Pairing(Set<String> excused, Findings findings) {
        this.excused = excused;
        this.findings = findings;
    }

    void check(List<SameRoleRun> runs) {
        var rounds = new ArrayList<Round>();
        var round = new Round();
        for (SameRoleRun run : runs) {
            if (run.assistant()) {
                round = open(run, round);
            } else {
                answer(run, round);
            }
            rounds.add(round);
        }
        for (int i = 0; i < runs.size(); i++) {
            if (!runs.get(i).assistant() || i == runs.size() - 1) {
                judge(rounds.get(i), runs.get(i));
            }
        }
    }

    private Round open(SameRoleRun run, Round previous) {
        List<Block> calls = run.blocks().stream().filter(Block::isCall).toList();
        // A loop that appends the assistant message again before each result has made one mistake, not several.
        boolean repeated = previous.results.size() < previous.calls.size()
                && calls.size() == previous.calls.size()
                && !previous.results.isEmpty()
                && calls.stream().allMatch(call -> previous.calls.containsKey(call.callId()));
        if (repeated) {
            findings.cause(
                    "tool_results_split",
                    Block.messagePath(run.firstMessage()),
                    "This repeats the calls of an earlier message, to give their results one by one. Append the"
                            + " assistant message once, then one user message with all the tool_result blocks.");
            calls.forEach(call -> excused.add(call.callId()));
            return new Round();
        }
        var round = new Round();
        for (Block call : calls) {
            Block early = unclaimed.remove(call.callId());
            if (early != null && excused.add(call.callId())) {
                findings.add(
                        "tool_result_early", early.path(), "Move this result after its call, " + call.path() + ".");
            }
            if (roundOfCall.put(call.callId(), round) != null && excused.add(call.callId())) {
                findings.add(
                        "duplicate_tool_use_id",
                        call.path(),
                        quote(call.callId()) + " is the id of an earlier call. Remove the copy, or give this call and"
                                + " its result an id of their own.");
            }
            round.calls.put(call.callId(), call);
        }
        return round;
    }

    private void answer(SameRoleRun run, Round current) {
        for (Block result : run.blocks()) {
            if (result.isResult()) {
                Round round = roundOfCall.get(result.callId());
                if (round == null) {
                    unclaimed.put(result.callId(), result);
                }
                if (round == null || round.results.putIfAbsent(result.callId(), result) != null) {
                    current.strays.add(result);
                }
            }
        }
    }

    /**
     * Reports the calls that have no result. The run is the message after the calls, or the calls' own if nothing
     * follows.
     */
    private void judge(Round round, SameRoleRun next) {
        var unanswered = new NearMisses(round.calls.values().stream()
                .filter(call -> !round.results.containsKey(call.callId()) && !excused.contains(call.callId()))
                .filter(call -> !call.callId().isEmpty())
                .toList());
        // A call without an id is reported elsewhere, and nothing can be said of which result is its own.
        List<Block> strays = round.strays.stream()
                .filter(stray -> !excused.contains(stray.callId()) && !round.calls.containsKey(""))
                .toList();
        var meant = unanswered.match(strays);
        var answers = new ArrayList<>(round.results.values());
        for (Block stray : strays) {
            Block call = meant.get(stray);
            if (call != null) {
                findings.cause("tool_use_id_mismatch", stray.path() + ".tool_use_id", NearMisses.explain(stray, call));
                answers.add(stray);
            }
        }
        answers.removeIf(answer -> excused.contains(answer.callId()));
        placement(answers, next);
        strays(strays.stream().filter(stray -> !meant.containsKey(stray)).toList(), answers);
        for (Block call : unanswered.remaining()) {
            findings.add(
                    "tool_result_missing",
                    call.path(),
                    "The call " + quote(call.callId()) + " has no result. Put a tool_result with that tool_use_id"
                            + " first in the next user message, with is_error: true if the tool did not run.");
        }
        round.results.forEach((id, result) -> toolset(round.calls.getOrDefault(id, result), result));
    }

    private void placement(List<Block> answers, SameRoleRun next) {
        if (answers.isEmpty()) {
            return;
        }
        var messages = answers.stream().mapToInt(Block::message).summaryStatistics();
        String expected = Block.messagePath(next.firstMessage());
        if (messages.getMin() != messages.getMax()) {
            findings.cause(
                    "tool_results_split",
                    Block.messagePath(messages.getMax()),
                    "The results of one assistant message are split over several user messages. Put all "
                            + answers.size() + " tool_result blocks into " + expected + ".");
        } else if (messages.getMin() != next.firstMessage()) {
            findings.add(
                    "tool_result_late",
                    answers.get(0).path(),
                    "A result belongs in the very next message after its call. Move it to the start of " + expected
                            + ".");
        } else {
            int last = answers.stream().mapToInt(Block::index).max().orElseThrow();
            next.blocks().stream()
                    .limit(last)
                    .filter(block -> !block.isResult())
                    .findFirst()
                    .ifPresent(block -> findings.add(
                            "tool_results_not_first", block.path(), "Move this block after the last tool_result."));
        }
    }

    private void strays(List<Block> strays, List<Block> answers) {
        int answeredIn = answers.isEmpty() ? -1 : answers.get(0).message();
        boolean dropReported = false;
        for (Block stray : strays) {
            String id = quote(stray.callId());
            if (roundOfCall.containsKey(stray.callId())) {
                findings.add(
                        "duplicate_tool_result",
                        stray.path(),
                        "The call " + id + " has a result already. Remove this one.");
            } else if (stray.message() == answeredIn) {
                findings.add(
                        "unexpected_tool_result",
                        stray.path(),
                        "The message before has no call " + id + ". Remove this result, or put back its tool_use.");
            } else if (!dropReported) {
                dropReported = true;
                findings.cause(
                        "assistant_message_dropped",
                        stray.path(),
                        "This answers " + id + ", but the assistant message with that tool_use is not before it."
                                + " Append the response's whole content as an assistant message, then the results;"
                                + " trim a history only between whole turns.");
            }
        }
    }

    private void toolset(Block call, Block result) {
        String toolset = call.text("toolset_name");
        if (!toolset.isEmpty() && !toolset.equals(result.text("toolset_name"))) {
            findings.add(
                    "toolset_name_missing", result.path(), "Copy the call's toolset_name, " + quote(toolset) + ".");
        }
    }
}
