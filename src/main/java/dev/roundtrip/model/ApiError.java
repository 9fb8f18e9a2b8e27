package dev.roundtrip.model;

import static dev.roundtrip.model.ModelOutcome.FailureKind.FATAL;
import static dev.roundtrip.model.ModelOutcome.FailureKind.REJECTED;
import static dev.roundtrip.model.ModelOutcome.FailureKind.TRANSIENT;
import static java.time.format.DateTimeFormatter.RFC_1123_DATE_TIME;

import dev.roundtrip.model.ModelOutcome.FailureKind;
import io.vertx.core.MultiMap;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** An error from the API or a gateway before it, and what it means for the turn. */
record ApiError(
        FailureKind kind,
        String code,
        String message,
        @Nullable String requestId,
        @Nullable Duration retryAfter,
        ErrorDetails details) {
    static final String RATE_LIMIT = "rate_limit_error";

    private static final String PERMISSION = "permission_error";
    private static final Map<String, Integer> STATUS_OF_TYPE = Map.ofEntries(
            Map.entry("invalid_request_error", 400),
            Map.entry("authentication_error", 401),
            Map.entry("billing_error", 402),
            Map.entry(PERMISSION, 403),
            Map.entry("not_found_error", 404),
            Map.entry("request_too_large", 413),
            Map.entry(RATE_LIMIT, 429));
    private static final Pattern NUMBER = Pattern.compile("\\d{1,12}(\\.\\d+)?");
    private static final Pattern SPEND_CAP =
            Pattern.compile("(?i)\\b(spend(ing)? (limit|cap)|usage limit|credit balance)");
    private static final Pattern TOO_LONG = Pattern.compile("(?i)(prompt|input|conversation) (is )?too (long|large)"
            + "|context[ _-]?(window|length|limit|size|overflow)|maximum (prompt|input|model) length"
            + "|(prompt|input) (token count|tokens|length).{0,40} exceed|exceeded model token limit"
            + "|too many (input tokens|tokens|total text bytes)|reduce the length of the messages");
    /** Some limits on the rate of tokens are worded like limits on their number. */
    private static final Pattern THROTTLED = Pattern.compile("(?i)rate.?limit|throttl|please wait|per (minute|day)");

    private static final Pattern MEDIA = Pattern.compile("(?i)\\b(image|document|url source)s?\\b");
    private static final Pattern FILE = Pattern.compile("(?i)^file");

    /** A failure that Roundtrip finds by itself. */
    static ApiError own(FailureKind kind, String code, String message) {
        return new ApiError(kind, code, message, null, null, ErrorDetails.NONE);
    }

    /** An error inside a 200 response. Its status comes from its body, and an unknown error counts as a server fault. */
    static ApiError ofEvent(String data) {
        ErrorBody body =
                ErrorBody.of(ErrorBody.parse(data)).orSaying("The model's stream reported an error. " + oneLine(data));
        int status = STATUS_OF_TYPE.getOrDefault(body.type(), body.status() == 0 ? 500 : body.status());
        return of(status, MultiMap.caseInsensitiveMultiMap(), body, "model_stream_error");
    }

    /** A response other than a 200. */
    static ApiError ofResponse(int status, MultiMap headers, String text) {
        ErrorBody body = ErrorBody.of(ErrorBody.parse(text))
                .orSaying("The model's endpoint answered " + status + ". " + oneLine(text));
        // A gateway may pass on any refusal of the API as a fault of its own.
        int meant = status >= 500 ? STATUS_OF_TYPE.getOrDefault(body.type(), status) : status;
        return of(meant, headers, body, "model_http_" + status);
    }

    private static ApiError of(int status, MultiMap headers, ErrorBody body, String codeIfUntyped) {
        String shouldRetry = headers.get("x-should-retry");
        FailureKind kind = kind(status, "true".equals(shouldRetry), body);
        return new ApiError(
                kind == TRANSIENT && "false".equals(shouldRetry) ? FATAL : kind,
                !body.type().isEmpty() ? body.type() : status == 429 ? RATE_LIMIT : codeIfUntyped,
                body.message(),
                body.requestId(),
                retryAfter(headers),
                body.details());
    }

    /** Classifies an error by its code, or else by its status and message. */
    private static FailureKind kind(int status, boolean shouldRetry, ErrorBody body) {
        FailureKind coded = ErrorCodes.kindOf(body.details().code());
        coded = coded == null ? ErrorCodes.kindOf(body.type()) : coded;
        if (coded != null) {
            return coded;
        }
        if ((status == 400 || status == 429) && says(body, SPEND_CAP)) {
            return FATAL;
        }
        if (shouldRetry || status == 408 || status == 409 || status == 429) {
            return TRANSIENT;
        }
        if (status == 413 || (says(body, TOO_LONG) && !says(body, THROTTLED))) {
            return FailureKind.TOO_LONG;
        }
        if (!body.details().paths().isEmpty() || mayBeContent(status, body)) {
            return REJECTED;
        }
        return status >= 500 ? TRANSIENT : FATAL;
    }

    /** When in doubt the content is blamed, since refused content left in the context would fail every later turn. */
    private static boolean mayBeContent(int status, ErrorBody body) {
        return switch (status) {
            case 401, 402, 405, 407 -> false;
            // The API's own bare 403 is about the key. Firewalls and moderation filters answer 403 to content.
            case 403 ->
                !body.type().equals(PERMISSION) || !body.details().code().isEmpty() || says(body, MEDIA);
            // A file that a message names may have been deleted.
            case 404 -> says(body, FILE);
            default -> status >= 400 && status < 500;
        };
    }

    private static boolean says(ErrorBody body, Pattern words) {
        return words.matcher(body.message()).find();
    }

    private static String oneLine(String text) {
        return text.strip().replaceAll("\\s+", " ");
    }

    private static @Nullable Duration retryAfter(MultiMap headers) {
        long millis = millis(headers.get("retry-after-ms"), 1);
        if (millis <= 0) {
            millis = millis(headers.get("retry-after"), 1000);
        }
        return millis > 0 ? Duration.ofMillis(millis) : null;
    }

    /** A number of units, or a date. */
    private static long millis(@Nullable String header, int unit) {
        if (header == null) {
            return 0;
        }
        if (NUMBER.matcher(header).matches()) {
            return (long) (Double.parseDouble(header) * unit);
        }
        try {
            return RFC_1123_DATE_TIME.parse(header, Instant::from).toEpochMilli() - System.currentTimeMillis();
        } catch (DateTimeParseException e) {
            return 0;
        }
    }
}
