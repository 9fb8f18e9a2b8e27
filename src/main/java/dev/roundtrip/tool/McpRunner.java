package dev.roundtrip.tool;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.roundtrip.agent.Endpoint;
import dev.roundtrip.json.Digest;
import dev.roundtrip.tool.mcp.McpCaller;
import dev.roundtrip.tool.mcp.McpLink;
import io.modelcontextprotocol.modern.McpException;
import io.modelcontextprotocol.modern.client.transport.McpHttpStatusException;
import io.modelcontextprotocol.spec.McpError;
import io.smallrye.mutiny.Uni;
import java.net.ConnectException;
import java.net.http.HttpConnectTimeoutException;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import javax.net.ssl.SSLHandshakeException;
import reactor.adapter.JdkFlowAdapter;
import reactor.core.publisher.Mono;

/** Runs one tool of an MCP server. */
record McpRunner(McpLink link, Endpoint endpoint, JsonNode tool, ForeignSchema schema) implements Tool.Runner {

    @Override
    public Uni<ToolResponse> prepare(Dispatch dispatch) {
        Invocation invocation = dispatch.invocation();
        JsonNode arguments = schema.restore(invocation.input());
        Map<String, String> headers = HttpCall.headers(endpoint, invocation);
        List<String> login =
                endpoint.headers().keySet().stream().map(headers::get).toList();
        var caller = new McpCaller(
                Digest.of(List.of(invocation.tenant(), invocation.session(), login)), headers, dispatch::sent);
        return uni(Mono.defer(() -> link.call(tool, arguments, caller))
                .map(result -> response(result, dispatch))
                .onErrorResume(failure -> refusal(failure, dispatch)));
    }

    static <T> Uni<T> uni(Mono<T> mono) {
        return Uni.createFrom().publisher(JdkFlowAdapter.publisherToFlowPublisher(mono.single()));
    }

    private ToolResponse response(JsonNode result, Dispatch dispatch) {
        boolean isError = result.path("isError").asBoolean();
        ResultBuilder output = dispatch.output(isError ? secretsAndAddress() : endpoint.secrets());
        result.path("content").forEach(block -> add(block, output));
        // Servers are asked to repeat a structured result as text, and most do.
        JsonNode structured = result.path("structuredContent");
        if (!structured.isMissingNode() && !structured.isNull() && !repeats(result, structured)) {
            output.text(structured.toString());
        }
        return isError ? new ToolResponse.Refusal(output) : new ToolResponse.Success(output);
    }

    private static boolean repeats(JsonNode result, JsonNode structured) {
        String compact = structured.toString().replaceAll("\\s", "");
        return result.path("content")
                .valueStream()
                .map(block -> block.path("text").asText())
                .anyMatch(text -> text.replaceAll("\\s", "").equals(compact)
                        || (structured.size() == 1
                                && structured.valueStream().anyMatch(value -> text.equals(value.textValue()))));
    }

    private static void add(JsonNode block, ResultBuilder output) {
        JsonNode resource = block.path("resource");
        if (block.has("text") || resource.has("text")) {
            output.text(block.path("text").asText(resource.path("text").asText()));
        } else if (block.has("uri")) {
            output.text(("Resource " + block.path("name").asText() + " at "
                            + block.get("uri").asText() + " "
                            + block.path("description").asText())
                    .strip());
        } else if (block.path("mimeType").asText().startsWith("audio/")) {
            output.leftOut("the model cannot take audio");
        } else {
            try {
                output.data(
                        Base64.getMimeDecoder()
                                .decode(block.path("data")
                                        .asText(resource.path("blob").asText())),
                        UTF_8,
                        false);
            } catch (IllegalArgumentException e) {
                output.leftOut("it is not valid base64");
            }
        }
    }

    /** Passes on the failures after which nothing is known. */
    private Mono<ToolResponse> refusal(Throwable failure, Dispatch dispatch) {
        ResultBuilder output = dispatch.output(secretsAndAddress());
        for (Throwable link = failure; link != null; link = link.getCause()) {
            if (link instanceof McpHttpStatusException status) {
                return Mono.just(HttpCall.error(output, status.statusCode(), status.body(), false));
            } else if (link instanceof McpException error) {
                return Mono.just(new ToolResponse.RpcError(
                        error.error().code(), 200, output.text("MCP error: " + link.getMessage())));
            } else if (link instanceof McpError error) {
                return Mono.just(new ToolResponse.RpcError(
                        error.getJsonRpcError().code(), 200, output.text("MCP error: " + link.getMessage())));
            } else if (link instanceof ConnectException
                    || link instanceof HttpConnectTimeoutException
                    || link instanceof SSLHandshakeException) {
                dispatch.sent(false);
            }
        }
        return Mono.error(failure);
    }

    private List<String> secretsAndAddress() {
        return HttpCall.withAddress(endpoint.secrets(), endpoint.url().constant());
    }
}
