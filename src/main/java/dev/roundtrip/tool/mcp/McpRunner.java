package dev.roundtrip.tool.mcp;

import com.fasterxml.jackson.databind.JsonNode;
import dev.roundtrip.agent.Endpoint;
import dev.roundtrip.json.Digest;
import dev.roundtrip.tool.CallFailure;
import dev.roundtrip.tool.Dispatch;
import dev.roundtrip.tool.Invocation;
import dev.roundtrip.tool.ResultBuilder;
import dev.roundtrip.tool.ToolResponse;
import dev.roundtrip.tool.ToolRunner;
import dev.roundtrip.tool.http.HttpCall;
import dev.roundtrip.tool.schema.ForeignSchema;
import io.smallrye.mutiny.Uni;
import java.util.List;
import java.util.Map;
import reactor.adapter.JdkFlowAdapter;
import reactor.core.publisher.Mono;

/** Runs one tool of an MCP server. */
public record McpRunner(McpLink link, Endpoint endpoint, JsonNode tool, ForeignSchema schema) implements ToolRunner {

    @Override
    public Uni<ToolResponse> prepare(Dispatch dispatch) {
        Invocation invocation = dispatch.invocation();
        JsonNode arguments = schema.restore(invocation.input());
        Map<String, String> headers = HttpCall.headers(endpoint, invocation);
        List<String> login =
                endpoint.headers().keySet().stream().map(headers::get).toList();
        var caller = new McpCaller(
                Digest.of(List.of(invocation.tenant(), invocation.session(), login)), headers, dispatch.sent()::set);
        return uni(Mono.defer(() -> {
                    dispatch.putIdentity(headers::putIfAbsent);
                    return link.call(tool, arguments, caller);
                })
                .map(result -> response(result, dispatch))
                .onErrorResume(ErrorAnswer.class, answer -> Mono.just(response(answer, dispatch)))
                .onErrorResume(
                        FailedAfterStart.class,
                        failure -> Mono.just(new ToolResponse.Thrown(described(failure.answer, dispatch)))));
    }

    public static <T> Uni<T> uni(Mono<T> mono) {
        return Uni.createFrom().publisher(JdkFlowAdapter.publisherToFlowPublisher(mono.single()));
    }

    private ToolResponse response(JsonNode result, Dispatch dispatch) {
        return result.path("isError").asBoolean()
                ? new ToolResponse.Refusal(new McpContent(errorOutput(dispatch)).of(result))
                : new ToolResponse.Success(new McpContent(dispatch.output(endpoint.secrets())).of(result));
    }

    private ToolResponse response(ErrorAnswer answer, Dispatch dispatch) {
        Integer code = answer.code;
        if (code != null) {
            return new ToolResponse.RpcError(code, answer.status, described(answer, dispatch));
        } else if (answer.status / 100 == 2) {
            throw new CallFailure(String.valueOf(answer.getMessage()));
        }
        return HttpCall.error(errorOutput(dispatch), answer.status, answer.text, false);
    }

    private ResultBuilder described(ErrorAnswer answer, Dispatch dispatch) {
        String status = answer.code != null && answer.status == 200 ? "" : "HTTP " + answer.status + ": ";
        return errorOutput(dispatch).text(status + (answer.code == null ? "" : "MCP error: ") + answer.text);
    }

    private ResultBuilder errorOutput(Dispatch dispatch) {
        return dispatch.output(
                HttpCall.withAddress(endpoint.secrets(), endpoint.url().constant()));
    }
}
