package dev.roundtrip.transcript.check;

import static dev.roundtrip.transcript.check.Findings.quote;

import com.fasterxml.jackson.databind.JsonNode;
import dev.roundtrip.conversation.UserContent;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/** The rules for one block. Unknown types and fields pass in an assistant message, which goes back as it came. */
final class BlockRules {
    private static final Pattern CALL_ID = Pattern.compile("[a-zA-Z0-9_-]+");
    private static final Set<String> ONLY_USER = Set.of("tool_result", "image", "document", "search_result");
    private static final Set<String> ALSO_USER = Set.of("text", "container_upload", "compaction", "mcp_tool_result");
    private static final Set<String> IN_RESULT =
            Set.of("text", "image", "document", "search_result", "tool_reference", "browser_state");
    private static final List<String> TEXT_FIELDS = List.of("type", "text", "citations", "cache_control");
    private static final List<String> RESULT_FIELDS =
            List.of("type", "tool_use_id", "content", "is_error", "toolset_name", "cache_control");

    private final Set<String> excused;
    private final Findings findings;

    BlockRules(Set<String> excused, Findings findings) {
        this.excused = excused;
        this.findings = findings;
    }

    void check(Block block, String role) {
        if (block.type().isEmpty()) {
            findings.add("invalid_block", block.path(), "Write a block as an object with a type, such as text.");
            return;
        }
        if (UserContent.hasLoneSurrogate(block.json())) {
            findings.add("lone_surrogate", block.path(), "This holds half a character. Cut text between characters.");
        }
        if (!fitsRole(block, role)) {
            excuse(block);
        } else if (block.type().equals("text")) {
            text(block.json(), block.path(), role.equals("user"));
        } else if (block.isCall()) {
            call(block);
        } else if (block.isResult()) {
            result(block);
        } else if (block.isThinking()) {
            thinking(block);
        }
    }

    /** Keeps the pairing rules from reporting the same mistake again. */
    void excuse(Block block) {
        if (!block.callId().isEmpty()) {
            excused.add(block.callId());
        }
    }

    void text(JsonNode block, String path, boolean fromUser) {
        if (!block.path("text").isTextual()) {
            findings.add("invalid_block", path, "Give this block's text as a string in the field text.");
        } else if (UserContent.isBlank(block.path("text").asText())) {
            findings.add(
                    "blank_text", path, "Remove this text: the API refuses text that is empty or only white space.");
        }
        if (fromUser) {
            findings.unknownFields(block, TEXT_FIELDS, path);
            if (!block.path("citations").isEmpty()) {
                findings.add("user_citations", path, "Remove the citations: only the assistant's text can have them.");
            }
        }
    }

    private boolean fitsRole(Block block, String role) {
        String type = block.type();
        boolean user = role.equals("user");
        if (ONLY_USER.contains(type) == user || ALSO_USER.contains(type)) {
            return true;
        }
        if (!user || block.isCall() || block.isThinking() || block.isServerCall() || block.isServerResult()) {
            String home = user ? "an assistant" : "a user";
            findings.add("wrong_role", block.path(), "Move this " + quote(type) + " block into " + home + " message.");
        } else {
            findings.add(
                    "unknown_block",
                    block.path(),
                    "A user message has no block " + quote(type) + ". Use text, image, document or tool_result.");
        }
        return false;
    }

    private void call(Block call) {
        if (!CALL_ID.matcher(call.callId()).matches()) {
            findings.add(
                    "invalid_tool_use",
                    call.path() + ".id",
                    "Use an id of letters, digits, _ and -, here and in the result.");
        }
        if (call.text("name").isEmpty()) {
            findings.add("invalid_tool_use", call.path() + ".name", "Give the tool's name.");
        }
        if (!call.json().path("input").isObject()) {
            findings.add(
                    "invalid_tool_use",
                    call.path() + ".input",
                    "Give the input as a JSON object, not as its text; {} if there are no arguments.");
        }
    }

    private void result(Block result) {
        findings.unknownFields(result.json(), RESULT_FIELDS, result.path());
        JsonNode isError = result.json().path("is_error");
        if (result.json().hasNonNull("is_error") && !isError.isBoolean()) {
            findings.add("invalid_tool_result", result.path() + ".is_error", "Use true or false, without quotes.");
        }
        JsonNode content = result.json().path("content");
        String path = result.path() + ".content";
        if (result.json().hasNonNull("content") && !content.isTextual() && !content.isArray()) {
            findings.add(
                    "invalid_tool_result", path, "Give a string or an array of blocks; turn other JSON into text.");
            return;
        }
        for (int i = 0; i < content.size(); i++) {
            resultBlock(content.get(i), path + "[" + i + "]", isError.booleanValue());
        }
        if (isError.booleanValue() && content.isEmpty() && UserContent.isBlank(result.text("content"))) {
            findings.add("invalid_error_result", path, "An error result cannot be empty. Say what went wrong.");
        }
    }

    private void resultBlock(JsonNode block, String path, boolean isError) {
        String type = block.path("type").asText();
        if (type.equals("text")) {
            text(block, path, true);
        } else if (!IN_RESULT.contains(type)) {
            findings.add(
                    "invalid_tool_result", path, "Use a text, image or document block; turn other JSON into text.");
        } else if (isError) {
            findings.add("invalid_error_result", path, "An error result can hold only text. Remove this block.");
        }
    }

    private void thinking(Block block) {
        if (block.text(block.type().equals("thinking") ? "signature" : "data").isEmpty()) {
            findings.add(
                    "invalid_thinking", block.path(), "Send thinking back as it came, with its signature or data.");
        }
        if (block.json().hasNonNull("cache_control")) {
            findings.add("invalid_thinking", block.path(), "Remove cache_control: thinking cannot carry it.");
        }
    }
}
