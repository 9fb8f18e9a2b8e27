package dev.roundtrip.loop.run;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.agent.Limits;
import dev.roundtrip.conversation.Blocks;
import dev.roundtrip.conversation.CallOutcome;
import dev.roundtrip.conversation.Message;
import dev.roundtrip.conversation.Prompt;
import dev.roundtrip.conversation.Repair;
import dev.roundtrip.json.Json;
import dev.roundtrip.json.RawJson;
import dev.roundtrip.log.CallState;
import dev.roundtrip.log.Ending;
import dev.roundtrip.log.Entry;
import dev.roundtrip.log.Turn.Needs;
import dev.roundtrip.log.Turn.Status;
import dev.roundtrip.log.TurnState;
import dev.roundtrip.loop.Input;
import dev.roundtrip.service.Answer;
import dev.roundtrip.tool.ToolOutcome;
import dev.roundtrip.tool.Verdict;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** Whatever callers, tools, replicas and the model do, requests are valid, turns end and the session can go on. */
class RandomSessionsTest {
    private static final int SEEDS = Integer.getInteger("seeds", 200);

    @Test
    void noSessionIsEverBricked() {
        var seen = new ArrayList<Entry>();
        for (int seed = 0; seed < SEEDS; seed++) {
            var life = new Life(new Random(seed));
            try {
                life.live();
            } catch (RuntimeException | AssertionError e) {
                throw new AssertionError("Seed " + seed + " fails after\n" + life.lastEntries(), e);
            }
            seen.addAll(life.world.log);
        }
        assertThat(seen.stream().<Class<?>>map(Entry::getClass).collect(toSet()))
                .as("the kinds of entry that the seeds reach")
                .hasSize(Entry.class.getPermittedSubclasses().length);
        assertThat(seen.stream()
                        .filter(Entry.ContextRepaired.class::isInstance)
                        .map(entry -> ((Entry.ContextRepaired) entry).repair())
                        .distinct())
                .containsExactlyInAnyOrder(Repair.values());
    }

    private static final class Life {
        private static final String IMAGE = """
                {"type":"image","source":{"type":"url","url":"https://example.com/a.png"}}""";
        private static final String DOCUMENT = """
                {"type":"document","source":{"type":"text","media_type":"text/plain","data":"A text."},\
                "citations":{"enabled":%s}}""";

        private final Random random;
        private final RandomModel model;
        private final Simulation world;
        private final Limits limits;
        private int turns;

        Life(Random random) {
            this.random = random;
            model = new RandomModel(random);
            model.summarises = random.nextInt(4) > 0;
            limits = new Limits(
                    model.pick(2, 5, 25),
                    model.pick(4000, 2_000_000),
                    Duration.ofMinutes(15),
                    Duration.ofHours(1),
                    model.pick(2, 5),
                    model.pick(1, 2, 32),
                    1000,
                    4000);
            world = new Simulation(random, limits, model.pick(1, 400, 150_000));
            world.model = model::answer;
            world.guard = call -> random.nextInt(4) > 0
                    ? Verdict.ALLOW
                    : model.pick(new Verdict.Ask("Sure?"), new Verdict.Deny("No."), new Verdict.Invalid("Bad input."));
            world.tool = this::outcome;
            world.judgesLater = random::nextBoolean;
            world.crashesAt = boundary -> random.nextInt(80) == 0;
            int reliability = model.pick(3, 20, 1000);
            world.redisFails = () -> random.nextInt(reliability) == 0;
        }

        void live() {
            if (random.nextInt(4) == 0) {
                var role = model.pick(Message.Role.values());
                world.store(new Entry.MessageImported(world.now, new Message(role, Blocks.text("Hello."))));
                world.store(new Entry.SessionForked(world.now, "source", List.of()));
            }
            for (int i = 0; i < 120; i++) {
                happen();
                if (random.nextBoolean()) {
                    world.step();
                } else {
                    // The next thing then happens in the middle of a step.
                    for (int ticks = random.nextInt(6); ticks > 0; ticks--) {
                        world.tick();
                    }
                }
            }
            world.crashesAt = boundary -> false;
            world.redisFails = () -> false;
            if (world.replica.hasRival()) {
                world.replica.toggleRival();
            }
            for (world.settle(); world.state.isWaiting(); world.settle()) {
                world.now += limits.waiting().toMillis();
            }
            assertThat(world.entries(Entry.TurnEnded.class))
                    .extracting(Entry::turn)
                    .containsExactlyInAnyOrderElementsOf(world.entries(Entry.TurnAccepted.class).stream()
                            .map(Entry::turn)
                            .toList());
            assertThat(world.sent)
                    .filteredOn(call -> !call.call().name().equals("read"))
                    .extracting(CallState::key)
                    .doesNotHaveDuplicates();
            assertThat(world.entries(Entry.ToolCompleted.class))
                    .extracting(Entry.ToolCompleted::toolUseId)
                    .doesNotHaveDuplicates();
            assertThat(world.entries(Entry.TurnAccepted.class))
                    .extracting(Entry::turn)
                    .doesNotHaveDuplicates()
                    .containsAll(world.acknowledged);
            repliesAreWithinTheLimit();
            noToolRunsUnaskedAfterAnUnknownOutcome();
            stillWorks();
        }

        private void happen() {
            world.now += random.nextInt(150) == 0 ? limits.duration().toMillis() : random.nextInt(50);
            if (random.nextInt(world.replica.hasRival() ? 3 : 20) == 0) {
                world.replica.toggleRival();
            }
            int dice = random.nextInt(60);
            List<TurnState> unfinished = world.state.unfinished();
            if (unfinished.isEmpty() || dice < 2) {
                accept();
            } else if (dice == 2) {
                cancel(unfinished.get(random.nextInt(unfinished.size())));
            } else if (dice == 3) {
                world.replica.drain(model.pick(Input.Notice.DRAINING, Input.Notice.DRAIN_TIME_UP));
            } else if (dice == 4) {
                world.replica.kill();
            } else if (dice == 6 && random.nextInt(10) == 0) {
                world.restore(0);
            } else if (dice == 5) {
                report();
            } else if (dice < 10 || world.state.isWaiting()) {
                answer(unfinished.get(0));
            } else {
                for (int i = random.nextInt(3); i >= 0; i--) {
                    world.deliver();
                }
            }
        }

        private void accept() {
            var turn = new Entry.TurnAccepted(
                    "turn" + turns++,
                    world.now,
                    content(),
                    null,
                    random.nextInt(5) == 0
                            ? model.pick(Json.object(), Json.object().put("type", "object"))
                            : null,
                    random.nextInt(8) == 0 ? Prompt.of(RawJson.of("Version " + random.nextInt(2)), null) : null,
                    null);
            if (random.nextBoolean()) {
                world.store(turn);
            } else {
                world.submit(turn);
            }
        }

        private void cancel(TurnState turn) {
            world.store(
                    turn.status() == Status.QUEUED
                            ? new Entry.TurnEnded(turn.id(), world.now, Ending.CANCELLED)
                            : new Entry.CancelRequested(turn.id(), world.now));
        }

        private void answer(TurnState turn) {
            if (turn.cancelRequested()
                    || (turn.isWaiting()
                            && world.now - turn.waitingSince()
                                    >= limits.waiting().toMillis())) {
                return;
            }
            turn.calls().stream()
                    .filter(call -> call.asked() != null && random.nextBoolean())
                    .findFirst()
                    .map(call -> call.asked().needs() == Needs.APPROVAL
                            ? new Answer.Approval(call.call().id(), random.nextInt(4) > 0, model.pick(null, "Why not."))
                            : new Answer.CallResult(call.call().id(), content(), false))
                    .ifPresent(world::answer);
        }

        private void report() {
            world.state.unknownCalls().allHolding().stream()
                    .map(unknown -> new Answer.CallResult(
                            unknown.call().id(),
                            Blocks.text(model.pick("Paid.", RandomModel.REJECTED)),
                            random.nextBoolean()))
                    .findFirst()
                    .ifPresent(world::answer);
        }

        /** Judged by the log alone: after an unknown outcome, its tool starts only once a person has spoken. */
        private void noToolRunsUnaskedAfterAnUnknownOutcome() {
            var toolOf = new HashMap<String, String>();
            var inDoubt = new HashMap<String, String>();
            for (Entry entry : world.log) {
                if (entry instanceof Entry.ModelCompleted reply) {
                    reply.reply().calls().forEach(call -> toolOf.put(call.id(), call.name()));
                } else if (entry instanceof Entry.ToolCompleted result && result.unknown() && !result.client()) {
                    inDoubt.put(result.toolUseId(), result.name());
                } else if (entry instanceof Entry.ToolReported report) {
                    inDoubt.remove(report.toolUseId());
                } else if (entry instanceof Entry.ToolAnswered answer && answer.approves()) {
                    inDoubt.values().removeIf(toolOf.get(answer.toolUseId())::equals);
                } else if (entry instanceof Entry.ToolStarted started
                        && !started.name().equals("read")) {
                    assertThat(inDoubt).doesNotContainValue(started.name());
                }
            }
        }

        private ToolOutcome outcome(CallState call) {
            return switch (random.nextInt(10)) {
                case 0 -> ToolOutcome.ToolResult.unknown("it timed out");
                case 1 -> new ToolOutcome.ToolResult(CallOutcome.ERROR, RawJson.of("It broke."));
                case 2 -> new ToolOutcome.ToolResult(CallOutcome.OK, RawJson.of(""));
                default ->
                    call.call().name().equals("job")
                            ? new ToolOutcome.Accepted()
                            : new ToolOutcome.ToolResult(CallOutcome.OK, content());
            };
        }

        private RawJson content() {
            return switch (random.nextInt(30)) {
                case 0 -> Blocks.text(RandomModel.REJECTED);
                case 1 -> Blocks.text(RandomModel.REFUSED);
                case 2 -> Blocks.text("x".repeat(RandomModel.WINDOW));
                case 3, 4, 5, 6 -> Blocks.text("x".repeat(RandomModel.WINDOW / 4));
                case 7, 8, 9 -> RawJson.wrap(("[" + IMAGE + "]").getBytes(UTF_8));
                case 10, 11, 12 -> RawJson.wrap(("[" + DOCUMENT.formatted(random.nextBoolean()) + "]").getBytes(UTF_8));
                default -> Blocks.text("Some words.");
            };
        }

        private void repliesAreWithinTheLimit() {
            var replies = new HashMap<String, Integer>();
            world.entries(Entry.ModelCompleted.class).forEach(reply -> replies.merge(reply.turn(), 1, Integer::sum));
            assertThat(replies.values()).allMatch(count -> count <= limits.modelCalls());
        }

        /** A refusal may be for what an earlier turn left unanswered, which then leaves the context with it. */
        private void stillWorks() {
            model.calm = true;
            for (int i = 0; i < 2; i++) {
                world.accept("greeting" + i, "Hello. ".repeat(40));
                world.settle();
                if (!Ending.REFUSAL.equals(world.lastEnd().ending().stopReason())) {
                    break;
                }
            }
            assertThat(world.lastEnd().ending().status()).isEqualTo(Status.COMPLETED);
        }

        String lastEntries() {
            var text = new StringBuilder();
            for (Entry entry : world.log.subList(Math.max(0, world.log.size() - 16), world.log.size())) {
                text.append(RawJson.of(entry).toString().replaceAll("x{20,}", "xxx"))
                        .append('\n');
            }
            return text.toString();
        }
    }
}
