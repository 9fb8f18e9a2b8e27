package dev.roundtrip.api;

import static dev.roundtrip.testing.Backends.SHOP_KEY;
import static dev.roundtrip.testing.FakeReply.reply;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.roundtrip.testing.Api;
import dev.roundtrip.testing.FakeModel;
import dev.roundtrip.testing.FakeTools;
import dev.roundtrip.testing.ServiceProcess;
import java.io.ByteArrayInputStream;
import java.net.http.HttpRequest.BodyPublishers;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;

/** The packaged service, on the smallest heap that it is meant for. */
class HeapIT {
    private static final int MAX_BODY = 8 << 20;

    @Test
    void largeBodiesAtOnceAreRefusedBeforeTheHeapRunsOut() throws Exception {
        var callers = Executors.newFixedThreadPool(16);
        try (var model = new FakeModel();
                var tools = new FakeTools();
                var service = ServiceProcess.start(
                        Map.of(
                                "ANTHROPIC_API_KEY",
                                "key",
                                "ANTHROPIC_BASE_URL",
                                model.url(),
                                "TOOLS_URL",
                                tools.url(),
                                "ROUNDTRIP_BODY_TIMEOUT",
                                "15s",
                                "ROUNDTRIP_AGENTS",
                                Path.of("src/test/resources/agents/plain.yaml")
                                        .toAbsolutePath()
                                        .toString(),
                                "ROUNDTRIP_API_KEYS",
                                "shop:" + SHOP_KEY),
                        "-Xmx256m",
                        "-XX:+ExitOnOutOfMemoryError");
                var stalled = new Wire(new Api(service.url(), SHOP_KEY))) {
            var api = new Api(service.url(), SHOP_KEY);
            stalled.send("POST /v1/turns", "Content-Length: " + MAX_BODY).write("{");
            var held = model.scene(reply().stall());
            // One character beyond Latin-1 doubles the size of a Java string.
            byte[] text = Api.message("plain", held.marker() + "€" + "x".repeat(MAX_BODY - 100))
                    .toString()
                    .getBytes(UTF_8);
            byte[] tree = ("[" + "{},".repeat(240_000) + "{}]").getBytes(UTF_8);

            var requests = new ArrayList<Callable<Integer>>();
            for (int i = 0; i < 32; i++) {
                Api caller = api.async().with("Idempotency-Key", "k" + i);
                requests.add(() -> caller.post("/v1/turns", BodyPublishers.ofByteArray(text))
                        .status());
                requests.add(() -> caller.post(
                                "/v1/turns", BodyPublishers.ofInputStream(() -> new ByteArrayInputStream(tree)))
                        .status());
            }
            var statuses = new ArrayList<Integer>();
            for (Future<Integer> status : callers.invokeAll(requests)) {
                statuses.add(status.get());
            }
            // Turns that go on running keep their messages, however slowly those arrive.
            for (int i = 0; i < 16; i++) {
                statuses.add(api.async()
                        .post("/v1/turns", BodyPublishers.ofByteArray(text))
                        .status());
            }
            assertThat(statuses).contains(202, 503).isSubsetOf(202, 400, 503);
            api.turn(Api.freshId(), "plain", "A small turn still has room.").expect(200);
            assertThat(stalled.status()).isEqualTo(408);

            // Neither refusals nor callers that leave half way keep any of the room.
            for (JsonNode session : api.get("/v1/sessions").json().path("sessions")) {
                api.delete("/v1/sessions/" + session.path("id").asText()).expect(204);
            }
            try (var leaving = new Wire(api)) {
                leaving.send("POST /v1/turns", "Content-Length: " + MAX_BODY).write(" ".repeat(MAX_BODY - 1));
            }
            await().atMost(Duration.ofSeconds(12))
                    .until(() -> api.async()
                                    .post("/v1/turns", BodyPublishers.ofByteArray(text))
                                    .status()
                            == 202);
            assertThat(service.log()).doesNotContain("OutOfMemory", "ERROR");
        } finally {
            callers.shutdownNow();
        }
    }
}
