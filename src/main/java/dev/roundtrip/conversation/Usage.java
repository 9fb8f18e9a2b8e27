package dev.roundtrip.conversation;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;

/**
 * Tokens, as the Messages API counts them.
 *
 * @param oneHourWrites those of {@code cacheCreationInputTokens} that are cached for an hour, at a higher price
 */
public record Usage(
        long inputTokens,
        long outputTokens,
        long cacheReadInputTokens,
        long cacheCreationInputTokens,

        @JsonProperty("cache_creation_1h_input_tokens") @JsonInclude(JsonInclude.Include.NON_DEFAULT)
        long oneHourWrites) {
    public static final Usage NONE = new Usage(0, 0, 0, 0);

    public Usage(long inputTokens, long outputTokens, long cacheReadInputTokens, long cacheCreationInputTokens) {
        this(inputTokens, outputTokens, cacheReadInputTokens, cacheCreationInputTokens, 0);
    }

    public Usage withOneHourWrites(long tokens) {
        long part = Math.min(tokens, cacheCreationInputTokens);
        return new Usage(inputTokens, outputTokens, cacheReadInputTokens, cacheCreationInputTokens, part);
    }

    public Usage plus(Usage other) {
        return new Usage(
                inputTokens + other.inputTokens,
                outputTokens + other.outputTokens,
                cacheReadInputTokens + other.cacheReadInputTokens,
                cacheCreationInputTokens + other.cacheCreationInputTokens,
                oneHourWrites + other.oneHourWrites);
    }

    public long total() {
        return inputTokens + outputTokens + cacheReadInputTokens + cacheCreationInputTokens;
    }
}
