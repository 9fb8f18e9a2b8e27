package dev.roundtrip.tool.catalog;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.roundtrip.agent.Agent;
import dev.roundtrip.agent.Endpoint;
import dev.roundtrip.agent.ToolOptions;
import dev.roundtrip.agent.ToolSource;
import dev.roundtrip.tool.CallFailure;
import dev.roundtrip.tool.Tool;
import dev.roundtrip.tool.ToolKind;
import dev.roundtrip.tool.ToolRunner;
import dev.roundtrip.tool.http.HttpRunner;
import dev.roundtrip.tool.http.ToolClient;
import dev.roundtrip.tool.openapi.OpenApiTools;
import io.smallrye.mutiny.Uni;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** The tools of an agent that are known at start, which is all but those of MCP servers. */
final class DeclaredTools {
    private static final ToolRunner RUN_BY_CALLER =
            dispatch -> Uni.createFrom().failure(new CallFailure("this tool is run by the caller"));

    private final List<Tool> tools = new ArrayList<>();
    private final List<ObjectNode> serverTools = new ArrayList<>();
    private final Map<String, ToolSource> sourceByName = new HashMap<>();

    /** Throws {@link dev.roundtrip.json.InvalidFile} for a tool that cannot be made. */
    DeclaredTools(Agent agent, ToolClient httpClient, Function<ToolSource.Java, ToolRunner> javaRunner) {
        var unlisted = new ArrayList<ToolOptions>();
        for (ToolSource source : agent.tools()) {
            if (source instanceof ToolSource.Http http) {
                Endpoint endpoint = http.endpoint();
                var runner = new HttpRunner(httpClient, endpoint, http.tool().schema());
                add(source, ToolKind.HTTP, http.tool(), Tool.readsOnly(endpoint.method()), runner);
            } else if (source instanceof ToolSource.Java java) {
                add(source, ToolKind.JAVA, java.tool(), false, javaRunner.apply(java));
            } else if (source instanceof ToolSource.Client client) {
                add(source, ToolKind.CLIENT, client.tool(), false, RUN_BY_CALLER);
            } else if (source instanceof ToolSource.OpenApi api && api.spec() != null) {
                new OpenApiTools(api, httpClient).load(api.spec()).forEach(tool -> add(source, tool));
            } else if (source instanceof ToolSource.OpenApi api) {
                api.selection().options().forEach(unlisted::add);
            } else if (source instanceof ToolSource.Mcp mcp) {
                mcp.selection().options().forEach(unlisted::add);
            } else if (source instanceof ToolSource.Server server) {
                server.definition().optional("name").ifPresent(name -> claim(name.asText(), source));
                serverTools.add(server.definition());
            }
        }
        new ToolsCheck(agent, tools, unlisted).run();
    }

    /** For the {@code check} command, which has no beans or clients and runs no tool. */
    static DeclaredTools unbound(Agent agent) {
        return new DeclaredTools(agent, CompletableFuture::new, java -> RUN_BY_CALLER);
    }

    List<Tool> tools() {
        return tools;
    }

    List<ObjectNode> serverTools() {
        return serverTools;
    }

    Set<String> names() {
        return sourceByName.keySet();
    }

    private void add(ToolSource source, ToolKind kind, ToolSource.Declaration tool, boolean safe, ToolRunner runner) {
        add(source, new Tool(kind, tool.name(), null, tool.schema(), safe, tool.options(), runner));
    }

    private void add(ToolSource source, Tool tool) {
        claim(tool.name(), source);
        tools.add(tool);
    }

    private void claim(String name, ToolSource source) {
        ToolSource earlier = sourceByName.put(name, source);
        if (earlier != null) {
            throw source.at()
                    .error("the tool name " + name + " is already used on line "
                            + earlier.at().line());
        }
    }
}
