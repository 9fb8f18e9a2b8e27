package dev.roundtrip.loop;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import dev.roundtrip.agent.Agent;
import dev.roundtrip.conversation.Reply;
import dev.roundtrip.json.Json;
import dev.roundtrip.json.RawJson;
import dev.roundtrip.json.Schema;
import dev.roundtrip.log.TurnState;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A final answer, checked against the output schema. It has the parsed value if it fits, and feedback for the model if
 * it does not. Without a schema it has neither.
 */
public record StructuredOutput(
        @Nullable RawJson value, @Nullable String feedback) {
    public static @Nullable JsonNode schemaOf(TurnState turn, Agent agent) {
        JsonNode own = turn.accepted().outputSchema();
        return own != null || agent.outputSchema() == null
                ? own
                : agent.outputSchema().source();
    }

    static StructuredOutput of(Reply reply, TurnState turn, Agent agent) {
        JsonNode own = turn.accepted().outputSchema();
        Schema schema = own == null ? agent.outputSchema() : new Schema(own);
        if (schema == null) {
            return new StructuredOutput(null, null);
        }
        try {
            JsonNode value = Json.STRICT.readTree(reply.content().answer());
            List<String> violations = value.isMissingNode() ? List.of("it is empty") : schema.violations(value);
            return violations.isEmpty()
                    ? new StructuredOutput(RawJson.of(value), null)
                    : rejected(String.join("; ", violations));
        } catch (JsonProcessingException e) {
            return rejected("it is not JSON");
        }
    }

    private static StructuredOutput rejected(String cause) {
        return new StructuredOutput(
                null, "[Your answer does not fit the output schema: " + cause + ". Answer again, with only the JSON.]");
    }
}
