package dev.roundtrip.loop.run;

import static dev.roundtrip.loop.run.Simulation.block;
import static dev.roundtrip.loop.run.Simulation.call;
import static dev.roundtrip.loop.run.Simulation.reply;
import static dev.roundtrip.loop.run.Simulation.text;
import static dev.roundtrip.loop.run.Simulation.thinking;

import com.fasterxml.jackson.databind.JsonNode;
import dev.roundtrip.conversation.Usage;
import dev.roundtrip.json.Json;
import dev.roundtrip.model.ErrorDetails;
import dev.roundtrip.model.ModelOutcome;
import dev.roundtrip.model.ModelOutcome.FailureKind;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;

/** An API that always objects to some content and, until it is calmed, does anything else at random. */
final class RandomModel {
    static final String REJECTED = "unacceptable";
    static final String REFUSED = "forbidden";
    static final int WINDOW = 6000;

    private final Random random;
    private int ids;
    boolean calm;

    /** If not, it refuses every request for a summary. */
    boolean summarises = true;

    RandomModel(Random random) {
        this.random = random;
    }

    ModelOutcome answer(JsonNode request) {
        String sent = request.path("messages").toString();
        if (sent.length() > WINDOW) {
            return failure(FailureKind.TOO_LONG, "prompt is too long");
        }
        if (sent.contains(REJECTED)) {
            return failure(FailureKind.REJECTED, "that content cannot be processed");
        }
        if (sent.contains(REFUSED) || (!summarises && sent.contains("Write that summary"))) {
            return reply("refusal", 1, List.of(text("I ca")));
        }
        if (calm) {
            return reply("end_turn", sent.length() / 4, List.of(thinking(request), text("Fine.")));
        }
        if (random.nextInt(3) == 0 && sent.contains("\"enabled\":true") && sent.contains("\"enabled\":false")) {
            return failure(FailureKind.REJECTED, "documents must not differ in having citations");
        }
        if (random.nextInt(7) == 0) {
            return failure(
                    pick(FailureKind.values()),
                    pick(
                            "no",
                            "the container has expired",
                            "messages.1: bad `thinking` signature",
                            "messages.0.content.1: bad image",
                            "messages.1: odd"));
        }
        var blocks = new ArrayList<JsonNode>();
        for (String id : openServerCalls(request)) {
            blocks.add(serverResult(id));
        }
        for (int i = random.nextInt(6); i > 0; i--) {
            addBlock(blocks, request);
        }
        boolean calls =
                blocks.stream().anyMatch(block -> block.path("type").asText().equals("tool_use"));
        String stopReason = random.nextInt(4) > 0
                ? calls ? "tool_use" : pick("end_turn", "end_turn", "pause_turn")
                : pick(
                        "end_turn",
                        "tool_use",
                        "pause_turn",
                        "compaction",
                        "max_tokens",
                        "stop_sequence",
                        "refusal",
                        "model_context_window_exceeded",
                        "novel",
                        "",
                        null);
        return reply(stopReason, sent.length() / 4, blocks);
    }

    private void addBlock(List<JsonNode> blocks, JsonNode request) {
        String id = "id" + ++ids;
        switch (random.nextInt(14)) {
            case 0 -> blocks.add(text(pick("", " \n", "\u00a0")));
            case 1, 2 -> blocks.add(text(pick("Well. ", "{\"n\": 1}", "\ud83d\ude00".repeat(40))));
            case 3, 4 -> blocks.add(thinking(request));
            case 5 ->
                blocks.add(pick(
                        block("thinking").put("thinking", "Cut sh").put("signature", ""),
                        block("redacted_thinking").put("data", "abc"),
                        block("fallback"),
                        block("compaction").put("content", "So far.")));
            case 6 -> {
                blocks.add(block("server_tool_use")
                        .put("id", "srv" + id)
                        .put("name", "web_search")
                        .set("input", Json.object()));
                if (random.nextBoolean()) {
                    blocks.add(serverResult("srv" + id));
                }
            }
            default ->
                blocks.add(call(
                        random.nextInt(20) > 0 ? id : pick("id1", "id" + (ids - 1), "", "no good"),
                        pick("read", "read", "write", "write", "pay", "pay", "pick", "job", "unheard_of"),
                        pick("a", "b")));
        }
    }

    private static JsonNode serverResult(String id) {
        return block("web_search_tool_result").put("tool_use_id", id).set("content", Json.array());
    }

    private static Set<String> openServerCalls(JsonNode request) {
        var open = new LinkedHashSet<String>();
        for (JsonNode block : request.path("messages").findParents("type")) {
            if (block.path("type").asText().equals("server_tool_use")) {
                open.add(block.path("id").asText());
            }
            open.remove(block.path("tool_use_id").asText());
        }
        return open;
    }

    private ModelOutcome failure(FailureKind kind, String detail) {
        return new ModelOutcome.Failed(
                kind,
                "error",
                detail,
                null,
                pick(null, Duration.ofSeconds(1)),
                pick(Usage.NONE, new Usage(3, 1, 0, 0)),
                calm || random.nextBoolean() ? ErrorDetails.NONE : new ErrorDetails("", List.of(path())));
    }

    /** Of a block that need not exist. */
    private String path() {
        return "messages." + random.nextInt(5) + ".content." + random.nextInt(2) + pick("", ".content.0");
    }

    @SafeVarargs
    final <T> T pick(T... choices) {
        return choices[random.nextInt(choices.length)];
    }
}
