package dev.roundtrip.tool;

import static dev.roundtrip.tool.Workbench.content;
import static dev.roundtrip.tool.Workbench.ok;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.roundtrip.conversation.CallOutcome;
import dev.roundtrip.tool.ToolOutcome.ToolResult;
import dev.roundtrip.tool.catalog.Toolbox;
import io.quarkus.test.junit.QuarkusTest;
import io.smallrye.mutiny.Uni;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServerResponse;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.stream.IntStream;
import java.util.zip.Deflater;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@QuarkusTest
class HttpToolTest extends RestClientBench {
    private static final String PLAIN = "- {name: t, http: {url: '${URL}/refunds'}}";
    private static final String TEMPLATED = """
            - name: t
              input_schema: {type: object, properties: {id: {}, q: {}, note: {}, tag: {}}}
              http:
                method: get
                url: "${URL}/customers/{vars.customer}/orders/{input.id}?q={input.q}"
                headers: {Authorization: "Bearer {credentials.orders}", X-Note: "{input.note}"}
            """;

    private ToolOutcome run(String tools) {
        return bench.run(bench.toolbox(tools), "t", "{}");
    }

    @Test
    void postsTheInputWithEveryDigitAndNamesTheCall() {
        assertThat(bench.run(bench.toolbox(PLAIN), "t", "{'amount': 49.990, 'id': 12345678901234567890123}"))
                .isEqualTo(ok("ok"));

        assertThat(bench.last().line()).isEqualTo("POST /refunds");
        assertThat(bench.last().body()).isEqualTo("{\"amount\":49.990,\"id\":12345678901234567890123}");
        assertThat(List.of(
                        "Content-Type",
                        "Idempotency-Key",
                        "Roundtrip-Tenant",
                        "Roundtrip-Session",
                        "Roundtrip-Turn",
                        "Roundtrip-Tool-Use-Id",
                        "traceparent"))
                .map(bench.last().headers()::get)
                .containsExactly("application/json", "key-1", "shop", "s1", "t1", "toolu_1", "00-ab-cd-01");
    }

    @Test
    void escapesEachValueForItsPlace() {
        bench.run(
                bench.toolbox(TEMPLATED),
                "t",
                "{'id': 'a/b?c#%2e {x}', 'q': 'x&admin=1+é', 'note': 'Zoë', 'tag': [1e2, 'b'], 'other': 1}");

        assertThat(bench.last().line())
                .isEqualTo(
                        "GET /customers/c%2F42/orders/a%2Fb%3Fc%23%252e%20%7Bx%7D?q=x%26admin%3D1%2B%C3%A9&tag=100&tag=b");
        assertThat(bench.last().headers().get("Authorization")).isEqualTo("Bearer " + Workbench.CREDENTIAL);
        assertThat(bench.last().headers().get("X-Note")).isEqualTo("Zo%C3%AB");
        assertThat(bench.last().body()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"'..'", "'.'", "''", "'../1'", "'a/../b'", "'..\\\\b'", "'..;'", "null", "[1]", "{}"})
    void aValueThatCouldChangeThePathIsInvalid(String id) {
        Toolbox toolbox = bench.toolbox(TEMPLATED);
        String input = "{'id': " + id + ", 'q': '', 'note': 'n'}";

        assertThat(bench.judge(toolbox, "t", input))
                .isInstanceOf(Verdict.Invalid.class)
                .asString()
                .contains("input.id");
        assertThat(content(bench.run(toolbox, "t", input)).asText()).contains("input.id");
        assertThat(bench.received).isEmpty();
    }

    @Test
    void aLineBreakInAHeaderOrAMissingCredentialIsInvalid() {
        Toolbox toolbox = bench.toolbox(TEMPLATED);
        assertThat(bench.judge(toolbox, "t", "{'id': 1, 'q': 1, 'note': 'a\\r\\nX: 1'}"))
                .asString()
                .contains("Invalid", "input.note");

        bench.credentials = Map.of();
        assertThat(bench.judge(toolbox, "t", "{'id': 1, 'q': 1, 'note': 1}"))
                .asString()
                .contains("Invalid", "credentials.orders");
    }

    @Test
    void theInputCannotRepeatAQueryParameterOfTheUrl() {
        Toolbox toolbox = bench.toolbox("""
                - name: t
                  input_schema: {type: object, properties: {customer: {}}}
                  http: {method: GET, url: "${URL}/orders?customer={vars.customer}"}
                """);
        assertThat(bench.judge(toolbox, "t", "{'customer': 'other'}")).isInstanceOf(Verdict.Invalid.class);
    }

    @Test
    void aRefusedConnectionMeansNotRunAndShowsNoAddress() {
        bench.variables.put("URL", Workbench.closedUrl());
        assertThat(run(PLAIN)).isEqualTo(ToolResult.notRun("The call was not made: its server could not be reached."));
    }

    @Test
    void aTimeoutAfterSendingIsUnknownAndFreesTheConnection() {
        Toolbox toolbox = bench.toolbox("- {name: t, timeout: 1s, http: {url: '${URL}'}}");
        bench.server = call -> call.request().response().setChunked(true).write("half");

        assertThat(bench.run(toolbox, "t", "{}")).isEqualTo(ToolResult.unknown("it timed out after 1s"));
        await().until(() -> bench.openConnections.get() == 0);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aBrokenConnectionIsUnknownAndIsNotRetried(boolean inTheBody) {
        bench.server = call -> {
            if (inTheBody) {
                call.request().response().setChunked(true).write("half");
            }
            call.request().connection().close();
        };
        assertThat(run(PLAIN)).isEqualTo(ToolResult.unknown("the connection broke"));
        assertThat(bench.received).hasSize(1);
    }

    @Test
    void aCallThatTimesOutWaitingForAConnectionIsNeverSent() {
        bench.maxConnections = 1;
        Toolbox toolbox = bench.toolbox(PLAIN + "\n- {name: late, timeout: 100ms, http: {url: '${URL}/late'}}");
        bench.server = call -> {};
        var first = Workbench.sending(toolbox, bench.call("t", "{}")).subscribeAsCompletionStage();
        await().until(() -> bench.received.size() == 1);

        assertThat(bench.run(toolbox, "late", "{}"))
                .isEqualTo(ToolResult.notRun("The call was not made: it timed out after 100ms."));

        bench.server = call -> call.answer(200, "ok");
        bench.last().answer(200, "first");
        assertThat(first.join()).isEqualTo(ok("first"));
        assertThat(bench.run(toolbox, "t", "{}")).isEqualTo(ok("ok"));
        assertThat(bench.received).map(Workbench.Received::line).containsExactly("POST /refunds", "POST /refunds");
    }

    @Test
    void cancellingClosesTheConnection() {
        bench.server = call -> {};
        var running = Workbench.sending(bench.toolbox(PLAIN), bench.call("t", "{}"))
                .subscribe()
                .with(outcome -> {});
        await().until(() -> bench.received.size() == 1);

        running.cancel();

        await().until(() -> bench.openConnections.get() == 0);
    }

    @Test
    void hundredsOfCallsAreInFlightAtOnce() {
        bench.server = call -> {
            if (bench.received.size() == 300) {
                bench.received.forEach(waiting -> waiting.answer(200, "ok"));
            }
        };
        var calls = Collections.nCopies(300, Workbench.sending(bench.toolbox(PLAIN), bench.call("t", "{}")));
        assertThat(Workbench.await(Uni.join().all(calls).andFailFast()))
                .hasSize(300)
                .containsOnly(ok("ok"));
    }

    @ParameterizedTest
    @CsvSource({
        "200, OK, OK", "301, ERROR, ERROR", "302, UNKNOWN, ERROR", "303, UNKNOWN, ERROR", "308, ERROR, ERROR",
        "400, ERROR, ERROR", "409, ERROR, ERROR", "429, ERROR, ERROR", "500, UNKNOWN, ERROR", "501, UNKNOWN, ERROR",
        "502, UNKNOWN, ERROR", "503, UNKNOWN, ERROR", "504, UNKNOWN, ERROR", "520, UNKNOWN, ERROR"
    })
    void aFailureIsCertainOnlyIfTheToolRefusedOrChangesNothing(int status, CallOutcome writing, CallOutcome reading) {
        bench.server = call -> call.answer(status, "");

        assertThat(List.of(
                        PLAIN,
                        "- {name: t, repeatable: true, http: {url: '${URL}'}}",
                        "- {name: t, repeatable: false, http: {method: GET, url: '${URL}'}}",
                        "- {name: t, http: {method: GET, url: '${URL}'}}"))
                .map(tool -> Workbench.outcome(run(tool)))
                .containsExactly(writing, writing, writing, reading);
    }

    @Test
    void anUnknownOutcomeQuotesTheStartOfTheErrorWithoutSecrets() {
        bench.server = call -> call.answer(504, Workbench.CREDENTIAL + "x".repeat(900));
        assertThat(run(PLAIN)).isEqualTo(ToolResult.unknown("it failed with HTTP 504: [redacted]" + "x".repeat(480)));
    }

    @ParameterizedTest
    @CsvSource({"GET, true", "HEAD, true", "POST, false", "PUT, false", "PATCH, false", "DELETE, false"})
    void onlyAToolThatReadsIsRepeatableByDefault(String method, boolean repeatable) {
        Toolbox toolbox = bench.toolbox("- {name: t, http: {method: " + method + ", url: '${URL}'}}");
        assertThat(toolbox.traits("t").repeatable()).isEqualTo(repeatable);
    }

    @ParameterizedTest
    @ValueSource(strings = {"gzip", "GZIP", "x-gzip", "deflate"})
    void aCompressedBodyIsInflatedAndThenCapped(String encoding) throws IOException {
        assertThat(compressed(encoding, 200, "{\"total\": 49.99}")).isEqualTo(ok("{\"total\": 49.99}"));
        assertThat(compressed(encoding, 404, "No such order")).isEqualTo(Workbench.error("HTTP 404: No such order"));
        assertThat(content(compressed(encoding, 200, "x".repeat(20_000_000))).asText())
                .hasSize(1000)
                .endsWith("x\n[cut: the result is longer than 1000 bytes]");
    }

    @Test
    void aDeflatedBodyMayLackItsZlibHeader() throws IOException {
        var bytes = new ByteArrayOutputStream();
        try (var out = new DeflaterOutputStream(bytes, new Deflater(Deflater.DEFAULT_COMPRESSION, true))) {
            out.write("Paid.".getBytes(UTF_8));
        }
        bench.server = call -> call.request()
                .response()
                .putHeader("Content-Encoding", "deflate")
                .end(Buffer.buffer(bytes.toByteArray()));

        assertThat(run(PLAIN)).isEqualTo(ok("Paid."));
    }

    @Test
    void aPolicyServiceMayCompressItsAnswer() throws IOException {
        var bytes = new ByteArrayOutputStream();
        try (var out = new GZIPOutputStream(bytes)) {
            out.write("{\"decision\": \"ask\", \"reason\": \"Sure?\"}".getBytes(UTF_8));
        }
        bench.server = call ->
                call.request().response().putHeader("Content-Encoding", "gzip").end(Buffer.buffer(bytes.toByteArray()));

        assertThat(bench.judge(
                        bench.toolbox("- {name: t, client: true, guards: [{http: {url: '${URL}'}}]}"), "t", "{}"))
                .isEqualTo(new Verdict.Ask("Sure?"));
    }

    @Test
    void aUrlWithAQueryAndNoPathAsksForTheRoot() {
        run("- {name: t, http: {url: '${URL}?a=1'}}");
        assertThat(bench.last().line()).isEqualTo("POST /?a=1");
    }

    @Test
    void aCompressedBodyThatIsCutShortIsNoResult() throws IOException {
        var bytes = new ByteArrayOutputStream();
        try (var out = new GZIPOutputStream(bytes)) {
            out.write(IntStream.range(0, 200).boxed().toList().toString().getBytes(UTF_8));
        }
        bench.server = call -> call.request()
                .response()
                .putHeader("Content-Encoding", "gzip")
                .end(Buffer.buffer(bytes.toByteArray()).slice(0, 200));

        assertThat(Workbench.outcome(run(PLAIN))).isEqualTo(CallOutcome.UNKNOWN);
    }

    private ToolOutcome compressed(String encoding, int status, String text) throws IOException {
        var bytes = new ByteArrayOutputStream();
        try (var out = encoding.equals("deflate") ? new DeflaterOutputStream(bytes) : new GZIPOutputStream(bytes)) {
            out.write(text.getBytes(UTF_8));
        }
        bench.server = call -> call.request()
                .response()
                .setStatusCode(status)
                .putHeader("Content-Encoding", encoding)
                .end(Buffer.buffer(bytes.toByteArray()));
        return run(PLAIN);
    }

    @Test
    void aFileOverTheCallsShareOfMediaIsLeftOut() {
        bench.maxMediaBytes = 4000;
        for (int size : new int[] {2000, 3000, 200_000}) {
            bench.server = call -> call.request()
                    .response()
                    .putHeader("Content-Type", "application/pdf")
                    .end("%PDF-1.7\n" + "x".repeat(size));
            assertThat(Workbench.content(run(PLAIN)).toString()).contains(size == 2000 ? "base64" : "left out");
        }
    }

    @Test
    void theHeadersOfTheFileReplaceThoseOfTheClient() {
        run(PLAIN);
        assertThat(List.of("User-Agent", "Accept-Encoding", "Accept"))
                .map(bench.last().headers()::get)
                .containsExactly("Roundtrip", "identity", null);

        run("- {name: t, http: {url: '${URL}', headers: {user-agent: shop, accept-encoding: gzip, Accept: text/csv}}}");
        assertThat(List.of("User-Agent", "Accept-Encoding", "Accept"))
                .flatMap(bench.last().headers()::getAll)
                .containsExactly("shop", "gzip", "text/csv");
    }

    @Test
    void theProxyPropertiesOfTheJvmDoNotApply() {
        var proxy = Map.of(
                "http.proxyHost",
                "127.0.0.1",
                "http.proxyPort",
                Workbench.closedUrl().replaceAll(".*:", ""),
                "http.nonProxyHosts",
                "");
        var before = (Properties) System.getProperties().clone();
        try {
            proxy.forEach(System::setProperty);
            assertThat(run(PLAIN)).isEqualTo(ok("ok"));
        } finally {
            System.setProperties(before);
        }
    }

    @Test
    void aRedirectIsNotFollowed() {
        bench.server = call -> call.request()
                .response()
                .setStatusCode(307)
                .putHeader("Location", "/elsewhere")
                .end("to /elsewhere");
        assertThat(run(PLAIN)).isEqualTo(Workbench.error("HTTP 307 (redirects are not followed)"));
        assertThat(bench.received).hasSize(1);
    }

    @Test
    void onlyAnAsyncToolMayAnswerLater() {
        bench.server = call -> call.answer(202, "queued");
        assertThat(run("- {name: t, async: true, http: {url: '${URL}'}}")).isEqualTo(new ToolOutcome.Accepted());
        assertThat(run(PLAIN)).isEqualTo(ok("queued"));
    }

    @Test
    void echoedSecretsAndAddressesAreHidden() {
        bench.variables.putAll(Map.of("KEY", "operator+secret", "SIG", "signature-1"));
        bench.server = call -> call.answer(
                401,
                String.join(
                        " ",
                        call.request().absoluteURI(),
                        call.request().path(),
                        call.headers().get("X-A"),
                        call.headers().get("X-Api-Key"),
                        "signature-1 user-token\\/42 user-token%2F42"));

        assertThat(
                        run(
                                "- {name: t, http: {url: '${URL}/of/{vars.customer}?s=${SIG}', headers: {X-A: 'Key ${KEY}', X-Api-Key: written-out}}}"))
                .isEqualTo(Workbench.error(
                        "HTTP 401: [redacted] [redacted] Key [redacted] [redacted] [redacted] [redacted] [redacted]"));
    }

    @ParameterizedTest
    @ValueSource(ints = {200, 400})
    void anEndlessBodyIsCutWhileItIsRead(int status) {
        bench.server =
                call -> pour(call.request().response().setStatusCode(status).setChunked(true));

        String text = content(run(PLAIN)).asText();

        assertThat(text).endsWith("😀\n[cut: the result is longer than 1000 bytes]");
        assertThat(text.getBytes(UTF_8).length).isBetween(996, 1000);
        await().until(() -> bench.openConnections.get() == 0);
    }

    private static void pour(HttpServerResponse response) {
        response.write("😀".repeat(1000))
                .onSuccess(written -> Vertx.currentContext().runOnContext(next -> pour(response)));
    }

    @Test
    void aBodyOfExactlyTheCapIsWhole() {
        bench.server = call -> call.answer(200, "x".repeat(1000));
        assertThat(run(PLAIN)).isEqualTo(ok("x".repeat(1000)));
    }

    @Test
    void aBlankBodyBecomesANote() {
        bench.server = call -> call.answer(200, " \n");
        assertThat(run(PLAIN)).isEqualTo(ok("(no content)"));
        bench.server = call -> call.answer(204, "");
        assertThat(run(PLAIN)).isEqualTo(ok("(no content)"));
    }

    @Test
    void textIsReadInTheCharsetThatItNames() {
        assertThat(answered("text/plain; charset=\"ISO-8859-1\"", "4°C".getBytes(ISO_8859_1)))
                .isEqualTo(ok("4°C"));
        assertThat(answered("nonsense; charset=?", "4°C".getBytes(UTF_8))).isEqualTo(ok("4°C"));
    }

    @Test
    void anImageBecomesABlockOfItsRealTypeAndABadOneANote() {
        assertThat(content(answered("image/jpeg", Pictures.png(10)))
                        .at("/0/source/media_type")
                        .asText())
                .isEqualTo("image/png");
        assertThat(content(answered("image/png", Pictures.png(9000))).asText()).contains("left out", "9000x1");
        assertThat(content(answered("application/zip", new byte[] {'P', 'K', 0, 0}))
                        .asText())
                .contains("left out");
    }

    private ToolOutcome answered(String type, byte[] body) {
        bench.server = call ->
                call.request().response().putHeader("Content-Type", type).end(Buffer.buffer(body));
        return run(PLAIN);
    }
}
