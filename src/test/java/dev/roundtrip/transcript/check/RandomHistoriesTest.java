package dev.roundtrip.transcript.check;

import static dev.roundtrip.transcript.check.Histories.block;
import static dev.roundtrip.transcript.check.Histories.history;
import static dev.roundtrip.transcript.check.Histories.json;
import static dev.roundtrip.transcript.check.Histories.rules;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.roundtrip.json.RawJson;
import dev.roundtrip.problem.Problem;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.function.ObjIntConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RandomHistoriesTest {
    private static final int RUNS = 200;

    /** Each takes a history and the index of a message with two results or more. */
    private static final Map<String, ObjIntConsumer<ArrayNode>> MISTAKES = Map.of(
            "assistant_message_dropped", (history, at) -> history.remove(at - 1),
            "tool_results_split",
                    (history, at) -> history.insertObject(at)
                            .put("role", "user")
                            .putArray("content")
                            .add(content(history, at + 1).remove(0)),
            "tool_use_id_mismatch",
                    (history, at) -> {
                        var result = (ObjectNode) content(history, at).get(1);
                        result.put(
                                "tool_use_id",
                                result.get("tool_use_id").asText().toUpperCase(Locale.ROOT));
                    },
            "tool_result_missing", (history, at) -> content(history, at).remove(0),
            "tool_results_not_first", (history, at) -> content(history, at).insert(1, block("text")),
            "duplicate_tool_result",
                    (history, at) ->
                            content(history, at).insert(0, content(history, at).get(1)),
            "unexpected_tool_result", (history, at) -> content(history, at).insert(0, block("result:other")),
            "blank_text", (history, at) -> content(history, at - 1).insert(0, block("blank")));

    @Test
    void validHistoriesPassAndStillDoOnceImported() {
        for (int seed = 0; seed < RUNS; seed++) {
            ArrayNode history = valid(new Random(seed));
            assertThat(rules(history)).as("seed %s", seed).isEmpty();
            assertThat(rules(RawJson.of(Imports.messages(history)).tree()))
                    .as("seed %s", seed)
                    .isEmpty();
        }
    }

    @Test
    void eachPlantedMistakeIsNamedAndNothingElse() {
        MISTAKES.forEach((rule, mistake) -> {
            for (int seed = 0; seed < RUNS; seed++) {
                var random = new Random(seed);
                ArrayNode history = valid(random);
                List<Integer> places = IntStream.range(0, history.size())
                        .filter(i -> history.get(i).at("/content/1").has("content"))
                        .filter(i -> history.get(i).path("role").asText().equals("user"))
                        .boxed()
                        .toList();
                mistake.accept(history, pick(places, random));
                assertThat(rules(history)).as("seed %s", seed).containsExactly(rule);
                assertThatThrownBy(() -> Imports.messages(history)).hasMessageStartingWith(rule);
            }
        });
    }

    @Test
    void anyShapeGivesAReportAndOnlyValidHistoriesAreImported() {
        List<JsonNode> junk = json("[null,7,true,'','user','tool_use','tool_result',[],[[]],[null],{},{'type':'text'}]")
                .valueStream()
                .toList();
        junk.forEach(value -> assertThat(TranscriptCheck.of(value).valid()).isFalse());
        for (int seed = 0; seed < RUNS * 10; seed++) {
            var random = new Random(seed);
            ArrayNode history = valid(random);
            for (int i = random.nextInt(3); i >= 0; i--) {
                replaceSomething(history, pick(junk, random).deepCopy(), random);
            }
            assertThat(TranscriptCheck.of(history).messages()).hasSize(history.size());
            try {
                assertThat(rules(RawJson.of(Imports.messages(history)).tree()))
                        .as("seed %s", seed)
                        .isEmpty();
            } catch (Problem refusal) {
                assertThat(TranscriptCheck.of(history).text())
                        .as("seed %s: %s", seed, refusal)
                        .contains("Not valid");
            }
        }
    }

    private static ArrayNode valid(Random random) {
        var shorthand = new StringBuilder("U text");
        int ids = 0;
        for (int round = random.nextInt(6); round >= 0; round--) {
            if (random.nextBoolean()) {
                shorthand.append(pick(
                        List.of(" / A think text / U text", " / A search:s / A found:s text / U text / U text"),
                        random));
            }
            shorthand.append(pick(List.of(" / A", " / A think", " / A think text"), random));
            var results = new ArrayList<String>();
            for (int call = random.nextInt(3) + (round == 0 ? 1 : 0); call >= 0; call--) {
                shorthand.append(" call:toolu_").append(++ids);
                results.add(" result:toolu_" + ids);
            }
            Collections.shuffle(results, random);
            shorthand
                    .append(" / U")
                    .append(String.join("", results))
                    .append(pick(List.of("", " text", " / U text"), random));
        }
        return history(shorthand + pick(List.of("", " / A text"), random));
    }

    private static void replaceSomething(JsonNode parent, JsonNode junk, Random random) {
        int index = random.nextInt(parent.size());
        JsonNode child = parent.valueStream().toList().get(index);
        if (!child.isEmpty() && random.nextInt(5) > 0) {
            replaceSomething(child, junk, random);
        } else if (parent instanceof ArrayNode array) {
            array.set(index, junk);
        } else {
            parent.propertyStream().toList().get(index).setValue(junk);
        }
    }

    private static ArrayNode content(ArrayNode history, int message) {
        return (ArrayNode) history.get(message).get("content");
    }

    private static <T> T pick(List<T> options, Random random) {
        return options.get(random.nextInt(options.size()));
    }
}
