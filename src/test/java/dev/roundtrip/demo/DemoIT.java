package dev.roundtrip.demo;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.roundtrip.json.Json;
import dev.roundtrip.testing.Api;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The packaged jar under the demo profile, with no model key, on a random port and behind an API key. */
class DemoIT {
    private static final String KEY = "demo-key-0123456789-0123456789-0123456789";
    private static final Pattern LISTENING = Pattern.compile("Listening on: (http://[\\w.]+:\\d+)");

    @TempDir
    static Path folder;

    private static Process service;
    private static Api api;

    @BeforeAll
    static void startTheDemo() throws IOException {
        service = start("demo");
        await().atMost(Duration.ofMinutes(2))
                .until(() ->
                        !service.isAlive() || LISTENING.matcher(log("demo")).find());
        Matcher listening = LISTENING.matcher(log("demo"));
        assertThat(listening.find()).as(log("demo")).isTrue();
        api = new Api(listening.group(1), KEY);
    }

    @AfterAll
    static void stopTheDemo() throws InterruptedException {
        service.destroy();
        service.waitFor();
    }

    @Test
    void aSmallRefundIsMadeAndConfirmed() throws Exception {
        JsonNode turn = ask("support", "I need a refund for order #12345. It arrived damaged.");

        assertThat(turn.path("text").asText())
                .contains("$49.99", "Widget Set x3")
                .containsPattern("REF-\\d+");
        assertThat(turn.path("model").asText()).isEqualTo("scripted");
        assertThat(log("demo")).contains("scripted");
    }

    @Test
    void anOrderIsLookedUp() throws Exception {
        assertThat(ask("support", "What's the status of my order #99001?")
                        .path("text")
                        .asText())
                .contains("in transit", "June 12");
        assertThat(ask("support", "Where is order #55555?").path("text").asText())
                .contains("no such order");
    }

    @Test
    void aLargerRefundWaitsForApproval() throws Exception {
        JsonNode turn = ask("support", "Please refund order #20480. It leaks.");
        assertThat(turn.path("status").asText()).isEqualTo("waiting");

        JsonNode approved = send(
                "/v1/sessions/" + turn.path("session").asText() + "/turns/"
                        + turn.path("id").asText() + "/answers",
                Map.of("answers", List.of(Map.of("tool_use_id", turn.at("/pending/0/tool_use_id"), "approve", true))));

        assertThat(approved.path("text").asText()).contains("$249.99", "REF-");
    }

    @Test
    void theLargestRefundIsDenied() throws Exception {
        assertThat(ask("support", "Please refund order #77310. It wobbles.")
                        .path("text")
                        .asText())
                .contains("outside policy")
                .doesNotContain("REF-");
    }

    @Test
    void weatherAndHumidityTakeOneRoundOfTools() throws Exception {
        JsonNode turn = ask("weather", "What is the weather and humidity in Oslo right now?");

        assertThat(turn.path("text").asText()).contains("4°C", "78%");
        assertThat(turn.path("model_calls").asInt()).isEqualTo(2);
        assertThat(turn.path("tool_calls").asInt()).isEqualTo(2);
    }

    @Test
    void withTheWindThreeResultsShareOneMessage() throws Exception {
        JsonNode turn = ask("weather", "What is the weather, humidity and wind speed in Oslo right now?");

        JsonNode context = bodyOf(api.get("/v1/sessions/" + turn.path("session").asText() + "/messages"));
        assertThat(context.at("/messages/2/content").findValues("tool_use_id")).hasSize(3);
        assertThat(turn.path("text").asText()).contains("18 km/h");
    }

    @Test
    void anyOtherMessageIsToldHowToSetAKey() throws Exception {
        assertThat(ask("support", "What is the weather in Oslo?").path("text").asText())
                .contains("ANTHROPIC_API_KEY");
    }

    @Test
    void withoutItsProfileThereIsNoDemoToFallBackOn() throws Exception {
        Process plain = start("prod");
        try {
            assertThat(plain.waitFor(2, TimeUnit.MINUTES)).isTrue();
            assertThat(plain.exitValue()).isNotZero();
            assertThat(log("prod")).contains("Set ANTHROPIC_API_KEY");
        } finally {
            plain.destroy();
        }
    }

    private static Process start(String profile) throws IOException {
        var process = new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-Dquarkus.profile=" + profile,
                "-jar",
                "target/quarkus-app/quarkus-run.jar");
        Map<String, String> settings = process.environment();
        settings.keySet().removeIf(name -> name.matches("(ANTHROPIC|ROUNDTRIP|REDIS|QUARKUS)_.*"));
        settings.put("QUARKUS_HTTP_HOST", "127.0.0.1");
        settings.put("QUARKUS_HTTP_PORT", "0");
        settings.put("ROUNDTRIP_API_KEYS", "shop:" + KEY);
        settings.put("ROUNDTRIP_DATA", folder.resolve(profile).toString());
        return process.redirectErrorStream(true)
                .redirectOutput(folder.resolve(profile + ".log").toFile())
                .start();
    }

    private static String log(String profile) throws IOException {
        return Files.readString(folder.resolve(profile + ".log"));
    }

    private static JsonNode ask(String agent, String message) throws Exception {
        return send("/v1/turns", Map.of("agent", agent, "message", message));
    }

    private static JsonNode send(String path, Object body) throws IOException {
        return bodyOf(api.post(path, Json.MAPPER.writeValueAsString(body)));
    }

    private static JsonNode bodyOf(Api.Reply reply) throws IOException {
        assertThat(reply.status()).as("%s%n%s", reply.text(), log("demo")).isEqualTo(200);
        return reply.json();
    }
}
