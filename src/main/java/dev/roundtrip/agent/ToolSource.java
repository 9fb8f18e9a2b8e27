package dev.roundtrip.agent;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.roundtrip.json.Schema;
import dev.roundtrip.json.Yaml;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One item of an agent's {@code tools}. */
public sealed interface ToolSource {
    /** Its place in the file, for errors that are found later. */
    Yaml at();

    /** A tool that the file spells out. */
    record Declaration(String name, Schema schema, ToolOptions options) {}

    record Http(Yaml at, Declaration tool, Endpoint endpoint) implements ToolSource {}

    record Java(Yaml at, Declaration tool, String bean) implements ToolSource {}

    /** The caller runs it. */
    record Client(Yaml at, Declaration tool) implements ToolSource {}

    /** Anthropic runs it. */
    record Server(Yaml at, ObjectNode definition) implements ToolSource {}

    /**
     * Operations of an OpenAPI document.
     *
     * @param spec a URL or a path; null if it hangs on a variable that is not set in this check
     */
    record OpenApi(Yaml at, @Nullable String spec, Endpoint endpoint, Selection selection) implements ToolSource {}

    /**
     * Tools of an MCP server.
     *
     * @param discovery the same server, as it is asked for its tools on nobody's behalf
     */
    record Mcp(Yaml at, Endpoint endpoint, Endpoint discovery, Selection selection) implements ToolSource {}

    /**
     * Which tools of a source are taken, and how they are treated. Names are the source's own.
     *
     * @param include empty for all
     */
    record Selection(List<String> include, ToolOptions shared, Map<String, ToolOptions> overrides) {
        public ToolOptions optionsOf(String name) {
            return overrides.getOrDefault(name, shared);
        }

        /** The options that its tools will have, as far as the file tells. */
        public Stream<ToolOptions> options() {
            return include.isEmpty()
                    ? Stream.concat(Stream.of(shared), overrides.values().stream())
                    : include.stream().map(this::optionsOf);
        }
    }
}
