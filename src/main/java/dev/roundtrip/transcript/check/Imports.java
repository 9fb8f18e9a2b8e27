package dev.roundtrip.transcript.check;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import dev.roundtrip.conversation.Media;
import dev.roundtrip.conversation.Message;
import dev.roundtrip.conversation.UserContent;
import dev.roundtrip.json.Json;
import dev.roundtrip.json.RawJson;
import dev.roundtrip.problem.Problem;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Set;

/** Turns a history from elsewhere into the start of a session. */
public final class Imports {
    private static final int PROBLEMS_SHOWN = 3;

    /** Thinking is dropped, since it is bound to another prefix, so what is wrong with it does not matter. */
    private static final Set<String> WAIVED =
            Set.of("invalid_thinking", "ends_in_thinking", "system_message_misplaced");

    private Imports() {}

    /** Roles alternate in the result, and tool results are in call order. It may begin or end with either role. */
    public static List<Message> messages(JsonNode messages) {
        requireValid(messages, "");
        ArrayNode spoken = Json.array();
        for (int i = 0; i < messages.size(); i++) {
            List<? extends JsonNode> blocks = Block.of(messages, i).stream()
                    .filter(block -> !block.isThinking())
                    .map(block -> UserContent.withoutCacheMarkers(block.json()))
                    .toList();
            if (!blocks.isEmpty()) {
                spoken.addObject()
                        .put("role", SameRoleRun.role(messages, i))
                        .putArray("content")
                        .addAll(blocks);
            }
        }
        var imported = new ArrayList<Message>();
        ArrayNode joined = Json.array();
        var callOrder = new HashMap<String, Integer>();
        for (SameRoleRun run : SameRoleRun.of(spoken)) {
            run.blocks().stream().filter(Block::isCall).forEach(call -> callOrder.put(call.callId(), callOrder.size()));
            List<JsonNode> content = run.blocks().stream()
                    .sorted(Comparator.comparingInt(
                            block -> block.isResult() ? callOrder.getOrDefault(block.callId(), 0) : Integer.MAX_VALUE))
                    .map(Block::json)
                    .toList();
            joined.addObject()
                    .put("role", SameRoleRun.role(spoken, run.firstMessage()))
                    .putArray("content")
                    .addAll(content);
            imported.add(
                    new Message(run.assistant() ? Message.Role.ASSISTANT : Message.Role.USER, RawJson.of(content)));
        }
        if (joined.size() < messages.size()) {
            requireValid(joined, "Once neighbouring messages of one role are joined: ");
        }
        return imported;
    }

    private static void requireValid(JsonNode messages, String preface) {
        if (!messages.isArray()) {
            throw refusal("messages must be an array.");
        }
        var findings = new Findings(WAIVED);
        for (Block call : new HistoryRules(messages, findings).check()) {
            findings.add("server_call_open", call.path(), "Finish the turn first, or remove this unanswered call.");
        }
        for (int i = 0; i < messages.size(); i++) {
            if (SameRoleRun.role(messages, i).equals("system")) {
                findings.add(
                        "system_message",
                        Block.messagePath(i),
                        "A session takes its system prompt from its agent. Move this text there, or into a user message.");
            }
            for (Block block : Block.of(messages, i)) {
                if (namesFile(block)) {
                    findings.add("invalid_media", block.path(), Media.NO_FILES + ".");
                } else {
                    media(block.json(), block.path(), findings);
                }
            }
        }
        List<Violation> problems = findings.list();
        if (!problems.isEmpty()) {
            String rest = problems.size() > PROBLEMS_SHOWN ? " There are more; see /v1/transcripts/check." : "";
            throw refusal(preface
                    + problems.stream()
                            .limit(PROBLEMS_SHOWN)
                            .map(problem -> problem.rule() + " at " + problem.path() + ": " + problem.detail())
                            .collect(joining(" "))
                    + rest);
        }
    }

    /** Server tools' results can hold documents too. A call's input is only data. */
    private static boolean namesFile(Block block) {
        return !block.isCall() && !block.isServerCall() && namesFile(block.json());
    }

    private static boolean namesFile(JsonNode json) {
        return json.path("type").asText().equals("container_upload")
                || json.path("source").has("file_id")
                || json.valueStream().anyMatch(Imports::namesFile);
    }

    private static void media(JsonNode block, String path, Findings findings) {
        String type = block.path("type").asText();
        if (type.equals("image") || type.equals("document")) {
            Media.problem(block).ifPresent(problem -> findings.add("invalid_media", path, problem + "."));
        }
        JsonNode content = block.path("content");
        for (int i = 0; type.equals("tool_result") && content.isArray() && i < content.size(); i++) {
            media(content.get(i), path + ".content[" + i + "]", findings);
        }
    }

    private static Problem refusal(String detail) {
        return new Problem(422, "invalid_transcript", detail);
    }
}
