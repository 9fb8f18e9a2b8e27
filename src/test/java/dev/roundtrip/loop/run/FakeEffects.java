package dev.roundtrip.loop.run;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.roundtrip.json.Json;
import dev.roundtrip.json.RawJson;
import dev.roundtrip.log.CallState;
import dev.roundtrip.log.Entry;
import dev.roundtrip.log.SessionState;
import dev.roundtrip.loop.Attempt;
import dev.roundtrip.loop.Decision;
import dev.roundtrip.loop.Effect;
import dev.roundtrip.loop.Input;
import dev.roundtrip.testing.ApiRules;
import dev.roundtrip.transcript.check.TranscriptCheck;
import io.smallrye.mutiny.Uni;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;

/**
 * The simulation's model, guards and tools. It checks that every request is valid, and that no call is sent before its
 * dispatch is in the log.
 */
final class FakeEffects {
    private final List<Runnable> underWay = new ArrayList<>();
    private final ApiRules api = new ApiRules();
    private final Simulation world;
    private final Random order;

    FakeEffects(Simulation world, Random order) {
        this.world = world;
        this.order = order;
    }

    /** Lets one effect finish, and answers whether any was under way. */
    boolean deliver() {
        if (underWay.isEmpty()) {
            return false;
        }
        underWay.remove(order.nextInt(underWay.size())).run();
        return true;
    }

    void forgetAll() {
        underWay.clear();
    }

    Uni<Input.Result> run(SimulatedReplica replica, Effect effect, Decision decision) {
        if (!replica.isAlive()) {
            return Uni.createFrom().nothing();
        }
        if (effect instanceof Effect.JudgeCall judge) {
            Supplier<Input.Result> verdict = () -> new Input.CallJudged(judge.call(), world.guard.apply(judge.call()));

            return world.judgesLater.getAsBoolean()
                    ? later(verdict)
                    : Uni.createFrom().item(verdict);
        }
        Uni<Input.Result> result;
        if (effect instanceof Effect.CallModel call) {
            JsonNode request = request(call.attempt(), decision.state());
            result = later(() -> new Input.ModelReturned(call.position(), world.model.apply(request)));
        } else {
            CallState call = ((Effect.CallTool) effect).call();
            assertThat(world.entries(Entry.ToolStarted.class))
                    .anyMatch(stored -> stored.toolUseId().equals(call.call().id()));
            world.sent.add(call);
            result = later(() -> new Input.ToolReturned(call, world.tool.apply(call)));
        }
        replica.boundary();
        return result;
    }

    private Uni<Input.Result> later(Supplier<Input.Result> result) {
        return Uni.createFrom().emitter(emitter -> {
            Runnable finish = () -> emitter.complete(result.get());
            underWay.add(finish);
            emitter.onTermination(() -> underWay.remove(finish));
        });
    }

    private JsonNode request(Attempt attempt, SessionState state) {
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
        if (world.paused) {
            api.allowResuming(body);
        }
        api.check(body);
        // The check cannot know that a reply which ends in text was paused.
        assertThat(TranscriptCheck.of(body).problems())
                .as("%s", body)
                .filteredOn(problem -> !(world.paused && problem.rule().equals("prefill")))
                .isEmpty();
        world.requests.add(body);
        return body;
    }
}
