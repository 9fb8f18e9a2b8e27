package dev.roundtrip.loop.run;

import static dev.roundtrip.loop.run.Simulation.call;
import static dev.roundtrip.loop.run.Simulation.reply;
import static dev.roundtrip.loop.run.Simulation.text;
import static dev.roundtrip.loop.run.Simulation.thinking;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.roundtrip.agent.Limits;
import dev.roundtrip.conversation.Blocks;
import dev.roundtrip.log.CallState;
import dev.roundtrip.log.Entry;
import dev.roundtrip.log.Turn.Needs;
import dev.roundtrip.log.Turn.Status;
import dev.roundtrip.loop.Input;
import dev.roundtrip.loop.Machine;
import dev.roundtrip.model.ModelOutcome;
import dev.roundtrip.service.Answer;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntPredicate;
import org.junit.jupiter.api.Test;

/** The owner of a turn of three parallel rounds dies at each boundary in turn, and loses all that it had in hand. */
class CrashTest {
    private static final int ROUNDS = 3;
    private static final List<String> TOOLS = List.of("read", "write", "pay", "pay", "read", "write");

    @Test
    void aCrashAtAnyBoundaryLosesNoTurnAndRepeatsNoSideEffect() {
        long resent = 0;
        long unknown = 0;
        for (int seed = 0; seed < 3; seed++) {
            int boundaries = run(seed, boundary -> false).boundaries;
            for (int first = 0; first < boundaries; first++) {
                int at = first;
                // With the later seeds, the next owner dies too.
                Simulation world = run(seed, seed == 0 ? n -> n == at : n -> n == at || n == at + 2 + at % 9);
                keptItsPromises(world, "seed " + seed + ", boundary " + at);
                resent += world.sent.size()
                        - world.sent.stream().map(CallState::key).distinct().count();
                unknown += world.entries(Entry.ToolCompleted.class).stream()
                        .filter(Entry.ToolCompleted::unknown)
                        .count();
            }
        }
        assertThat(resent).isPositive();
        assertThat(unknown).isPositive();
    }

    @Test
    void aTurnThatKeepsKillingItsOwnersFailsAndTheSessionGoesOn() {
        var world = new Simulation(new Random(0), Limits.DEFAULT, Long.MAX_VALUE);
        world.model = request -> reply("tool_use", 1, List.of(call("deadly", "read", "a")));
        var deaths = new ArrayList<Integer>();
        world.crashesAt = boundary -> world.sent.size() > deaths.size() && deaths.add(boundary);
        world.accept("first", "Go.");
        world.settle();

        assertThat(world.lastEnd().ending().error().code()).isEqualTo("too_many_takeovers");
        assertThat(world.sent).hasSize(Machine.MAX_TAKEOVERS + 1);

        world.model = request -> reply("end_turn", 1, List.of(text("Hello.")));
        world.accept("second", "Hello?");
        world.settle();
        assertThat(world.lastEnd().ending().status()).isEqualTo(Status.COMPLETED);
    }

    @Test
    void askingAgainForACallWithAnUnknownOutcomeWaitsForApproval() {
        var world = new Simulation(new Random(0), Limits.DEFAULT, Long.MAX_VALUE);
        world.model = request -> reply("tool_use", 1, List.of(call("id" + world.log.size(), "write", "same")));
        world.crashOnceACallIsSent();
        world.accept("turn", "Go.");
        world.settle();

        assertThat(world.sent).hasSize(1);
        assertThat(world.state.isWaiting()).isTrue();
        assertThat(world.state.current().calls().get(0).asked().needs()).isEqualTo(Needs.APPROVAL);
    }

    @Test
    void aCallerThatWasRefusedDuringAClaimHasNothingStoredLater() {
        var world = new Simulation(new Random(0), Limits.DEFAULT, Long.MAX_VALUE);
        world.model = request -> reply("end_turn", 1, List.of(text("Hello.")));
        world.accept("first", "Go.");
        var failures = new AtomicInteger();
        world.redisFails = () -> world.replica.store.isOwned() && failures.getAndIncrement() < 5;
        world.replica.send(Input.Notice.DUE);
        world.submit(new Entry.TurnAccepted("refused", world.now, Blocks.text("And?"), null, null, null, null));

        world.settle();

        assertThat(world.acknowledged).isEmpty();
        assertThat(world.entries(Entry.TurnEnded.class)).extracting(Entry::turn).containsExactly("first");
    }

    private static Simulation run(int seed, IntPredicate crashesAt) {
        var world = new Simulation(new Random(seed), Limits.DEFAULT, Long.MAX_VALUE);
        world.model = CrashTest::nextRound;
        world.crashesAt = crashesAt;
        world.judgesLater = () -> seed == 1;
        world.accept("turn", "Go.");
        for (world.settle(); world.state.isWaiting(); world.settle()) {
            world.state.current().calls().stream()
                    .filter(CallState::awaitsApproval)
                    .toList()
                    .forEach(
                            held -> world.answer(new Answer.Approval(held.call().id(), true, null)));
        }
        return world;
    }

    private static ModelOutcome nextRound(JsonNode request) {
        int round = request.path("messages").size() / 2;
        var blocks = new ArrayList<>(List.of(thinking(request), text("Round " + round)));
        for (int i = 0; round < ROUNDS && i < TOOLS.size(); i++) {
            blocks.add(call(round + "_" + i, TOOLS.get(i), round + "_" + i));
        }
        return reply(round < ROUNDS ? "tool_use" : "end_turn", 1, blocks);
    }

    private static void keptItsPromises(Simulation world, String when) {
        assertThat(world.lastEnd().ending().status()).as(when).isEqualTo(Status.COMPLETED);
        List<Entry.ToolCompleted> results = world.entries(Entry.ToolCompleted.class);
        assertThat(results).as(when).hasSize(ROUNDS * TOOLS.size());
        String lastRequest = world.requests.get(world.requests.size() - 1).toString();
        for (Entry.ToolCompleted result : results) {
            List<String> keys = world.sent.stream()
                    .filter(call -> call.call().id().equals(result.toolUseId()))
                    .map(CallState::key)
                    .toList();
            if (result.name().equals("read")) {
                assertThat(result.unknown()).as(when).isFalse();
                assertThat(keys).as(when).containsOnly(keys.get(0));
            } else {
                assertThat(keys).as(when).hasSizeLessThan(2);
            }
            assertThat(result.content().toString())
                    .as(when)
                    .contains(result.unknown() ? "outcome unknown" : "did " + keys.get(0));
            assertThat(lastRequest).as(when).contains(result.content().toString());
            assertThat(world.log.subList(world.log.indexOf(result), world.log.size()))
                    .as(when)
                    .noneMatch(entry -> entry instanceof Entry.ToolStarted again
                            && again.toolUseId().equals(result.toolUseId()));
        }
    }
}
