package dev.roundtrip.tool.http;

import com.fasterxml.jackson.databind.JsonNode;
import dev.roundtrip.agent.Endpoint;
import dev.roundtrip.json.Schema;
import dev.roundtrip.tool.Dispatch;
import dev.roundtrip.tool.Tool;
import dev.roundtrip.tool.ToolResponse;
import io.smallrye.mutiny.Uni;
import java.util.List;
import java.util.Map;

/** Runs an {@code http} tool. The input is the JSON body, or else the part of the query that no template carries. */
public final class HttpRunner implements Tool.ToolRunner {
    private final Endpoint endpoint;
    private final boolean hasBody;
    private final List<String> queryFields;

    public HttpRunner(Endpoint endpoint, Schema schema) {
        this.endpoint = endpoint;
        hasBody = List.of("POST", "PUT", "PATCH").contains(endpoint.method());
        queryFields = schema.source()
                .path("properties")
                .propertyStream()
                .map(Map.Entry::getKey)
                .filter(field -> !endpoint.carries(field))
                .toList();
    }

    @Override
    public Uni<ToolResponse> prepare(Dispatch dispatch) {
        JsonNode input = dispatch.invocation().input();
        var call = new HttpCall(endpoint, dispatch);
        if (hasBody) {
            return call.json(input).response();
        }
        return call.query(queryFields.stream()
                        .flatMap(field ->
                                ParameterStyle.FORM
                                        .pairs(
                                                field,
                                                input.path(field),
                                                input.path(field).isArray())
                                        .stream())
                        .toList())
                .response();
    }
}
