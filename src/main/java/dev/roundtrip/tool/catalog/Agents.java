package dev.roundtrip.tool.catalog;

import dev.roundtrip.agent.Agent;
import dev.roundtrip.agent.AgentFiles;
import dev.roundtrip.agent.AgentSource;
import dev.roundtrip.agent.Environment;
import dev.roundtrip.runtime.EventLoop;
import dev.roundtrip.runtime.StartupFiles;
import dev.roundtrip.tool.JavaTool;
import dev.roundtrip.tool.bean.JavaRunner;
import io.quarkus.arc.All;
import io.quarkus.runtime.Startup;
import jakarta.annotation.PreDestroy;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import org.eclipse.microprofile.config.Config;
import org.jspecify.annotations.Nullable;

/** The agents of this service. They are read at start, and a bad file stops it. */
@Singleton
@Startup
public final class Agents {
    private final Map<String, Toolbox> byName = new TreeMap<>();
    private final Set<String> variables = new HashSet<>();
    private final ToolClients clients;

    @Inject
    public Agents(
            ToolsConfig settings,
            Config config,
            @All List<AgentSource> sources,
            @All List<JavaTool> beans,
            EventLoop loop) {
        this(
                StartupFiles.read(() -> files(settings, sources)),
                name -> config.getOptionalValue(name, String.class),
                beans,
                ToolClients.of(loop, settings.connectTimeout(), settings.maxConnections()));
    }

    public Agents(
            AgentFiles files, Function<String, Optional<String>> lookup, List<JavaTool> beans, ToolClients clients) {
        this.clients = clients;
        var noting = Environment.of(name -> {
            variables.add(name);
            return lookup.apply(name);
        });
        StartupFiles.read(() -> files.read(noting, agent -> toolbox(agent, beans)))
                .forEach(toolbox -> byName.put(toolbox.agent().name(), toolbox));
        // An MCP server that is down has been logged, and is asked again when its tools are needed.
        byName.values().forEach(toolbox -> toolbox.discovered().subscribe().with(prompt -> {}, failure -> {}));
    }

    public @Nullable Toolbox find(String name) {
        return byName.get(name);
    }

    /** All agents, in order of name. */
    public List<Toolbox> all() {
        return List.copyOf(byName.values());
    }

    /** The names that the agent files use as {@code ${NAME}}. */
    public Set<String> variables() {
        return Set.copyOf(variables);
    }

    @PreDestroy
    void close() throws IOException {
        clients.close();
    }

    private static AgentFiles files(ToolsConfig settings, List<AgentSource> sources) {
        var files = new AgentFiles();
        settings.agents().ifPresent(files::add);
        sources.forEach(files::add);
        return files;
    }

    private Toolbox toolbox(Agent agent, List<JavaTool> beans) {
        var declared = new DeclaredTools(agent, clients.http(), source -> JavaRunner.of(source, beans));
        return new Toolbox(agent, declared, clients);
    }
}
