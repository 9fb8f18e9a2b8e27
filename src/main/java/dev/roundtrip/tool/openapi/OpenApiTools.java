package dev.roundtrip.tool.openapi;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.roundtrip.agent.Endpoint;
import dev.roundtrip.agent.Template;
import dev.roundtrip.agent.ToolOptions;
import dev.roundtrip.agent.ToolSource;
import dev.roundtrip.json.InvalidFile;
import dev.roundtrip.json.Yaml;
import dev.roundtrip.tool.Dispatch;
import dev.roundtrip.tool.Invocation;
import dev.roundtrip.tool.Tool;
import dev.roundtrip.tool.ToolKind;
import dev.roundtrip.tool.ToolResponse;
import dev.roundtrip.tool.ToolRunner;
import dev.roundtrip.tool.http.HttpCall;
import dev.roundtrip.tool.http.ToolClient;
import dev.roundtrip.tool.schema.ForeignNames;
import dev.roundtrip.tool.schema.ForeignSchema;
import io.smallrye.mutiny.Uni;
import jakarta.ws.rs.core.MediaType;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jboss.logging.Logger;

/** Makes tools of the chosen operations of an OpenAPI document. */
public record OpenApiTools(ToolSource.OpenApi source, ToolClient client) {
    private static final Logger LOG = Logger.getLogger(OpenApiTools.class);

    /** Throws one {@link InvalidFile} that names every operation that cannot be supported. */
    public List<Tool> load(String spec) {
        Yaml at = source.at().get("openapi");
        Document document = at.get("spec").checked(() -> new Document(spec));
        var tools = new ArrayList<Tool>();
        var errors = new ArrayList<String>();
        for (Yaml key : at.get("include").items()) {
            try {
                tools.add(tool(document, key));
            } catch (IllegalArgumentException e) {
                errors.add(key.error(key.text() + ": " + e.getMessage()).getMessage());
            }
        }
        if (!errors.isEmpty()) {
            throw new InvalidFile(String.join("\n", errors));
        }
        return tools;
    }

    private Tool tool(Document document, Yaml key) {
        ToolOptions options = source.selection().optionsOf(key.text());
        Operation operation = document.operation(key.text(), options.pinned().keySet(), source.endpoint());
        operation
                .omitted()
                .forEach(part -> LOG.warn(key.error(part + " is optional and not supported, so it is left out")
                        .getMessage()));
        var schema = new ForeignSchema(operation.inputSchema());
        return new Tool(
                ToolKind.OPENAPI,
                options.name() == null ? ForeignNames.ofOperation(operation.id()) : options.name(),
                operation.description(),
                schema.shown(),
                Tool.readsOnly(operation.method()),
                options,
                new OperationRunner(client, source.endpoint(), operation, schema, options.pinned()));
    }

    private record OperationRunner(
            ToolClient client,
            Endpoint endpoint,
            Operation operation,
            ForeignSchema schema,
            Map<String, Template> pinned)
            implements ToolRunner {
        private static final String IN_BODY = Operation.BODY + ".";

        @Override
        public Uni<ToolResponse> prepare(Dispatch dispatch) {
            JsonNode input = withPinned(dispatch.invocation());
            var call = new HttpCall(endpoint, dispatch)
                    .method(operation.method())
                    .path(operation.path(input))
                    .query(operation.query(input))
                    .headersUnlessSet(operation.headers(input));
            operation.body(input).ifPresent(body -> call.body(MediaType.valueOf(body.type()), body.bytes()));
            return call.response(client);
        }

        private JsonNode withPinned(Invocation invocation) {
            ObjectNode input = schema.restore(invocation.input()).deepCopy();
            pinned.forEach((name, value) -> {
                boolean inBody = name.startsWith(IN_BODY);
                if (inBody
                        && input.has(Operation.BODY)
                        && !input.get(Operation.BODY).isObject()) {
                    throw new IllegalArgumentException("body must be an object");
                }
                ObjectNode holder = inBody ? input.withObjectProperty(Operation.BODY) : input;
                String key = inBody ? name.substring(IN_BODY.length()) : name;
                if (holder.propertyStream()
                        .anyMatch(field -> field.getKey().split("\\[", 2)[0].equalsIgnoreCase(key))) {
                    throw new IllegalArgumentException(name + " is set by the tool itself; leave it out");
                }
                holder.set(key, value.json(invocation));
            });
            return input;
        }
    }
}
