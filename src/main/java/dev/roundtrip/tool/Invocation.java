package dev.roundtrip.tool;

import com.fasterxml.jackson.databind.JsonNode;
import dev.roundtrip.agent.Template;
import dev.roundtrip.conversation.ToolCall;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A tool call, and on whose behalf it is made.
 *
 * @param input the call's input, parsed once: what the guards judge is what the tool gets
 * @param vars an object of strings, numbers and booleans that the caller vouched for
 * @param idempotencyKey the same each time this call is sent
 * @param maxBytes where the result's text is cut
 * @param maxMediaBytes the room for the result's images and documents, as they are sent in base64
 */
public record Invocation(
        ToolCall call,
        JsonNode input,
        String tenant,
        String session,
        String turn,
        JsonNode vars,
        Map<String, String> credentials,
        String idempotencyKey,
        int maxBytes,
        int maxMediaBytes,
        @Nullable String traceparent)
        implements Template.TemplateValues {

    Invocation with(String key, @Nullable String trace) {
        return new Invocation(
                call, input, tenant, session, turn, vars, credentials, key, maxBytes, maxMediaBytes, trace);
    }

    /** Leaves the credentials out. */
    @Override
    public String toString() {
        return call.name() + " " + call.id();
    }
}
