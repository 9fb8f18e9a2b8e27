package dev.roundtrip.loop.run;

import static dev.roundtrip.loop.run.Simulation.call;
import static dev.roundtrip.loop.run.Simulation.reply;
import static dev.roundtrip.loop.run.Simulation.text;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.roundtrip.agent.Limits;
import dev.roundtrip.log.CallState;
import dev.roundtrip.log.Turn.Needs;
import dev.roundtrip.log.Turn.Status;
import dev.roundtrip.loop.Decision;
import dev.roundtrip.loop.ToolResults;
import dev.roundtrip.tool.ToolOutcome;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ToolStepTest {
    private final Simulation world = new Simulation(new Random(0), Limits.DEFAULT, Long.MAX_VALUE);

    @Test
    void hundredsOfCallsRunOnceEachWithinTheLimitAndAreAnsweredInOrder() {
        List<String> ids = IntStream.range(0, 300).mapToObj(i -> "id" + i).toList();
        askFor(ids.stream().map(id -> call(id, "write", id)).toList());
        long mostAtOnce = 0;
        do {
            world.step();
            if (world.state.current() != null) {
                var inFlight = world.state.current().calls().stream().filter(CallState::isInFlight);
                mostAtOnce = Math.max(mostAtOnce, inFlight.count());
            }
        } while (world.deliverAll());

        assertThat(world.lastEnd().ending().status()).isEqualTo(Status.COMPLETED);
        assertThat(mostAtOnce).isEqualTo(Limits.DEFAULT.parallelTools());
        assertThat(world.sent).map(sent -> sent.call().id()).containsExactlyInAnyOrderElementsOf(ids);
        assertThat(world.requests.get(1).at("/messages/2/content").findValuesAsText("tool_use_id"))
                .isEqualTo(ids);
    }

    @Test
    void aCallThatIsNotYetSentWaitsForApprovalOnceAnotherInItsReplyIsUnknown() {
        world.tool = call -> ToolOutcome.ToolResult.unknown("it timed out");
        askFor(List.of(call("first", "pay", "same"), call("other", "pay", "other")));
        world.settle();

        assertThat(world.sent).map(sent -> sent.call().id()).containsExactly("first");
        assertThat(world.state.current().call("other").asked().needs()).isEqualTo(Needs.APPROVAL);
    }

    @Test
    void aDecisionThatIsNotCommittedLeavesTheCallsAsTheyWere() {
        world.tool = call -> new ToolOutcome.Accepted();
        askFor(List.of(call("a", "job", "same"), call("b", "job", "same")));
        world.settle();
        var turn = world.state.current();
        var before = List.copyOf(turn.calls());

        var decision = new Decision(world.state, Map.of(), world.now, 0);
        decision.append(
                ToolResults.of(turn, world.now, turn.call("a"), ToolOutcome.ToolResult.unknown("it timed out")));

        assertThat(decision.state().unknownCalls().holding("job")).hasSize(1);
        assertThat(world.state.unknownCalls().holding("job")).isEmpty();
        assertThat(turn.calls()).isEqualTo(before);
    }

    private void askFor(List<? extends JsonNode> calls) {
        world.model = request -> request.path("messages").size() == 1
                ? reply("tool_use", 1, calls)
                : reply("end_turn", 1, List.of(text("Done.")));
        world.accept("turn", "Go.");
    }
}
