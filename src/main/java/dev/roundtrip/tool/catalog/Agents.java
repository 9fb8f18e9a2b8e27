package dev.roundtrip.tool.catalog;

import dev.roundtrip.agent.Agent;
import dev.roundtrip.agent.AgentFiles;
import dev.roundtrip.agent.AgentSource;
import dev.roundtrip.agent.Environment;
import dev.roundtrip.agent.ToolSource;
import dev.roundtrip.json.Spelling;
import dev.roundtrip.runtime.EventLoop;
import dev.roundtrip.runtime.StartupFiles;
import dev.roundtrip.tool.JavaTool;
import dev.roundtrip.tool.bean.JavaRunner;
import dev.roundtrip.tool.http.ToolClient;
import io.quarkus.arc.All;
import io.quarkus.runtime.Startup;
import io.vertx.core.Vertx;
import jakarta.annotation.PreDestroy;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.eclipse.microprofile.config.Config;
import org.jspecify.annotations.Nullable;

/** The agents of this service. They are read at start, and a bad file stops it. */
@Singleton
@Startup
public final class Agents {
    private final Map<String, Toolbox> byName = new TreeMap<>();
    private final Set<String> variables = new HashSet<>();
    private final ToolClient client;

    @Inject
    public Agents(
            ToolsConfig settings,
            Config config,
            @All List<AgentSource> sources,
            @All List<JavaTool> beans,
            Vertx vertx,
            EventLoop loop) {
        this(
                StartupFiles.read(() -> files(settings, sources)),
                Environment.of(name -> config.getOptionalValue(name, String.class)),
                beans,
                new ToolClient(vertx, loop, settings.maxConnections(), settings.connectTimeout()));
    }

    public Agents(AgentFiles files, Environment environment, List<JavaTool> beans, ToolClient client) {
        this.client = client;
        var noting = new Environment(
                name -> {
                    variables.add(name);
                    return environment.variables().apply(name);
                },
                environment.checking());
        StartupFiles.read(() -> files.read(noting, agent -> toolbox(agent, beans)))
                .forEach(toolbox -> byName.put(toolbox.agent().name(), toolbox));
        // An MCP server that is down has been logged, and is asked again when its tools are needed.
        byName.values().forEach(toolbox -> toolbox.discovered().subscribe().with(prompt -> {}, failure -> {}));
    }

    public @Nullable Toolbox find(String name) {
        return byName.get(name);
    }

    /** In order of name. */
    public List<Toolbox> all() {
        return List.copyOf(byName.values());
    }

    /** The names that the agent files use as {@code ${NAME}}. */
    public Set<String> variables() {
        return Set.copyOf(variables);
    }

    @PreDestroy
    void close() {
        client.close();
    }

    private static AgentFiles files(ToolsConfig settings, List<AgentSource> sources) {
        var files = new AgentFiles();
        settings.agents().ifPresent(files::add);
        sources.forEach(files::add);
        return files;
    }

    private Toolbox toolbox(Agent agent, List<JavaTool> beans) {
        return new Toolbox(agent, new DeclaredTools(agent, source -> new JavaRunner(bean(source, beans))), client);
    }

    private static JavaTool bean(ToolSource.Java source, List<JavaTool> beans) {
        List<JavaTool> named =
                beans.stream().filter(bean -> bean.name().equals(source.bean())).toList();
        if (named.size() == 1) {
            return named.get(0);
        }
        String hint =
                Spelling.hint(source.bean(), beans.stream().map(JavaTool::name).toList());
        throw source.at()
                .get("java")
                .error(
                        named.isEmpty()
                                ? "no JavaTool bean has this name; " + hint
                                : "several JavaTool beans have this name");
    }
}
