package dev.roundtrip.loop.run;

import static dev.roundtrip.loop.run.Simulation.call;
import static dev.roundtrip.loop.run.Simulation.reply;
import static dev.roundtrip.loop.run.Simulation.text;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.roundtrip.agent.Limits;
import dev.roundtrip.conversation.CallOutcome;
import dev.roundtrip.json.RawJson;
import dev.roundtrip.log.CallState;
import dev.roundtrip.log.Entry;
import dev.roundtrip.service.Answer;
import dev.roundtrip.tool.ToolOutcome;
import dev.roundtrip.tool.ToolOutcome.ToolResult;
import dev.roundtrip.tool.Verdict;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The orders of events that HTTP cannot bring about at will. */
class RepeatCheckTest {
    private static final ToolOutcome OK = new ToolResult(CallOutcome.OK, RawJson.of("done"));

    private final Simulation world = new Simulation(new Random(0), Limits.DEFAULT, Long.MAX_VALUE);

    @Test
    void anApprovalThatCameBeforeAnUnknownOutcomeRunsNothing() {
        world.guard = call -> call.call().id().equals("large") ? new Verdict.Ask("Sure?") : Verdict.ALLOW;
        world.tool = call -> ToolResult.unknown("it timed out");
        askFor("first", call("small", "write", "a"), call("large", "write", "b"));
        world.step();
        world.deliver();
        world.step();

        world.answer(new Answer.Approval("large", true, null));
        world.deliver();
        world.settle();

        assertThat(sent()).containsExactly("small");
        assertThat(outcomes()).containsExactly(CallOutcome.UNKNOWN, CallOutcome.NOT_RUN);
    }

    @Test
    void theFirstKeyIsKeptUntilACallSucceedsWithIt() {
        for (ToolOutcome outcome :
                List.of(ToolResult.unknown("it timed out"), ToolResult.notRun("No connection."), OK, OK)) {
            world.tool = call -> outcome;
            askFor("turn" + world.sent.size(), call("id" + world.sent.size(), "read", "same"));
            world.settle();
        }

        assertThat(world.sent)
                .map(CallState::idempotencyKey)
                .containsExactly("turn0-1", "turn0-1", "turn0-1", "turn3-1");
    }

    @Test
    void aCallThatCannotBeSentAgainAfterACrashMayStillHaveRun() {
        world.tool = call -> ToolResult.notRun("No connection.");
        world.crashOnceACallIsSent();
        askFor("turn", call("a", "read", "a"));

        world.settle();

        assertThat(sent()).containsExactly("a", "a");
        assertThat(outcomes()).containsExactly(CallOutcome.UNKNOWN);
    }

    @Test
    void aRestoredTurnAsksBeforeEachCallThatIsNotRepeatable() {
        askFor("old", call("look", "read", "a"), call("one", "pay", "a"), call("two", "pay", "b"));
        world.restore(0);

        world.settle();
        assertThat(sent()).containsExactly("look");
        assertThat(world.state.current().call("one").asked().risk().question()).contains("restored from a backup");
        world.answer(new Answer.Approval("one", true, null));
        world.settle();
        assertThat(sent()).containsExactly("look", "one");
        world.answer(new Answer.Approval("two", true, null));
        askFor("new", call("three", "pay", "c"));
        world.settle();

        assertThat(sent()).containsExactly("look", "one", "two", "three");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aRestoredCallThatIsDeniedOrCancelledMayHaveRunAndHoldsItsTool(boolean denied) {
        askFor("old", call("one", "pay", "a"));
        world.restore(0);
        world.settle();

        if (denied) {
            world.answer(new Answer.Approval("one", false, null));
        } else {
            world.store(new Entry.CancelRequested("old", world.now));
        }
        askFor("new", call("two", "pay", "b"));
        world.settle();

        assertThat(outcomes()).containsExactly(CallOutcome.UNKNOWN);
        assertThat(world.state.current().call("two").asked().risk().afterUnknown())
                .containsExactly("one");
    }

    @Test
    void aRestoreTimeThatIsAheadOfTheClockAsksOnce() {
        askFor("old", call("one", "pay", "a"));
        world.restore(45_000);

        world.settle();

        assertThat(world.entries(Entry.ToolAsked.class)).hasSize(1);
        assertThat(world.state.isWaiting()).isTrue();
    }

    @Test
    void anApprovalFromBeforeARestoreRunsNothing() {
        world.guard = call -> new Verdict.Ask("Sure?");
        askFor("old", call("one", "pay", "a"));
        world.settle();
        world.answer(new Answer.Approval("one", true, null));

        world.restore(0);
        world.settle();

        assertThat(sent()).isEmpty();
        assertThat(outcomes()).containsExactly(CallOutcome.UNKNOWN);
    }

    @Test
    void theTimeOfARestoreMustBeClearAndPast() {
        assertThat(Restore.parse("2026-01-31T10:30:00+01:00")).isEqualTo("2026-01-31T09:30:00Z");
        assertThatThrownBy(() -> Restore.parse("2026-01-31 09:30")).hasMessageContaining("with its zone");
        assertThatThrownBy(() -> Restore.parse("2999-01-01T00:00:00Z")).hasMessageContaining("in the future");
    }

    private void askFor(String turn, JsonNode... calls) {
        world.model = request -> request.path("messages").toString().endsWith(turn + "\"}]}]")
                ? reply("tool_use", 1, List.of(calls))
                : reply("end_turn", 1, List.of(text("Done.")));
        world.accept(turn, turn);
    }

    private List<String> sent() {
        return world.sent.stream().map(call -> call.call().id()).toList();
    }

    private List<CallOutcome> outcomes() {
        return world.entries(Entry.ToolCompleted.class).stream()
                .map(Entry.ToolCompleted::outcome)
                .toList();
    }
}
