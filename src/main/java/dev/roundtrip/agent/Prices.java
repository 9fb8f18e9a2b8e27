package dev.roundtrip.agent;

import dev.roundtrip.conversation.Usage;
import java.math.BigDecimal;

/** What a million tokens of each kind cost. A cache write that lasts an hour costs twice {@code input}. */
public record Prices(BigDecimal input, BigDecimal output, BigDecimal cacheRead, BigDecimal cacheWrite) {
    public BigDecimal costOf(Usage usage) {
        long fiveMinuteWrites = usage.cacheCreationInputTokens() - usage.oneHourWrites();
        return input.multiply(BigDecimal.valueOf(usage.inputTokens() + 2 * usage.oneHourWrites()))
                .add(output.multiply(BigDecimal.valueOf(usage.outputTokens())))
                .add(cacheRead.multiply(BigDecimal.valueOf(usage.cacheReadInputTokens())))
                .add(cacheWrite.multiply(BigDecimal.valueOf(fiveMinuteWrites)))
                .movePointLeft(6);
    }
}
