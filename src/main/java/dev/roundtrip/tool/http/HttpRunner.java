package dev.roundtrip.tool.http;

import com.fasterxml.jackson.databind.JsonNode;
import dev.roundtrip.agent.Endpoint;
import dev.roundtrip.json.Schema;
import dev.roundtrip.tool.Dispatch;
import dev.roundtrip.tool.ToolResponse;
import dev.roundtrip.tool.ToolRunner;
import io.smallrye.mutiny.Uni;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * Runs an {@code http} tool. The input is sent as the JSON body or, if the method has none, in the query. Fields that a
 * template already uses are left out of the query.
 */
public record HttpRunner(ToolClient client, Endpoint endpoint, Schema schema) implements ToolRunner {
    private static final Set<String> WITH_BODY = Set.of("POST", "PUT", "PATCH");

    @Override
    public Uni<ToolResponse> prepare(Dispatch dispatch) {
        JsonNode input = dispatch.invocation().input();
        var call = new HttpCall(endpoint, dispatch);
        return (WITH_BODY.contains(endpoint.method()) ? call.json(input) : call.query(pairs(input))).response(client);
    }

    private List<String> pairs(JsonNode input) {
        var pairs = new ArrayList<String>();
        schema.source().path("properties").forEachEntry((field, fieldSchema) -> {
            JsonNode value = input.path(field);
            if (!endpoint.carries(field)) {
                pairs.addAll(ParameterStyle.FORM.pairs(field, value, value.isArray()));
            }
        });
        return pairs;
    }
}
