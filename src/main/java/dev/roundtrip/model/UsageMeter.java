package dev.roundtrip.model;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.roundtrip.conversation.Usage;
import dev.roundtrip.json.Json;

/** The usage of one reply. The API's counts are cumulative, so a later one replaces an earlier one. */
final class UsageMeter {
    private final ObjectNode latest = Json.object();

    /** Gateways write 0 for a count that they do not repeat. */
    void update(JsonNode usage) {
        for (var field : usage.properties()) {
            JsonNode value = field.getValue();
            if (!value.isNull() && !(value.isNumber() && value.asDouble() == 0)) {
                latest.set(field.getKey(), value);
            }
        }
    }

    /** The top-level counts leave out compaction, advisors and the model before a fallback; the iterations do not. */
    Usage billed() {
        Usage top = counts(latest);
        JsonNode iterations = latest.path("iterations");
        if (iterations.isEmpty()) {
            return top;
        }
        Usage sum = iterations.valueStream().map(UsageMeter::counts).reduce(Usage.NONE, Usage::plus);
        // An iteration need not say how long its cache writes last.
        return sum.withOneHourWrites(Math.max(sum.oneHourWrites(), top.oneHourWrites()));
    }

    /** The top-level counts add up the rounds of a server tool, each of which read the whole context. */
    long contextTokens() {
        JsonNode last = latest;
        for (JsonNode iteration : latest.path("iterations")) {
            String type = iteration.path("type").asText();
            if (type.equals("message") || type.equals("fallback_message")) {
                last = iteration;
            }
        }
        return counts(last).total();
    }

    private static Usage counts(JsonNode usage) {
        long written = count(usage.path("cache_creation_input_tokens"));
        long forFiveMinutes = count(usage.path("cache_creation").path("ephemeral_5m_input_tokens"));
        long forAnHour = count(usage.path("cache_creation").path("ephemeral_1h_input_tokens"));
        return new Usage(
                        count(usage.path("input_tokens")),
                        count(usage.path("output_tokens")),
                        count(usage.path("cache_read_input_tokens")),
                        written > 0 ? written : forFiveMinutes + forAnHour)
                .withOneHourWrites(forAnHour);
    }

    /** Never negative, and never so large that a sum overflows, since either would lift a limit on spending. */
    private static int count(JsonNode tokens) {
        return Math.max(0, (int) tokens.asDouble());
    }
}
