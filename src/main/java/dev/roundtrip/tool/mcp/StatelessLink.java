package dev.roundtrip.tool.mcp;

import com.fasterxml.jackson.databind.JsonNode;
import io.modelcontextprotocol.common.McpTransportContext;
import io.modelcontextprotocol.modern.McpSchema;
import io.modelcontextprotocol.modern.client.McpAsyncClient;
import io.modelcontextprotocol.modern.client.McpClient;
import io.modelcontextprotocol.modern.client.transport.HttpClientMcpTransport;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import reactor.core.publisher.Mono;

/** Revision 2026-07-28. It has no sessions, so one client serves every caller, with their headers on each request. */
final class StatelessLink implements McpLink {
    private static final String REVISION = "2026-07-28";
    private static final String CALLER = "caller";

    private final McpAsyncClient client;

    StatelessLink(URI uri, Duration connectTimeout) {
        var transport = HttpClientMcpTransport.builder(uri)
                .jsonMapper(Sdk.JSON)
                .connectTimeout(connectTimeout)
                .customizeClient(http -> http.executor(Sdk.oneThread()))
                .maxResponseSize(Sdk.MAX_RESPONSE_BYTES)
                .requestCustomizer((request, headers, context) -> Mono.fromRunnable(() -> {
                    var caller = (McpCaller) context.get(CALLER);
                    caller.headers().forEach(headers::set);
                    caller.onSent().accept(true);
                }))
                .build();
        client = McpClient.async(transport)
                .jsonMapper(Sdk.JSON)
                .clientInfo(McpSchema.Implementation.builder(Sdk.CLIENT_NAME, Sdk.CLIENT_VERSION)
                        .build())
                .roundTimeout(Sdk.NO_TIMEOUT)
                .maxListPages(Sdk.MAX_PAGES)
                .build();
    }

    /** Some older servers answer a request that they do not know with an empty result. */
    Mono<?> probe(McpCaller caller) {
        return as(caller, client.discover())
                .filter(server -> server.supportedVersions().contains(REVISION))
                .single();
    }

    @Override
    public Mono<List<JsonNode>> tools(McpCaller caller) {
        return as(caller, client.listTools().list())
                .map(list -> list.tools().stream().map(Sdk::tree).toList());
    }

    @Override
    public Mono<JsonNode> call(JsonNode tool, JsonNode arguments, McpCaller caller) {
        var definition = Sdk.JSON.convertValue(tool, McpSchema.Tool.class);
        return as(
                        caller,
                        client.tool(definition)
                                .arguments(Sdk.arguments(arguments))
                                .call())
                .map(Sdk::tree);
    }

    private static <T> Mono<T> as(McpCaller caller, Mono<T> request) {
        return request.contextWrite(
                context -> context.put(McpTransportContext.KEY, McpTransportContext.create(Map.of(CALLER, caller))));
    }
}
