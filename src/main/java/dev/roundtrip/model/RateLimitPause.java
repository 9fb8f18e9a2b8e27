package dev.roundtrip.model;

import dev.roundtrip.model.ModelOutcome.Failed;
import dev.roundtrip.model.ModelOutcome.FailureKind;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;

/** One call's 429 holds back the replica's other calls to that model, which would only meet the same limit. */
final class RateLimitPause {
    private static final Duration UNLESS_TOLD = Duration.ofMillis(500);

    private final Map<String, Long> endNanos = new HashMap<>();
    private final Duration longest;

    RateLimitPause(Duration longest) {
        this.longest = longest;
    }

    void observe(String model, ModelOutcome outcome) {
        if (outcome instanceof Failed failed
                && failed.kind() == FailureKind.TRANSIENT
                && failed.code().equals(ApiError.RATE_LIMIT)
                && !failed.details().code().equals(ErrorCodes.SCHEMA_RATE_LIMIT)) {
            Duration asked = Objects.requireNonNullElse(failed.retryAfter(), UNLESS_TOLD);
            long end = System.nanoTime() + (asked.compareTo(longest) < 0 ? asked : longest).toNanos();
            endNanos.merge(model, end, (a, b) -> a - b > 0 ? a : b);
        }
    }

    /** The rest of the pause, plus up to a quarter at random so that waiting calls do not all start at once. */
    long remainingMillis(String model) {
        Long end = endNanos.get(model);
        long millis = end == null ? 0 : TimeUnit.NANOSECONDS.toMillis(end - System.nanoTime());
        return millis <= 0 ? 0 : millis + ThreadLocalRandom.current().nextLong(millis / 4 + 1);
    }
}
