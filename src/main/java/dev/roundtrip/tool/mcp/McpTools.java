package dev.roundtrip.tool.mcp;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectWriter;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import dev.roundtrip.agent.Escape;
import dev.roundtrip.agent.ToolOptions;
import dev.roundtrip.agent.ToolSource;
import dev.roundtrip.json.Json;
import dev.roundtrip.json.Spelling;
import dev.roundtrip.problem.Problem;
import dev.roundtrip.tool.CallFailure;
import dev.roundtrip.tool.Dispatch;
import dev.roundtrip.tool.ResultBuilder;
import dev.roundtrip.tool.Tool;
import dev.roundtrip.tool.ToolKind;
import dev.roundtrip.tool.schema.ForeignNames;
import dev.roundtrip.tool.schema.ForeignSchema;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import org.jboss.logging.Logger;
import reactor.core.publisher.Mono;

/** The tools of one MCP server. The first list that it gives is kept; after a failure it is asked again. */
public final class McpTools {
    private static final Logger LOG = Logger.getLogger(McpTools.class);
    private static final ObjectWriter SORTED = Json.MAPPER.writer().with(JsonNodeFeature.WRITE_PROPERTIES_SORTED);
    private static final JsonNode ANY_OBJECT = Json.object().put("type", "object");
    private static final Duration FOREVER = Duration.ofMillis(Long.MAX_VALUE);

    private final ToolSource.Mcp source;
    private final Mono<List<Tool>> tools;

    public McpTools(ToolSource.Mcp source, Duration connectTimeout) {
        this.source = source;
        var headers = new HashMap<String, String>();
        source.discovery().headers().forEach((name, value) -> headers.put(name, value.constant()));
        var caller = new McpCaller("discovery", headers, sent -> {});
        Duration timeout = source.selection().shared().timeout();
        var link = new McpLink(URI.create(source.endpoint().url().constant()), connectTimeout, timeout);
        tools = link.tools(caller)
                .map(listed -> select(link, listed))
                .timeout(timeout)
                .onErrorMap(this::unavailable)
                .cache(found -> FOREVER, failure -> Duration.ZERO, () -> Duration.ZERO);
    }

    /** Callers that ask at the same time share one attempt. */
    public Mono<List<Tool>> tools() {
        return tools;
    }

    /** Sorts the tools by name and their schemas by key, so that every replica builds the same prompt. */
    private List<Tool> select(McpLink link, List<JsonNode> listed) {
        var byName = new TreeMap<String, JsonNode>();
        listed.forEach(tool -> byName.put(tool.path("name").asText(), tool));
        checkNames(byName.keySet());
        if (!source.selection().include().isEmpty()) {
            byName.keySet().retainAll(source.selection().include());
        }
        var tools = new ArrayList<Tool>();
        byName.forEach((name, tool) -> {
            try {
                link.requireCallable(tool);
                ToolOptions options = source.selection().optionsOf(name);
                var schema = new ForeignSchema(
                        sorted(tool.hasNonNull("inputSchema") ? tool.get("inputSchema") : ANY_OBJECT));
                var runner = new McpRunner(link, source.endpoint(), tool, schema);
                String exposed = options.name() == null ? ForeignNames.ofMcpTool(name) : options.name();
                tools.add(new Tool(
                        ToolKind.MCP,
                        exposed,
                        tool.path("description").textValue(),
                        schema.shown(),
                        false,
                        options,
                        runner));
            } catch (IllegalArgumentException e) {
                warn("the tool " + name + " is left out: " + e.getMessage());
            }
        });
        return tools;
    }

    /** Without {@code include}, a misspelt override would leave its tool in, unguarded. */
    private void checkNames(Set<String> listed) {
        for (String name : source.selection().include()) {
            if (!listed.contains(name)) {
                warn("the server has no tool " + name + "; " + Spelling.hint(name, listed));
            }
        }
        for (String name : source.selection().overrides().keySet()) {
            if (source.selection().include().isEmpty() && !listed.contains(name)) {
                throw new CallFailure(
                        "overrides names " + name + ", which the server does not have; " + Spelling.hint(name, listed));
            }
        }
    }

    /** Numbers are left as they are: their canonical form would show 100 to the model as 1E+2. */
    private static JsonNode sorted(JsonNode value) {
        try {
            return Json.read(SORTED.writeValueAsBytes(value), JsonNode.class);
        } catch (JsonProcessingException e) {
            throw new IllegalArgumentException(e.getMessage(), e);
        }
    }

    /** Callers of the API see the problem, so the server's own words and its hosts go only to the log. */
    private Problem unavailable(Throwable failure) {
        String cause = Dispatch.cause(failure);
        String detail = "";
        if (failure instanceof ErrorAnswer answer) {
            URI target = answer.location;
            cause = answer.getMessage() + (target == null ? "" : redirect(target));
            detail = excerpt(target == null ? answer.text : target.getScheme() + "://" + authority(target));
        }
        warn("the tools of this MCP server are not known yet: " + cause
                + (detail.isEmpty() ? "" : " (" + detail + ")"));
        LOG.debug("The MCP server failed", failure);
        return Problem.unavailable(
                "tools_unavailable", "An MCP server of this agent has not listed its tools: " + cause + ".");
    }

    private String redirect(URI target) {
        return ", a redirect to " + excerpt(Objects.requireNonNullElse(target.getRawPath(), "/"))
                + "; only a 307 or 308 to the same scheme, host and port is followed, so set url to the new address";
    }

    private static String authority(URI uri) {
        return uri.getHost() + (uri.getPort() < 0 ? "" : ":" + uri.getPort());
    }

    private String excerpt(String text) {
        return new ResultBuilder(source.discovery().secrets(), Map.of(), Integer.MAX_VALUE, 0)
                .text(text)
                .excerpt();
    }

    private void warn(String message) {
        LOG.warn(source.at().error(Escape.printable(message)).getMessage());
    }
}
