package dev.roundtrip.json;

import com.fasterxml.jackson.databind.JsonNode;

/**
 * Adds up the strict tools and the output schema of one request. Each method throws {@link IllegalArgumentException}
 * once a limit of the Messages API is passed.
 */
public final class StrictLimits {
    private static final int MAX_TOOLS = 20;
    private static final int MAX_OPTIONAL = 24;
    private static final int MAX_UNIONS = 16;

    private int tools;
    private int optional;
    private int unions;

    public void addTool(JsonNode schema) {
        requireAtMost(MAX_TOOLS, ++tools, "strict tools");
        addSchema(schema);
    }

    public void addSchema(JsonNode schema) {
        count(schema);
        requireAtMost(MAX_OPTIONAL, optional, "optional fields in strict tools and output_schema together");
        requireAtMost(MAX_UNIONS, unions, "fields of several types in strict tools and output_schema together");
    }

    private void count(JsonNode schema) {
        schema.path("properties").forEachEntry((name, field) -> {
            if (schema.path("required").valueStream().map(JsonNode::asText).noneMatch(name::equals)) {
                optional++;
            }
            if (field.has("anyOf") || field.has("oneOf") || field.path("type").size() > 1) {
                unions++;
            }
        });
        AnswerSchema.OF_MANY.forEach(keyword -> schema.path(keyword).forEach(this::count));
        schema.optional("items").ifPresent(this::count);
    }

    private static void requireAtMost(int limit, int count, String what) {
        if (count > limit) {
            throw new IllegalArgumentException(
                    "the Messages API takes at most " + limit + " " + what + ", and this makes " + count);
        }
    }
}
