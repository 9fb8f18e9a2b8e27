package dev.roundtrip.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Collectors;

/** What the Messages API answers 400 to. It shares no code with the service, so that it can catch its mistakes. */
public final class ApiRules {
    private final Set<String> paused = new HashSet<>();

    void check(FakeModel.Request request) {
        require(request.uri().endsWith("/v1/messages"), "no such path: " + request.uri());
        require(request.headers().contains("anthropic-version"), "anthropic-version: header is required");
        check(request.json());
    }

    /** Throws if the body of a request breaks a rule. */
    public void check(JsonNode body) {
        require(body.isObject(), "the body is not a JSON object with unique keys");
        require(UTF_8.newEncoder().canEncode(body.toString()), "the body holds a lone surrogate");
        require(body.path("model").isTextual(), "model: field required");
        require(body.path("max_tokens").asInt() > 0, "max_tokens: field required");
        require(body.path("stream").asBoolean(), "stream: this stand-in only streams");
        require(cacheMarks(body) <= 4, "a maximum of 4 blocks with cache_control may be provided");
        blocks(body.path("system")).forEach(block -> checkText(block, "system"));
        checkTools(body);
        new StrictRules().check(body);
        checkMessages(body);
        checkSignatures(body);
        checkCitations(body);
    }

    /** After {@code pause_turn}, the conversation may come back ending in the assistant's message. */
    public void allowResuming(JsonNode body) {
        paused.add(replyPrefix(body));
    }

    /** The signature of a thinking block in the reply to this request. */
    public static String sign(JsonNode body, String thinking) {
        return digest(replyPrefix(body) + thinking);
    }

    private static void checkTools(JsonNode body) {
        require(!body.has("tools") || body.get("tools").isArray(), "tools: input should be a valid list");
        require(!body.has("tool_choice") || !body.path("tools").isEmpty(), "tool_choice: needs tools");
        var names = new HashSet<String>();
        for (JsonNode tool : body.path("tools")) {
            String name = tool.path("name").asText();
            require(name.matches("[\\w-]{1,128}") || tool.has("type"), "tools: bad name '" + name + "'");
            require(name.isEmpty() || names.add(name), "tools: tool names must be unique");
            require(
                    tool.has("type") || tool.at("/input_schema/type").asText().equals("object"),
                    "tools: the input_schema of " + name + " must have type object");
        }
    }

    private void checkMessages(JsonNode body) {
        JsonNode messages = body.path("messages");
        require(role(messages.path(0)).equals("user"), "messages: the first message must use the user role");
        var ids = new HashSet<String>();
        Set<String> open = Set.of();
        for (int i = 0; i < messages.size(); i++) {
            String at = "messages." + i;
            JsonNode message = messages.get(i);
            List<JsonNode> content = blocks(message.path("content"));
            require(message.size() == 2, at + ": a message has a role and content, and nothing else");
            require(!content.isEmpty(), at + ": all messages must have non-empty content");
            content.forEach(block -> checkText(block, at));
            if (role(message).equals("user")) {
                require(!role(messages.path(i - 1)).equals("user"), at + ": two user messages in a row");
                checkResults(content, open, at);
                open = Set.of();
            } else {
                require(role(message).equals("assistant"), at + ": unexpected role");
                requireAnswered(open, at);
                open = checkCalls(content, ids, at);
            }
        }
        requireAnswered(open, "messages." + messages.size());
        require(
                role(messages.get(messages.size() - 1)).equals("user") || paused.contains(replyPrefix(body)),
                "This model does not support assistant message prefill");
    }

    private static Set<String> checkCalls(List<JsonNode> content, Set<String> earlierIds, String at) {
        require(!isThinking(content.get(content.size() - 1)), at + ": the final block cannot be `thinking`");
        var calls = new HashSet<String>();
        for (JsonNode block : content) {
            require(!is(block, "tool_result"), at + ": `tool_result` blocks can only be in user messages");
            if (is(block, "tool_use")) {
                String id = block.path("id").asText();
                require(id.matches("[\\w-]+"), at + ": bad `tool_use` id '" + id + "'");
                require(earlierIds.add(id), at + ": `tool_use` ids must be unique: " + id);
                require(block.path("input").isObject(), at + ": tool_use.input should be a valid dictionary");
                calls.add(id);
            }
        }
        return calls;
    }

    private static void checkResults(List<JsonNode> content, Set<String> calls, String at) {
        var open = new HashSet<>(calls);
        for (JsonNode block : content) {
            if (!is(block, "tool_result")) {
                require(!is(block, "tool_use") && !isThinking(block), at + ": an assistant's block in a user message");
                requireAnswered(open, at);
                continue;
            }
            String id = block.path("tool_use_id").asText();
            require(open.remove(id), at + ": unexpected `tool_use_id` found in `tool_result` blocks: " + id);
            JsonNode output = block.path("content");
            List<JsonNode> parts = output.isTextual() && output.asText().isEmpty() ? List.of() : blocks(output);
            parts.forEach(part -> checkText(part, at));
            require(
                    !block.path("is_error").asBoolean()
                            || (!parts.isEmpty() && parts.stream().allMatch(part -> is(part, "text"))),
                    at + ": content must be text, and cannot be empty, if `is_error` is true");
        }
        requireAnswered(open, at);
    }

    private static void requireAnswered(Set<String> open, String at) {
        require(open.isEmpty(), at + ": `tool_use` ids were found without `tool_result` blocks just after: " + open);
    }

    private static void checkText(JsonNode block, String at) {
        require(block.path("type").isTextual(), at + ": a block needs a type");
        require(
                !is(block, "text") || !block.path("text").asText("").isBlank(),
                at + ": text content blocks must contain non-whitespace text");
    }

    private static void checkCitations(JsonNode body) {
        List<Boolean> documents = body.path("messages").findParents("source").stream()
                .filter(block -> is(block, "document"))
                .map(block -> block.at("/citations/enabled").asBoolean())
                .toList();
        require(
                !body.path("output_config").has("format") || !documents.contains(true),
                "Citations cannot be enabled when output format is set.");
    }

    private static void checkSignatures(JsonNode body) {
        if (body.at("/thinking/block_binding/prefix_mismatch_behavior").asText().equals("drop_block")) {
            return;
        }
        List<String> prefixes = prefixes(body);
        for (int i = 0; i < body.path("messages").size(); i++) {
            for (JsonNode block : blocks(body.path("messages").get(i).path("content"))) {
                require(
                        !is(block, "thinking")
                                || digest(prefixes.get(i)
                                                + block.path("thinking").asText())
                                        .equals(block.path("signature").asText()),
                        "messages." + i + ": the `thinking` block is bound to a different conversation");
            }
        }
    }

    private static String replyPrefix(JsonNode body) {
        return prefixes(body).get(body.path("messages").size());
    }

    /**
     * For each message, and then for the reply, a digest of all up to the user's last message before it. Thinking is
     * left out, since it may be dropped, and so are cache marks and key order.
     */
    private static List<String> prefixes(JsonNode body) {
        String all = digest(canonical(blocks(body.path("system"))) + canonical(blocks(body.path("tools"))));
        var prefixes = new ArrayList<>(List.of(all));
        for (JsonNode message : body.path("messages")) {
            for (JsonNode block : blocks(message.path("content"))) {
                all = isThinking(block) ? all : digest(all + role(message) + canonical(block));
            }
            prefixes.add(role(message).equals("user") ? all : prefixes.get(prefixes.size() - 1));
        }
        return prefixes;
    }

    private static String canonical(List<JsonNode> values) {
        return values.stream().map(ApiRules::canonical).collect(Collectors.joining(",", "[", "]"));
    }

    private static String canonical(JsonNode value) {
        if (!value.isObject()) {
            return value.isArray() ? canonical(value.valueStream().toList()) : value.toString();
        }
        var sorted = new TreeMap<String, String>();
        value.properties().forEach(field -> sorted.put(field.getKey(), canonical(field.getValue())));
        sorted.remove("cache_control");
        return sorted.toString();
    }

    private static String digest(String text) {
        return UUID.nameUUIDFromBytes(text.getBytes(UTF_8)).toString();
    }

    private static long cacheMarks(JsonNode body) {
        return body.findValues("cache_control").stream()
                .filter(mark -> mark.path("type").asText().equals("ephemeral"))
                .count();
    }

    private static List<JsonNode> blocks(JsonNode content) {
        if (content.isTextual()) {
            ObjectNode text = FakeServer.JSON.createObjectNode().put("type", "text");
            return List.of(text.set("text", content));
        }
        return content.isArray() ? content.valueStream().toList() : List.of();
    }

    private static String role(JsonNode message) {
        return message.path("role").asText();
    }

    private static boolean is(JsonNode block, String type) {
        return block.path("type").asText().equals(type);
    }

    private static boolean isThinking(JsonNode block) {
        return is(block, "thinking") || is(block, "redacted_thinking");
    }

    static void require(boolean kept, String otherwise) {
        if (!kept) {
            throw new Broken(otherwise);
        }
    }

    static final class Broken extends RuntimeException {
        private static final long serialVersionUID = 1;

        Broken(String rule) {
            super(rule);
        }
    }
}
