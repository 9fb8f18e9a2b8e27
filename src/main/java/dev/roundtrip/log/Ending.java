package dev.roundtrip.log;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.roundtrip.json.RawJson;
import dev.roundtrip.log.Turn.Status;
import org.jspecify.annotations.Nullable;

/**
 * How a turn ended.
 *
 * @param rejected the API refused the turn's own message, which therefore leaves the context
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record Ending(
        Status status,
        @Nullable String stopReason,
        @Nullable RawJson stopDetails,
        @Nullable RawJson output,
        Turn.@Nullable Failure error,
        boolean rejected) {

    public static final String REFUSAL = "refusal";
    public static final Ending CANCELLED = new Ending(Status.CANCELLED, null, null, null, null, false);

    public static Ending completed(String stopReason, @Nullable RawJson output) {
        return new Ending(Status.COMPLETED, stopReason, null, output, null, false);
    }

    public static Ending incomplete(String stopReason) {
        return new Ending(Status.INCOMPLETE, stopReason, null, null, null, false);
    }

    public static Ending refused(@Nullable RawJson details) {
        return new Ending(Status.INCOMPLETE, REFUSAL, details, null, null, false);
    }

    public static Ending failed(Turn.Failure error, boolean rejected) {
        return new Ending(Status.FAILED, null, null, null, error, rejected);
    }

    /** A failure inside Roundtrip. It counts as retryable, since a new turn may well succeed. */
    public static Ending failed(String code, String detail) {
        return failed(new Turn.Failure(code, detail, true, null), false);
    }
}
