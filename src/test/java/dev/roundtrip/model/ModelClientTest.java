package dev.roundtrip.model;

import static dev.roundtrip.model.Clients.agent;
import static dev.roundtrip.model.Clients.asking;
import static dev.roundtrip.model.Clients.failed;
import static dev.roundtrip.model.Clients.replied;
import static dev.roundtrip.model.Clients.user;
import static dev.roundtrip.testing.FakeReply.error;
import static dev.roundtrip.testing.FakeReply.reply;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.roundtrip.conversation.Delta;
import dev.roundtrip.conversation.Message;
import dev.roundtrip.conversation.Prompt;
import dev.roundtrip.conversation.Reply;
import dev.roundtrip.conversation.Usage;
import dev.roundtrip.model.ModelOutcome.Failed;
import dev.roundtrip.model.ModelOutcome.FailureKind;
import dev.roundtrip.model.ModelOutcome.Replied;
import dev.roundtrip.testing.FakeModel;
import dev.roundtrip.testing.FakeReply;
import dev.roundtrip.testing.Gate;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.net.PfxOptions;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Connections, deadlines and cancelling, over real sockets. */
class ModelClientTest {
    @AutoClose
    static final FakeModel MODEL = new FakeModel();

    @AutoClose
    static final Clients CLIENTS = new Clients();

    @Test
    void streamsAReplyThatCanBeSentBack() {
        var scene =
                MODEL.scene(reply().thinking("Hm", ".").text("Hel", "lo").usage(7, 3, 100, 20), reply().text("Again"));
        var client = CLIENTS.to(MODEL.url());
        var heard = new Heard();

        Reply reply =
                replied(CLIENTS.start(client, asking(scene.marker()), heard).join());

        assertThat(heard.joined()).containsExactly(new Delta(true, "Hm."), new Delta(false, "Hello"));
        assertThat(reply.usage()).isEqualTo(new Usage(7, 3, 100, 20)).isEqualTo(heard.usage);
        assertThat(reply.contextTokens()).isEqualTo(130);
        assertThat(reply.model()).isEqualTo("m");
        var messages = List.of(
                user(scene.marker()),
                new Message(Message.Role.ASSISTANT, reply.content().json()),
                user("More"));
        replied(CLIENTS.call(
                client, new ModelRequest(agent("m", "{}"), Prompt.of(null, null), messages, null, null, false)));
    }

    @Test
    void reachesAGatewayByItsPathHeaderVersionAndBetas() {
        var scene = MODEL.scene(reply().text("ok"));
        var client = CLIENTS.to(
                MODEL.url() + "/team/anthropic/", "auth-header=Authorization", "api-version=2023-06-01", "betas=a,b");
        var request = new ModelRequest(
                agent("m", "{}", "b", "c"), Prompt.of(null, null), List.of(user(scene.marker())), null, null, false);

        replied(CLIENTS.call(client, request));

        var seen = scene.lastRequest();
        assertThat(seen.uri()).isEqualTo("/team/anthropic/v1/messages");
        assertThat(seen.headers().get("authorization")).isEqualTo("Bearer " + Clients.KEY);
        assertThat(seen.headers().get("x-api-key")).isNull();
        assertThat(seen.headers().get("anthropic-version")).isEqualTo("2023-06-01");
        assertThat(seen.headers().get("anthropic-beta")).isEqualTo("a,b,c");
    }

    @ParameterizedTest
    @ValueSource(strings = {"example.com", "ftp://example.com", "https://me:secret@example.com", "http://a b/secret"})
    void refusesABaseUrlWithoutShowingIt(String url) {
        assertThatThrownBy(() -> new ApiEndpoint(url, "key", false))
                .hasMessageContaining("ANTHROPIC_BASE_URL")
                .hasMessageNotContaining("secret");
    }

    @Test
    void takesAKeyAndUrlAsPeopleSaveThem() {
        var endpoint = new ApiEndpoint("HTTPS://example.com/v1/\n", "sk-1\r\n", false);

        assertThat(endpoint.credential("x-api-key")).isEqualTo("sk-1");
        assertThat(endpoint.post().getURI()).isEqualTo("/v1/messages");
        assertThat(endpoint.post().getPort()).isEqualTo(443);
        assertThat(endpoint.post().isSsl()).isTrue();
    }

    @Test
    void sendsNothingToAServerWhoseCertificateItDoesNotTrust(@TempDir Path folder) throws Exception {
        String store = folder.resolve("server.p12").toString();
        String keytool =
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString();
        new ProcessBuilder(
                        keytool,
                        "-genkeypair",
                        "-keyalg",
                        "EC",
                        "-dname",
                        "CN=127.0.0.1",
                        "-storepass",
                        "changeit",
                        "-keystore",
                        store)
                .start()
                .waitFor();
        var tls = new HttpServerOptions()
                .setSsl(true)
                .setKeyCertOptions(new PfxOptions().setPath(store).setPassword("changeit"));
        int port = CLIENTS.vertx
                .createHttpServer(tls)
                .requestHandler(request -> request.response().setStatusCode(401).end())
                .listen(0, "127.0.0.1")
                .toCompletionStage()
                .toCompletableFuture()
                .join()
                .actualPort();

        Failed failed = failed(CLIENTS.call(CLIENTS.to("https://127.0.0.1:" + port), asking("hello")));

        assertThat(failed.code()).isEqualTo("model_unreachable");
        assertThat(failed.detail()).contains("certification path");
    }

    @Test
    void keepsItsConnectionAcrossRepliesAndErrors() {
        try (var model = new FakeModel()) {
            var scene = model.scene(error(500, "api_error", "Oops"), reply().text("ok"));
            var client = CLIENTS.to(model.url(), "max-streams=1");

            failed(CLIENTS.call(client, asking(scene.marker())));
            for (int i = 0; i < 5; i++) {
                until(() -> CLIENTS.call(client, asking(scene.marker())) instanceof Replied);
            }

            assertThat(model.connections()).isEqualTo(1);
        }
    }

    @Test
    void holdsHundredsOfStreamsOpenAtOnce() {
        var gate = new Gate();
        var scene = MODEL.scene(reply().hold(gate).text("ok"));
        var client = CLIENTS.to(MODEL.url());

        var calls = IntStream.range(0, 200)
                .mapToObj(i -> CLIENTS.start(client, asking(scene.marker()), new Heard()))
                .toList();
        gate.awaitArrivals(200).open();

        calls.forEach(call -> replied(call.join()));
    }

    @Test
    void refusesAtOnceWhenEveryConnectionIsInUse() {
        var gate = new Gate();
        var scene = MODEL.scene(reply().hold(gate).text("ok"));
        var client = CLIENTS.to(MODEL.url(), "max-streams=1");
        var first = CLIENTS.start(client, asking(scene.marker()), new Heard());
        gate.awaitArrivals(1);

        Failed second = failed(CLIENTS.call(client, asking(scene.marker())));
        gate.open();

        assertThat(second.code()).isEqualTo("model_busy");
        assertThat(second.kind()).isEqualTo(FailureKind.TRANSIENT);
        replied(first.join());
    }

    static Stream<FakeReply> stalls() {
        return Stream.of(
                reply().holdHeaders(new Gate()),
                reply().text("Hel").stall(),
                reply().pings(ofMillis(10)),
                FakeReply.http(500, "text/plain", "half an err").stall());
    }

    @ParameterizedTest
    @MethodSource("stalls")
    void cancellingClosesTheStreamAndFreesItsConnection(FakeReply stall) {
        var scene = MODEL.scene(stall, reply().text("ok"));
        var client = CLIENTS.to(MODEL.url(), "max-streams=1");
        var call = CLIENTS.start(client, asking(scene.marker()), new Heard());
        until(() -> scene.openStreams() == 1);

        call.cancel(false);

        until(() -> scene.openStreams() == 0);
        until(() -> CLIENTS.call(client, asking(scene.marker())) instanceof Replied);
    }

    @Test
    void cancellingAtAnyMomentLeaksNoConnectionAndNoBuffer() {
        var stalled = MODEL.scene(reply().stall());
        var client = CLIENTS.to(MODEL.url(), "max-streams=2");
        var large = asking(stalled.marker() + "x".repeat(500_000));

        for (int i = 0; i < 40; i++) {
            var call = CLIENTS.start(client, large, new Heard());
            LockSupport.parkNanos(i * 50_000L);
            call.cancel(false);
        }

        until(() -> CLIENTS.call(client, asking("hello")) instanceof Replied);
        until(() -> stalled.openStreams() == 0);
        until(() -> RequestBody.BUFFERS.metric().directArenas().get(0).numActiveAllocations() == 0);
    }

    @Test
    void silenceBeforeTheHeadersEndsTheCall() {
        assertTimesOut(reply().holdHeaders(new Gate()), "first-byte-timeout=0.2s", "sent nothing for 200ms");
    }

    @Test
    void silenceInTheStreamEndsTheCall() {
        assertTimesOut(reply().text("Hel").stall(), "idle-timeout=0.2s", "sent nothing for 200ms");
    }

    @Test
    void pingsDoNotDefeatTheTotalDeadline() {
        assertTimesOut(reply().pings(ofMillis(10)), "total-timeout=0.3s", "took over 300ms");
    }

    @Test
    void aReplyMayTakeLongerThanAnyOneSilence() {
        var scene = MODEL.scene(
                reply().delayHeaders(ofMillis(300)).paced(ofMillis(100)).text("thinking hard".split("")));
        var client = CLIENTS.to(MODEL.url(), "connect-timeout=0.25s", "first-byte-timeout=1.2s", "idle-timeout=1s");

        replied(CLIENTS.call(client, asking(scene.marker())));
    }

    @Test
    void byDefaultAModelMayBeSilentForMinutes() {
        ModelConfig defaults = Clients.config();

        assertThat(defaults.firstByteTimeout()).isGreaterThanOrEqualTo(Duration.ofMinutes(2));
        assertThat(defaults.idleTimeout()).isGreaterThanOrEqualTo(Duration.ofMinutes(2));
        assertThat(defaults.totalTimeout()).isGreaterThan(defaults.idleTimeout());
        assertThat(defaults.maxStreams()).isEqualTo(20_000);
    }

    @Test
    void aReplyCountsEvenIfItsResponseNeverEnds() {
        var scene = MODEL.scene(
                reply().text("ok").raw("event: message_stop\ndata: {}\n\n").stall());

        replied(CLIENTS.call(CLIENTS.to(MODEL.url(), "idle-timeout=0.5s"), asking(scene.marker())));

        until(() -> scene.openStreams() == 0);
    }

    @Test
    void anEndlessReplyIsCutAtTheLimit() {
        var scene = MODEL.scene(reply().raw("data: " + "x".repeat(20_000)).stall());

        Failed failed = failed(CLIENTS.call(CLIENTS.to(MODEL.url(), "max-reply-bytes=10000"), asking(scene.marker())));

        assertThat(failed.code()).isEqualTo("model_reply_too_large");
        until(() -> scene.openStreams() == 0);
    }

    @Test
    void aRateLimitHoldsBackOtherCallsToThatModelForABoundedTime() {
        var arrivals = new CopyOnWriteArrayList<String>();
        var limited = MODEL.scene(error(429, "rate_limit_error", "Slow down").header("retry-after", "3600"));
        var others = MODEL.scene(request -> {
            arrivals.add(request.json().path("model").asText());
            return reply().text("ok");
        });
        var client = CLIENTS.to(MODEL.url(), "max-rate-limit-pause=1s");
        var elsewhere = new ModelRequest(
                agent("other", "{}"), Prompt.of(null, null), List.of(user(others.marker())), null, null, false);
        failed(CLIENTS.call(client, asking(limited.marker())));

        CLIENTS.start(client, asking(others.marker()), new Heard()).cancel(false);
        var held = CLIENTS.start(client, asking(others.marker()), new Heard());
        replied(CLIENTS.call(client, elsewhere));

        assertThat(held).isNotDone().succeedsWithin(Duration.ofSeconds(10));
        assertThat(arrivals).containsExactly("other", "m");
    }

    @Test
    void aLimitOnCompilingSchemasHoldsBackNoOtherCall() {
        var limited = MODEL.scene(FakeReply.coded(429, "schema_compilation_rate_limit_exceeded", "Slow down")
                .header("retry-after", "3600"));
        var client = CLIENTS.to(MODEL.url(), "max-rate-limit-pause=1h");
        failed(CLIENTS.call(client, asking(limited.marker())));

        assertThat(replied(CLIENTS.call(client, asking("Hello"))).finished()).isTrue();
    }

    private static void assertTimesOut(FakeReply stall, String setting, String detail) {
        var scene = MODEL.scene(stall);

        Failed failed = failed(CLIENTS.call(CLIENTS.to(MODEL.url(), setting), asking(scene.marker())));

        assertThat(failed.kind()).isEqualTo(FailureKind.TRANSIENT);
        assertThat(failed.code()).isEqualTo("model_timeout");
        assertThat(failed.detail()).contains(detail);
        until(() -> scene.openStreams() == 0);
    }

    private static void until(Callable<Boolean> condition) {
        Awaitility.await().pollInterval(ofMillis(5)).until(condition);
    }
}
