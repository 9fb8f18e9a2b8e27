package dev.roundtrip.agent;

import com.fasterxml.jackson.dataformat.yaml.YAMLFactory;
import dev.roundtrip.json.InvalidFile;
import dev.roundtrip.json.Yaml;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A set of agent files, read together so that one run reports a fault in each. */
public final class AgentFiles {
    private static final Pattern FILE_NAME = Pattern.compile("(?i)[^.].*\\.(ya?ml|json)");
    private static final List<String> OPENAPI_KEYS = List.of("openapi", "swagger", "info", "paths", "components");

    private final List<Supplier<Yaml>> files = new ArrayList<>();

    public AgentFiles add(AgentSource source) {
        files.add(() -> Yaml.parse(source.name(), source.yaml()));
        return this;
    }

    /** A file, or the files directly in a folder. Hidden ones, such as a ConfigMap's {@code ..data}, are left out. */
    public AgentFiles add(Path path) {
        List<Path> found = Files.isDirectory(path) ? filesIn(path) : List.of(path);
        if (found.isEmpty()) {
            throw new InvalidFile(path + ": this folder holds no agent file (.yaml, .yml or .json)");
        }
        found.forEach(file -> files.add(() -> Yaml.read(file)));
        return this;
    }

    /** Reads each agent and hands it to {@code prepare}. Throws one {@link InvalidFile} for all the bad files. */
    public <T> List<T> read(Environment environment, Function<Agent, T> prepare) {
        var reader = new AgentReader(environment);
        var fileByName = new HashMap<String, String>();
        var agents = new ArrayList<T>();
        var errors = new ArrayList<String>();
        for (Supplier<Yaml> file : files) {
            try {
                Yaml yaml = file.get();
                Agent agent = reader.read(yaml);
                String earlier = fileByName.putIfAbsent(agent.name(), yaml.file());
                if (earlier != null) {
                    throw yaml.get("name").error("the agent " + agent.name() + " is also defined in " + earlier);
                }
                agents.add(prepare.apply(agent));
            } catch (InvalidFile e) {
                errors.add(e.getMessage());
            }
        }
        if (!errors.isEmpty()) {
            throw new InvalidFile(String.join("\n", errors));
        }
        return agents;
    }

    private static List<Path> filesIn(Path folder) {
        try (Stream<Path> entries = Files.list(folder)) {
            return entries.filter(file ->
                            FILE_NAME.matcher(file.getFileName().toString()).matches())
                    .filter(file -> !Files.isDirectory(file) && !isOpenApiDocument(file))
                    .sorted()
                    .toList();
        } catch (IOException e) {
            throw new InvalidFile(folder + ": cannot be read (" + e + ")");
        }
    }

    /**
     * A ConfigMap has no subfolders, so the documents that agents refer to lie beside them. A file with a
     * {@code name} is an agent, whatever other keys it has.
     */
    private static boolean isOpenApiDocument(Path file) {
        var keys = new HashSet<String>();
        try (var parser = new YAMLFactory().createParser(file.toFile())) {
            parser.nextToken();
            for (String key = parser.nextFieldName(); key != null; key = parser.nextFieldName()) {
                keys.add(key);
                parser.nextToken();
                parser.skipChildren();
            }
        } catch (IOException e) {
            // The keys so far decide. Reading the file as what it then seems to be reports the fault.
        }
        return !keys.contains("name") && OPENAPI_KEYS.stream().anyMatch(keys::contains);
    }
}
