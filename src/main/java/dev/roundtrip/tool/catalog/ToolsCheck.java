package dev.roundtrip.tool.catalog;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.roundtrip.agent.Agent;
import dev.roundtrip.agent.Guard;
import dev.roundtrip.agent.Read;
import dev.roundtrip.agent.ToolOptions;
import dev.roundtrip.json.Json;
import dev.roundtrip.json.Schema;
import dev.roundtrip.json.Shape;
import dev.roundtrip.json.StrictLimits;
import dev.roundtrip.json.Yaml;
import dev.roundtrip.tool.Tool;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.stream.Collectors;

/**
 * Checks what an agent file says about its tools against the tools themselves. A guard or option that is written once
 * for several tools need only have an effect on one of them.
 *
 * @param unlisted the options of tools that are not known yet, such as those of an MCP server at start
 */
record ToolsCheck(Agent agent, List<Tool> tools, List<ToolOptions> unlisted) {
    /** Tells places in the file apart. All the uses of a YAML anchor are the same place. */
    private record Written(int line, JsonNode value) {
        Written(Yaml at) {
            this(at.line(), at.json());
        }
    }

    private record Guarded(Guard guard, List<Tool> tools) {}

    /** Throws {@link dev.roundtrip.json.InvalidFile} for the first fault. */
    void run() {
        checkGuards();
        checkAfterUnknown();
        checkStrict();
        tools.forEach(ToolsCheck::checkExamples);
    }

    private void checkGuards() {
        var guarded = new LinkedHashMap<Written, Guarded>();
        for (Tool tool : tools) {
            for (Guard guard : tool.options().guards()) {
                guarded.computeIfAbsent(new Written(guard.at()), first -> new Guarded(guard, new ArrayList<>()))
                        .tools()
                        .add(tool);
            }
        }
        unlisted.forEach(options -> options.guards().forEach(guard -> guarded.remove(new Written(guard.at()))));
        guarded.values()
                .forEach(each -> each.guard()
                        .reads()
                        .forEach(read -> check(read, each.guard().at(), each.tools())));
    }

    private void check(Read read, Yaml at, List<Tool> guarded) {
        switch (read.variable()) {
            case "input" -> {
                refusePinned(read, at, guarded);
                read.check(
                        Shape.of(guarded.stream()
                                .map(tool -> tool.schema().source())
                                .toList()),
                        at);
            }
            case "tool" -> read.check(oneOf(guarded.stream().map(Tool::name).toList()), at);
            case "tenant" -> read.check(oneOf(agent.tenants()), at);
            default -> {}
        }
    }

    private static void refusePinned(Read read, Yaml at, List<Tool> guarded) {
        String path = read.fieldNames().collect(Collectors.joining("."));
        if (guarded.stream().allMatch(tool -> tool.options().pinned().containsKey(path))) {
            throw at.error("input." + path + " is pinned in parameters, so it is never in the input that a guard sees");
        }
    }

    /** With no names, any string. */
    private static Shape oneOf(List<String> names) {
        ObjectNode schema = Json.object().put("type", "string");
        names.forEach(name -> schema.withArrayProperty("enum").add(name));
        return Shape.of(List.of(schema));
    }

    private void checkAfterUnknown() {
        var written = new ArrayList<Yaml>();
        var effective = new HashSet<Written>();
        for (Tool tool : tools) {
            written.add(tool.options().afterUnknown());
            if (!tool.traits().repeatable()) {
                effective.add(new Written(tool.options().afterUnknown()));
            }
        }
        for (ToolOptions options : unlisted) {
            written.add(options.afterUnknown());
            if (!Boolean.TRUE.equals(options.repeatable())) {
                effective.add(new Written(options.afterUnknown()));
            }
        }
        for (Yaml at : written) {
            if (at.present() && !effective.contains(new Written(at))) {
                throw at.error("has no effect on a repeatable tool, whose calls are never held back;"
                        + " set repeatable: false, or leave this out");
            }
        }
    }

    private void checkStrict() {
        var limits = new StrictLimits();
        Schema output = agent.outputSchema();
        if (output != null) {
            limits.addSchema(output.source());
        }
        for (Tool tool : tools) {
            try {
                if (tool.options().strict()) {
                    limits.addTool(tool.offeredSchema());
                }
            } catch (IllegalArgumentException e) {
                throw tool.options().at().error(tool.name() + " cannot be strict: " + e.getMessage());
            }
        }
    }

    /** The API refuses every request while an example does not fit the schema that it is given. */
    private static void checkExamples(Tool tool) {
        for (JsonNode example : tool.options().fields().path("input_examples")) {
            var violations = new ArrayList<>(tool.schema().violations(example));
            if (violations.isEmpty() && tool.options().strict()) {
                violations.addAll(new Schema(tool.offeredSchema()).violations(example));
            }
            if (!violations.isEmpty()) {
                throw tool.options()
                        .at()
                        .get("input_examples")
                        .error(example + " does not fit the input schema of " + tool.name() + ": "
                                + String.join("; ", violations));
            }
        }
    }
}
