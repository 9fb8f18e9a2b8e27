package dev.roundtrip.tool.catalog;

import dev.roundtrip.agent.Agent;
import dev.roundtrip.agent.AgentFiles;
import dev.roundtrip.agent.Environment;
import dev.roundtrip.agent.ToolSource;
import java.nio.file.Path;
import java.util.List;

/** Checks agent files with no service, network or secrets. */
public final class AgentCheck {
    private AgentCheck() {}

    /** One line for each agent. Throws {@link dev.roundtrip.json.InvalidFile}, with a line for each bad file. */
    public static List<String> run(Path path) {
        return new AgentFiles().add(path).read(Environment.CHECK, AgentCheck::summary);
    }

    private static String summary(Agent agent) {
        DeclaredTools declared = DeclaredTools.unbound(agent);
        int tools = declared.tools().size() + declared.serverTools().size();
        long remote = agent.tools().stream().filter(AgentCheck::needsNetwork).count();
        return agent.name() + ": ok, " + agent.model() + ", " + count(tools, "tool")
                + (remote == 0 ? "" : ", " + count(remote, "remote source") + " not contacted");
    }

    private static boolean needsNetwork(ToolSource source) {
        return source instanceof ToolSource.Mcp || (source instanceof ToolSource.OpenApi api && api.spec() == null);
    }

    private static String count(long number, String noun) {
        return number + " " + noun + (number == 1 ? "" : "s");
    }
}
