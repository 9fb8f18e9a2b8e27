package dev.roundtrip.transcript.check;

import static dev.roundtrip.transcript.check.Findings.quote;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The rules for what surrounds the messages in a whole request. */
final class RequestRules {
    private static final int MAX_CACHE_MARKERS = 4;
    private static final Pattern TOOL_NAME = Pattern.compile("[a-zA-Z0-9_-]{1,128}");
    private static final Pattern PROPERTY = Pattern.compile("[a-zA-Z0-9_.-]{1,64}");
    private static final Pattern TAKES_PREFILL = Pattern.compile("claude-(3|[a-z]+-4(-[0-5]\\b|-\\d{8}|@|$))");

    private final JsonNode request;
    private final Findings findings;

    RequestRules(JsonNode request, Findings findings) {
        this.request = request;
        this.findings = findings;
    }

    void check(JsonNode messages, List<Label> labels) {
        system(request.path("system"));
        tools(request.path("tools"));
        long markers =
                markers(request) + markers(request.path("tools")) + markers(request.path("system")) + markers(messages);
        if (markers > MAX_CACHE_MARKERS) {
            findings.add(
                    "too_many_cache_markers",
                    "messages",
                    "There are " + markers + " cache_control markers. Keep " + MAX_CACHE_MARKERS + " at most.");
        }
        // A mere transcript may end in the final answer; something that is about to be sent may not.
        if (request.has("model") && request.has("max_tokens") && !labels.isEmpty()) {
            if (labels.get(labels.size() - 1).kind() == Label.MessageKind.FINAL_ANSWER) {
                prefill(Block.of(messages, messages.size() - 1), Block.messagePath(messages.size() - 1));
            }
        }
    }

    private void prefill(List<Block> blocks, String path) {
        String text = blocks.isEmpty() ? "" : blocks.get(blocks.size() - 1).text("text");
        if (!TAKES_PREFILL.matcher(request.path("model").asText()).find()) {
            findings.add("prefill", path, "End the request with a user message: models from 4.6 on refuse a prefill.");
        } else if (text.stripTrailing().length() < text.length()) {
            findings.add(
                    "trailing_whitespace", path, "Remove the white space at the end of the last assistant message.");
        }
    }

    private void system(JsonNode system) {
        if (!system.isMissingNode() && !system.isTextual() && !system.isArray()) {
            findings.add("invalid_system", "system", "Give a string or an array of text blocks, or leave system out.");
        }
        var rules = new BlockRules(new HashSet<>(), findings);
        for (int i = 0; system.isArray() && i < system.size(); i++) {
            rules.text(system.get(i), "system[" + i + "]", true);
        }
    }

    private void tools(JsonNode tools) {
        if (!tools.isMissingNode() && !tools.isArray()) {
            findings.add("invalid_tools", "tools", "Give an array, or leave tools out.");
        }
        var names = new HashSet<String>();
        for (int i = 0; tools.isArray() && i < tools.size(); i++) {
            tool(tools.get(i), "tools[" + i + "]", names);
        }
    }

    private void tool(JsonNode tool, String path, Set<String> names) {
        String type = tool.path("type").asText("custom");
        String name = tool.path("name").asText("");
        if (type.equals("function")) {
            findings.add("invalid_tools", path, "Write a tool as {name, description, input_schema}, with no type.");
            return;
        }
        if (!name.isEmpty() && !names.add(name)) {
            findings.add(
                    "duplicate_tool_name", path + ".name", "Rename or remove one of the tools " + quote(name) + ".");
        }
        if (type.equals("custom")) {
            if (!TOOL_NAME.matcher(name).matches()) {
                findings.add("invalid_tool_name", path + ".name", "Use 1 to 128 letters, digits, _ and -.");
            }
            schema(tool.path("input_schema"), path + ".input_schema");
        }
    }

    private void schema(JsonNode schema, String path) {
        if (!schema.path("type").asText().equals("object")
                || Stream.of("oneOf", "anyOf", "allOf").anyMatch(schema::has)) {
            findings.add("invalid_input_schema", path, "Give the root type \"object\", and no oneOf, anyOf or allOf.");
        }
        schema.path("properties").fieldNames().forEachRemaining(key -> {
            if (!PROPERTY.matcher(key).matches()) {
                findings.add(
                        "invalid_input_schema",
                        path + ".properties",
                        "Rename " + quote(key) + ": use 1 to 64 letters, digits, _, . and -.");
            }
        });
    }

    private static long markers(JsonNode value) {
        if (value.isObject()) {
            return (value.hasNonNull("cache_control") ? 1 : 0) + markers(value.path("content"));
        }
        long markers = 0;
        for (JsonNode element : value) {
            markers += element.isObject() ? markers(element) : 0;
        }
        return markers;
    }
}
