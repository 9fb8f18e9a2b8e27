package dev.roundtrip.tool.mcp;

import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.roundtrip.json.Json;
import io.modelcontextprotocol.modern.JsonRpc;
import io.modelcontextprotocol.modern.McpSchema;
import io.modelcontextprotocol.modern.ToolParamHeaderAnnotations;
import io.modelcontextprotocol.modern.ToolParamHeaderAnnotations.Annotation;
import io.modelcontextprotocol.modern.client.transport.McpHttpRequestHeaders;
import io.modelcontextprotocol.modern.client.transport.McpTransportRequest;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** What revision 2026-07-28 adds to every request, in place of a session. */
final class StatelessRevision {
    static final String NAME = "2026-07-28";

    private static final ObjectNode META = Json.object()
            .put("io.modelcontextprotocol/protocolVersion", NAME)
            .<ObjectNode>set("io.modelcontextprotocol/clientInfo", Handshake.clientInfo())
            .set("io.modelcontextprotocol/clientCapabilities", Json.object());

    private StatelessRevision() {}

    static ObjectNode withMeta(ObjectNode params) {
        return Json.object().<ObjectNode>setAll(params).set("_meta", META);
    }

    /** The headers that repeat parts of the body, so that a gateway can route without reading it. */
    static McpHttpRequestHeaders headers(String method, long id, JsonNode params, Map<String, String> mirrored) {
        return McpHttpRequestHeaders.forRequest(
                McpTransportRequest.builder(new JsonRpc.JSONRPCRequest(method, id, params), NAME)
                        .name(params.path("name").textValue())
                        .paramHeaders(mirrored)
                        .build());
    }

    /** The arguments that the tool wants repeated in headers, by the header's name. */
    static Map<String, String> mirrored(JsonNode tool, JsonNode arguments) {
        var values = new HashMap<String, String>();
        for (Annotation annotation : headerAnnotations(tool)) {
            JsonNode value = arguments;
            for (String key : annotation.path()) {
                value = value.path(key);
            }
            if (value.isNumber()) {
                values.put(
                        annotation.name(),
                        value.decimalValue().stripTrailingZeros().toPlainString());
            } else if (value.isTextual() || value.isBoolean()) {
                values.put(annotation.name(), value.asText());
            }
        }
        return values;
    }

    /** Throws {@link IllegalArgumentException} if the tool asks for a header that the protocol forbids. */
    static List<Annotation> headerAnnotations(JsonNode tool) {
        JsonNode schema = tool.path("inputSchema");
        if (schema.findValue(ToolParamHeaderAnnotations.KEYWORD) == null) {
            return List.of();
        }
        var annotations = ToolParamHeaderAnnotations.parse(McpSchema.Tool.builder(
                        tool.path("name").asText(), Json.MAPPER.convertValue(schema, new TypeReference<>() {}))
                .build());
        if (!annotations.isValid()) {
            throw new IllegalArgumentException(annotations.invalid().get(0).describe());
        }
        return annotations.valid();
    }
}
