package dev.roundtrip.tool.catalog;

import static java.util.stream.Collectors.toMap;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.roundtrip.agent.Agent;
import dev.roundtrip.agent.Escape;
import dev.roundtrip.agent.ToolSource;
import dev.roundtrip.conversation.Prompt;
import dev.roundtrip.json.InvalidFile;
import dev.roundtrip.json.KeyCase;
import dev.roundtrip.json.RawJson;
import dev.roundtrip.json.Spelling;
import dev.roundtrip.problem.Problem;
import dev.roundtrip.tool.Dispatch;
import dev.roundtrip.tool.Invocation;
import dev.roundtrip.tool.Tool;
import dev.roundtrip.tool.ToolInfo;
import dev.roundtrip.tool.Traits;
import dev.roundtrip.tool.mcp.McpRunner;
import dev.roundtrip.tool.mcp.McpTools;
import dev.roundtrip.tool.schema.ForeignNames;
import io.smallrye.mutiny.Uni;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;

/** An agent and its tools. Calls to every kind of tool are prepared here, in the same way. */
public final class Toolbox {
    private static final Logger LOG = Logger.getLogger(Toolbox.class);

    private final Agent agent;
    private final DeclaredTools declared;
    private final ToolClients clients;
    private final List<McpTools> servers;
    private volatile Known known;

    /** The tools known so far. The prompt is null until every MCP server has listed its tools. */
    private record Known(Map<String, Tool> tools, @Nullable Prompt prompt) {}

    Toolbox(Agent agent, DeclaredTools declared, ToolClients clients) {
        this.agent = agent;
        this.declared = declared;
        this.clients = clients;
        servers = agent.tools().stream()
                .filter(ToolSource.Mcp.class::isInstance)
                .map(source -> new McpTools((ToolSource.Mcp) source, clients.connectTimeout()))
                .toList();
        known = new Known(byName(declared.tools()), servers.isEmpty() ? promptOf(declared.tools()) : null);
    }

    public Agent agent() {
        return agent;
    }

    /** The system prompt and tool definitions; null while the tools of an MCP server are not known. */
    public @Nullable Prompt prompt() {
        return known.prompt();
    }

    /** The prompt, after asking the MCP servers that have not yet answered. It may complete on any thread. */
    public Uni<Prompt> discovered() {
        Prompt prompt = prompt();
        return prompt != null
                ? Uni.createFrom().item(prompt)
                : McpRunner.uni(Flux.fromIterable(servers)
                        .flatMapSequential(McpTools::tools)
                        .collectList()
                        .map(this::learn));
    }

    public Traits traits(String name) {
        Tool tool = known.tools().get(name);
        return tool == null ? Traits.UNKNOWN : tool.traits();
    }

    /** Sends nothing, never fails, and completes at once unless an MCP server has to list its tools first. */
    public Uni<PreparedCall> prepare(Invocation invocation) {
        Known now = known;
        Tool tool = now.tools().get(invocation.call().name());
        if (tool == null && now.prompt() == null) {
            // A session from another replica can name an MCP tool that this one has not listed yet.
            return discovered()
                    .onItemOrFailure()
                    .transformToUni((prompt, failure) -> failure == null
                            ? prepare(invocation)
                            : Uni.createFrom()
                                    .item(new PreparedCall.Unsendable(
                                            "The call was not made. " + failure.getMessage())));
        }
        return Uni.createFrom()
                .item(tool == null ? new PreparedCall.Unsendable(noSuchTool(invocation)) : prepare(tool, invocation));
    }

    /** The tools that are known now. */
    public List<ToolInfo> describe() {
        return Stream.concat(
                        known.tools().values().stream().map(Tool::info),
                        declared.serverTools().stream().map(Toolbox::serverInfo))
                .toList();
    }

    private PreparedCall prepare(Tool tool, Invocation invocation) {
        try {
            List<String> violations = KeyCase.violations(invocation.input(), tool.schema());
            if (!violations.isEmpty()) {
                return new PreparedCall.Unsendable(
                        "The input does not fit the tool's schema: " + String.join("; ", violations));
            }
            var dispatch = new Dispatch(invocation, tool.traits(), clients.loop());
            return new PreparedCall.Sendable(tool, dispatch, tool.runner().prepare(dispatch), clients);
        } catch (IllegalArgumentException e) {
            return new PreparedCall.Unsendable("The call cannot be made: " + e.getMessage() + ".");
        }
    }

    /** Adds the MCP servers' tools. If two tools share a name, the file's own or else the earlier one keeps it. */
    private Prompt learn(List<List<Tool>> toolsByServer) {
        var tools = new ArrayList<>(declared.tools());
        var taken = new HashSet<>(declared.names());
        for (int server = 0; server < toolsByServer.size(); server++) {
            for (Tool tool : toolsByServer.get(server)) {
                String name = tool.name();
                while (!taken.add(name)) {
                    name = ForeignNames.uniqueTool(tool.name(), List.of(server, name));
                    LOG.warnf(
                            "Agent %s has two tools named %s, so the later one is called %s",
                            agent.name(), tool.name(), name);
                }
                tools.add(tool.named(name));
            }
        }
        requireFit(tools);
        Prompt prompt = promptOf(tools);
        known = new Known(byName(tools), prompt);
        return prompt;
    }

    /** Repeats the checks of the start with the MCP tools. If one fails, the agent opens no session and runs no tool. */
    private void requireFit(List<Tool> tools) {
        try {
            new ToolsCheck(agent, tools, List.of()).run();
        } catch (InvalidFile e) {
            known = new Known(Map.of(), null);
            String cause = Escape.printable(String.valueOf(e.getMessage()));
            LOG.errorf(
                    "Agent %s is unavailable until its file fits the tools of its MCP servers: %s",
                    agent.name(), cause);
            throw Problem.unavailable(
                    "tools_unavailable", "The file of this agent does not fit the tools of its MCP servers: " + cause);
        }
    }

    private static ToolInfo serverInfo(ObjectNode definition) {
        String name = definition.path("name").asText(definition.path("type").asText());
        return new ToolInfo(name, null, null, "server", false, false, false);
    }

    private Prompt promptOf(List<Tool> tools) {
        List<ObjectNode> definitions = Stream.concat(
                        tools.stream().map(Tool::definition), declared.serverTools().stream())
                .toList();
        return Prompt.of(
                agent.system() == null ? null : RawJson.of(agent.system()),
                definitions.isEmpty() ? null : RawJson.of(definitions));
    }

    private static Map<String, Tool> byName(List<Tool> tools) {
        return tools.stream().collect(toMap(Tool::name, tool -> tool, (first, last) -> last, LinkedHashMap::new));
    }

    private String noSuchTool(Invocation invocation) {
        return "There is no tool named " + invocation.call().name() + ". "
                + (known.tools().isEmpty()
                        ? "No tools are available."
                        : "The tools are: " + Spelling.listed(known.tools().keySet()) + ".");
    }
}
