package dev.roundtrip.transcript.check;

import static dev.roundtrip.transcript.check.Findings.quote;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What the Messages API asks of a {@code messages} array. */
final class HistoryRules {
    private static final int MAX_MESSAGES = 100_000;
    private static final List<String> FIELDS = List.of("role", "content");

    private final JsonNode messages;
    private final Findings findings;
    private final Set<String> excused = new HashSet<>();
    private Map<String, Block> openServerCalls = new LinkedHashMap<>();
    private final BlockRules blockRules;

    HistoryRules(JsonNode messages, Findings findings) {
        this.messages = messages;
        this.findings = findings;
        blockRules = new BlockRules(excused, findings);
    }

    /** Returns the server calls that are still open at the end. */
    Collection<Block> check() {
        if (messages.size() > MAX_MESSAGES) {
            findings.add(
                    "too_many_messages",
                    "messages",
                    "Summarise old turns: the limit is " + MAX_MESSAGES + " messages.");
        }
        for (int i = 0; i < messages.size(); i++) {
            message(i);
        }
        List<SameRoleRun> runs = SameRoleRun.of(messages);
        for (SameRoleRun run : runs) {
            if (run.assistant()) {
                assistant(run.blocks());
            } else {
                run.blocks().forEach(this::besideServerCalls);
            }
        }
        new Pairing(excused, findings).check(runs);
        return openServerCalls.values();
    }

    private void message(int index) {
        JsonNode message = messages.get(index);
        String path = Block.messagePath(index);
        String role = SameRoleRun.role(messages, index);
        List<Block> blocks = Block.of(messages, index);
        if (role.equals("system")) {
            system(index);
        } else if (!role.equals("user") && !role.equals("assistant")) {
            findings.add("invalid_role", path, roleAdvice(role));
            blocks.forEach(blockRules::excuse);
            excused.add(message.path("tool_call_id").asText());
            return;
        } else {
            findings.unknownFields(message, FIELDS, path);
        }
        JsonNode content = message.path("content");
        boolean mayBeEmpty = role.equals("system") || (role.equals("assistant") && index == messages.size() - 1);
        if (!content.isTextual() && !content.isArray()) {
            findings.add("invalid_content", path + ".content", "Give the content as a string or an array of blocks.");
        } else if (blocks.isEmpty() && !mayBeEmpty) {
            findings.add("empty_content", path + ".content", "Remove this message, or give it content.");
        }
        blocks.forEach(block -> blockRules.check(block, role));
        beforeFallback(blocks);
    }

    private static String roleAdvice(String role) {
        if (role.equals("tool") || role.equals("function")) {
            return "There is no role " + quote(role) + ". Send results as tool_result blocks in a user message.";
        }
        return "Write a message as an object whose role is \"user\" or \"assistant\", in lower case"
                + (role.isEmpty() ? "." : ", not " + quote(role) + ".");
    }

    private void system(int index) {
        boolean placed = Set.of("user", "system").contains(SameRoleRun.role(messages, index - 1))
                && !SameRoleRun.role(messages, index + 1).equals("user");
        if (!placed) {
            findings.add(
                    "system_message_misplaced",
                    Block.messagePath(index),
                    "Put a system prompt in the request's system field. A system message must follow a user message,"
                            + " and be last or followed by the assistant.");
        }
    }

    private void beforeFallback(List<Block> blocks) {
        boolean superseded = false;
        for (int i = blocks.size() - 1; i >= 0; i--) {
            Block block = blocks.get(i);
            if (superseded
                    && (block.isThinking() || block.isCall() || block.type().equals("connector_text"))) {
                findings.add(
                        "before_fallback", block.path(), "Remove this block: it is from before the model fell back.");
                blockRules.excuse(block);
            }
            superseded |= block.type().equals("fallback");
        }
    }

    private void assistant(List<Block> blocks) {
        for (Block block : blocks) {
            if (block.isServerCall()) {
                openServerCalls.put(block.callId(), block);
            } else if (block.isServerResult()
                    && openServerCalls.remove(block.callId()) == null
                    && !excused.contains(block.callId())) {
                findings.add(
                        "server_result_without_call",
                        block.path(),
                        "Put back the server tool call " + quote(block.callId())
                                + " before this result, or remove both.");
            }
        }
        if (!blocks.isEmpty() && blocks.get(blocks.size() - 1).type().equals("thinking")) {
            findings.add(
                    "ends_in_thinking",
                    blocks.get(blocks.size() - 1).path(),
                    "An assistant message cannot end in thinking. Put back what followed, or remove this block.");
        }
    }

    private void besideServerCalls(Block block) {
        if (block.isServerResult()) {
            openServerCalls.remove(block.callId());
        } else if (block.isResult() && openServerCalls.remove(block.callId()) != null) {
            blockRules.excuse(block);
            findings.add(
                    "server_call_answered", block.path(), "Remove this result: the API answers its own tools' calls.");
        } else if (!block.isResult() && !openServerCalls.isEmpty()) {
            Block call = openServerCalls.values().iterator().next();
            findings.add(
                    "server_call_open",
                    block.path(),
                    "The server tool call at " + call.path() + " has no result yet, so only tool_result blocks may"
                            + " follow. Call the API again without this block, or remove the open call.");
            excused.addAll(openServerCalls.keySet());
            openServerCalls = new LinkedHashMap<>();
        }
    }
}
