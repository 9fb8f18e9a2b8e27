package dev.roundtrip.model;

import static dev.roundtrip.model.Clients.asking;
import static dev.roundtrip.model.Clients.failed;
import static dev.roundtrip.model.ModelOutcome.FailureKind.FATAL;
import static dev.roundtrip.model.ModelOutcome.FailureKind.REJECTED;
import static dev.roundtrip.model.ModelOutcome.FailureKind.TOO_LONG;
import static dev.roundtrip.model.ModelOutcome.FailureKind.TRANSIENT;
import static dev.roundtrip.testing.FakeReply.error;
import static dev.roundtrip.testing.FakeReply.http;
import static dev.roundtrip.testing.FakeReply.reply;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.roundtrip.conversation.Usage;
import dev.roundtrip.model.ModelOutcome.Failed;
import dev.roundtrip.model.ModelOutcome.FailureKind;
import dev.roundtrip.testing.FakeModel;
import dev.roundtrip.testing.FakeReply;
import java.time.Duration;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** What each way of failing means for the turn. */
class FailureTest {
    @AutoClose
    static final FakeModel MODEL = new FakeModel();

    @AutoClose
    static final Clients CLIENTS = new Clients();

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            400 | invalid_request_error | messages.0: bad image                           | REJECTED
            400 | invalid_request_error | prompt is too long: 9 tokens > 8 maximum        | TOO_LONG
            400 | invalid_request_error | You have reached your specified API usage limits | FATAL
            400 | invalid_request_error | Your credit balance is too low                  | FATAL
            401 | authentication_error  | invalid x-api-key                               | FATAL
            402 | billing_error         | Pay up                                          | FATAL
            403 | permission_error      | No                                              | FATAL
            404 | not_found_error       | model: nope                                     | FATAL
            408 | timeout_error         | Late                                            | TRANSIENT
            409 | conflict_error        | Again                                           | TRANSIENT
            413 | request_too_large     | Too large                                       | TOO_LONG
            429 | rate_limit_error      | This would exceed your rate limit               | TRANSIENT
            429 | rate_limit_error      | You have reached your monthly spend limit       | FATAL
            500 | api_error             | Oops                                            | TRANSIENT
            529 | overloaded_error      | Overloaded                                      | TRANSIENT
            """)
    void anErrorKeepsTheApisOwnWords(int status, String type, String message, FailureKind kind) {
        assertThat(outcomeOf(error(status, type, message)))
                .isEqualTo(new Failed(kind, type, message, FakeReply.REQUEST_ID, null, Usage.NONE, ErrorDetails.NONE));
    }

    @ParameterizedTest
    @CsvSource({
        "403, organization_media_urls_disabled, REJECTED",
        "400, organization_url_fetch_disabled, REJECTED",
        "404, file_expired, REJECTED",
        "500, media_processing_failed, REJECTED",
        "403, not_invented_yet, REJECTED",
        "400, request_json_values_limit_exceeded, TOO_LONG",
        "400, document_text_limit_exceeded, TOO_LONG",
        "400, request_body_timeout, TRANSIENT",
        "503, cmek_key_unreachable, TRANSIENT",
        "429, schema_compilation_rate_limit_exceeded, TRANSIENT",
        "400, organization_on_hold, FATAL",
        "403, organization_mcp_servers_disabled, FATAL",
        "409, skill_read_blocked_undecryptable, FATAL"
    })
    void anErrorsCodeCountsBeforeItsStatusAndItsWords(int status, String code, FailureKind kind) {
        String misleading = kind == FATAL || status == 400 ? "The image is over your usage limit." : "No.";

        Failed failed = outcomeOf(FakeReply.coded(status, code, misleading, "messages.0.content.1"));

        assertThat(failed.kind()).isEqualTo(kind);
        assertThat(failed.details()).isEqualTo(new ErrorDetails(code, List.of("messages.0.content.1")));
    }

    static Stream<Arguments> faults() {
        return Stream.of(
                arguments(
                        reply().text("{\"a\":").stop("schema_enforcement_failed"),
                        TRANSIENT,
                        "schema_enforcement_failed"),
                arguments(http(403, "text/html", "<h1>Blocked by a firewall rule</h1>"), REJECTED, "model_http_403"),
                arguments(http(422, "text/plain", "No"), REJECTED, "model_http_422"),
                arguments(error(403, "permission_error", "URL sources are off."), REJECTED, "permission_error"),
                arguments(error(500, "api_error", "x").header("x-should-retry", "false"), FATAL, "api_error"),
                arguments(error(400, "odd_error", "x").header("x-should-retry", "true"), TRANSIENT, "odd_error"),
                arguments(
                        coded("enforced_spend_limit_reached").header("retry-after", "900"), FATAL, "rate_limit_error"),
                arguments(coded("contract_spend_limit_reached"), FATAL, "rate_limit_error"),
                arguments(coded("ramp_limit_exceeded"), TRANSIENT, "rate_limit_error"),
                arguments(http(502, "text/html", "<h1>Bad\ngateway</h1>"), TRANSIENT, "model_http_502"),
                arguments(http(413, "text/html", "<h1>Too large</h1>"), TOO_LONG, "model_http_413"),
                arguments(http(429, "text/plain", ""), TRANSIENT, "rate_limit_error"),
                arguments(http(401, "text/plain", "N").cut(), FATAL, "model_http_401"),
                arguments(http(302, "text/plain", "").header("location", "/v1/messages"), FATAL, "model_http_302"),
                arguments(http(200, "text/html", "<h1>Sign in</h1>"), FATAL, "model_bad_response"),
                arguments(
                        http(200, "application/json", "{\"error\":{\"type\":\"api_error\"}}"), TRANSIENT, "api_error"),
                arguments(reply().errorEvent("invalid_request_error", "x"), REJECTED, "invalid_request_error"),
                arguments(reply().errorEvent("permission_error", "x"), FATAL, "permission_error"),
                arguments(reply().errorEvent("brand_new_error", "x"), TRANSIENT, "brand_new_error"),
                arguments(reply().text("Hel").endEarly(), TRANSIENT, "model_stream_cut"),
                arguments(reply().text("Hel").cut(), TRANSIENT, "model_stream_cut"),
                arguments(reply().raw("event: content_block_delta\ndata: {\n\n"), TRANSIENT, "model_bad_stream"));
    }

    @ParameterizedTest(name = "{index}: {1} {2}")
    @MethodSource("faults")
    void aFaultIsNamed(FakeReply fault, FailureKind kind, String code) {
        Failed failed = outcomeOf(fault);

        assertThat(failed.kind()).isEqualTo(kind);
        assertThat(failed.code()).isEqualTo(code);
        assertThat(failed.requestId()).isEqualTo(FakeReply.REQUEST_ID);
    }

    @Test
    void overloadInsideAStreamIsTransientAndItsTokensCount() {
        Failed failed = outcomeOf(reply().usage(40, 9).text("Hel").errorEvent("overloaded_error", "Overloaded"));

        assertThat(failed)
                .isEqualTo(new Failed(
                        TRANSIENT,
                        "overloaded_error",
                        "Overloaded",
                        FakeReply.REQUEST_ID,
                        null,
                        new Usage(40, 1, 0, 0),
                        ErrorDetails.NONE));
    }

    @ParameterizedTest
    @CsvSource({"250,7,PT0.25S", "0,7,PT7S", "soon,1.5,PT1.5S", "'',900,PT15M", "'',-1,", "'',NaN,", "'',1e99,"})
    void theWaitThatTheApiAsksForIsPassedOn(String millis, String seconds, Duration expected) {
        FakeReply limit = error(429, "rate_limit_error", "Slow down")
                .header("retry-after-ms", millis)
                .header("retry-after", seconds);

        assertThat(outcomeOf(limit).retryAfter()).isEqualTo(expected);
    }

    @Test
    void theWaitMayBeADate() {
        String date = DateTimeFormatter.RFC_1123_DATE_TIME.format(
                ZonedDateTime.now(ZoneOffset.UTC).plusMinutes(10));

        assertThat(outcomeOf(error(529, "overloaded_error", "x").header("retry-after", date))
                        .retryAfter())
                .isBetween(Duration.ofMinutes(9), Duration.ofMinutes(10));
    }

    @Test
    void theKeyNeverShowsInAnError() {
        assertThat(outcomeOf(error(401, "authentication_error", "Bad key " + Clients.KEY))
                        .detail())
                .isEqualTo("Bad key [key]");
    }

    @Test
    void anEndlessErrorBodyIsCutShort() {
        Failed failed = outcomeOf(http(503, "text/plain", "x".repeat(200_000)).stall());

        assertThat(failed.code()).isEqualTo("model_http_503");
        assertThat(failed.detail()).hasSize(2000);
    }

    @Test
    void aServerThatIsGoneIsTransient() {
        var gone = new FakeModel();
        gone.close();

        Failed failed = failed(CLIENTS.call(CLIENTS.to(gone.url()), asking("hello")));

        assertThat(failed.kind()).isEqualTo(TRANSIENT);
        assertThat(failed.code()).isEqualTo("model_unreachable");
    }

    private static FakeReply coded(String code) {
        return FakeReply.coded(429, code, "No");
    }

    private static Failed outcomeOf(FakeReply reply) {
        return failed(
                CLIENTS.call(CLIENTS.to(MODEL.url()), asking(MODEL.scene(reply).marker())));
    }
}
