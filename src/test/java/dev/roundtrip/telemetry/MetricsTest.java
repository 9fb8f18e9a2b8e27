package dev.roundtrip.telemetry;

import static dev.roundtrip.testing.Api.freshId;
import static dev.roundtrip.testing.Backends.api;
import static dev.roundtrip.testing.Backends.model;
import static dev.roundtrip.testing.Backends.tools;
import static dev.roundtrip.testing.FakeReply.reply;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.roundtrip.testing.Api;
import dev.roundtrip.testing.FakeReply;
import dev.roundtrip.testing.Gate;
import io.quarkus.test.junit.QuarkusTest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

@QuarkusTest
class MetricsTest {
    private static final String AGENT = "measured";

    @Test
    void aTurnIsCountedWithItsModelCallsTokensAndTools() {
        String before = scrape();
        var scene = model().scene(
                        FakeReply.error(529, "overloaded_error", "Busy").header("retry-after", "0"),
                        reply().tool("work", "{}")
                                .tool("work", "{\"status\":422}")
                                .tool("work", "{\"reset\":true}")
                                .usage(1, 20, 300, 4000),
                        reply().text("Do", "ne").usage(1, 20, 300, 0));

        api().turn(freshId(), AGENT, scene.marker()).expect(200);

        var change = new Change(before, scrape());
        assertThat(change.of("turns_total", "completed")).isOne();
        assertThat(change.of("turn_duration_seconds_count")).isOne();
        assertThat(change.of("model_call_seconds_count", "ok")).isEqualTo(2);
        assertThat(change.of("model_call_seconds_count", "transient")).isOne();
        assertThat(change.of("model_first_token_seconds_count")).isOne();
        assertThat(List.of("input", "output", "cache_read", "cache_write"))
                .map(type -> change.of("tokens_total", type))
                .containsExactly(2L, 40L, 600L, 4000L);
        assertThat(List.of("ok", "error", "unknown"))
                .map(outcome -> change.of("tool_call_seconds_count", "work", outcome))
                .containsExactly(1L, 1L, 1L);
        assertThat(change.of("tool_unknown_outcomes_total")).isOne();
    }

    @Test
    void denialsAreCountedAndNothingFromACallerOrTheModelBecomesALabel() {
        String before = scrape();
        String session = freshId();
        var scene = model().scene(
                        reply().tool("banned", "{}").tool("made_up_tool", "{}").tool("toolu_r", "risky", "{}"),
                        reply().text("Done"));

        JsonNode turn = api().turn(session, AGENT, scene.marker()).expect(200);
        api().answer(turn, "{\"tool_use_id\":\"toolu_r\",\"approve\":false}");
        api().atRest(turn);

        var change = new Change(before, scrape());
        assertThat(List.of("guard", "validation", "approver"))
                .map(source -> change.of("tool_denials_total", source))
                .containsExactly(1L, 1L, 1L);
        assertThat(change.after()).doesNotContain("made_up_tool", session, "127.0.0.1", "http_server", "http_client");
    }

    @Test
    void theGaugesFollowTurnsFromTheQueueToTheirEnd() {
        String before = scrape();
        var gate = new Gate();
        var scene = model().scene(reply().hold(gate).text("Done"));
        JsonNode first = api().async().turn(freshId(), AGENT, scene.marker()).expect(202);
        gate.awaitArrivals(1);
        JsonNode second = api().async().turn(freshId(), AGENT, scene.marker()).expect(202);
        awaitGauges(1, 1);

        api().post(Api.pathOf(first) + "/cancel", "{}");
        awaitGauges(1, 0);
        gate.open();
        api().atRest(second);

        awaitGauges(0, 0);
        var change = new Change(before, scrape());
        assertThat(change.of("turns_total", "cancelled")).isOne();
        assertThat(change.of("model_call_seconds_count", "abandoned")).isOne();
    }

    @Test
    void aFailedTurnIsCountedAndLoggedByItsIdsAlone() {
        String before = scrape();
        String session = freshId();
        var scene = model().scene(FakeReply.error(403, "permission_error", "A quote of the message"));

        try (var log = new TurnLines(session)) {
            JsonNode turn = api().turn(session, AGENT, scene.marker()).json();

            assertThat(log.lines)
                    .extracting(line -> line.getMessage().split(" \\{", -1)[0])
                    .containsExactly("Model call failed: permission_error", "Turn failed: permission_error");
            assertThat(log.lines).allSatisfy(line -> {
                assertThat(line.getMdcCopy())
                        .containsEntry("tenant", "shop")
                        .containsEntry("request_id", FakeReply.REQUEST_ID)
                        .containsKey("turn");
                assertThat(turn.toString()).contains(line.getMdc("turn"));
                assertThat(line.getMessage()).doesNotContain("A quote", scene.marker());
            });
        }
        assertThat(new Change(before, scrape()).of("turns_total", "failed")).isOne();
    }

    @Test
    void withExportOffToolsGetTheCallersTraceparentAsItCame() {
        String key = freshId();
        String traceparent = "00-" + "ab".repeat(16) + "-" + "cd".repeat(8) + "-01";
        var scene = model().scene(reply().tool("work", "{\"key\":\"" + key + "\"}"), reply().text("Done"));

        api().with("traceparent", traceparent)
                .turn(freshId(), AGENT, scene.marker())
                .expect(200);

        assertThat(tools().calls(key).get(0).headers().get("traceparent")).isEqualTo(traceparent);
    }

    @Test
    void theDashboardAlertsAndManualNameOnlyMetricsThatExist() throws IOException {
        var scene = model().scene(reply().tool("work", "{}"), reply().text("Done"));
        api().turn(freshId(), AGENT, scene.marker()).expect(200);
        String exported = scrape();

        for (String file : List.of("k8s/monitoring/dashboard.json", "k8s/monitoring/alerts.yaml")) {
            assertThat(namesIn(Files.readString(Path.of(file))))
                    .isNotEmpty()
                    .isSubsetOf(namesIn(exported.replaceAll("#.*", "")));
        }
        assertThat(namesIn(Files.readString(Path.of("docs/observability.md"))))
                .hasSameElementsAs(namesIn(exported.replaceAll("#.*|_(bucket|count|sum|max)\\b", "")));
        assertThat(exported).contains("jvm_memory_used_bytes", "roundtrip_redis_refusing 0");
    }

    @Test
    void livenessAsksNothingElse() {
        assertThat(api().get("/q/health/live").expect(200).get("checks")).isEmpty();
    }

    private static List<String> namesIn(String text) {
        return Pattern.compile("roundtrip_\\w+")
                .matcher(text)
                .results()
                .map(MatchResult::group)
                .distinct()
                .toList();
    }

    private static void awaitGauges(long running, long queued) {
        await().pollInSameThread().atMost(Duration.ofSeconds(30)).untilAsserted(() -> {
            String now = scrape();
            assertThat(List.of(sum(now, "turns_running"), sum(now, "turns_queued")))
                    .containsExactly(running, queued);
        });
    }

    static String scrape() {
        return api().get("/q/metrics").text();
    }

    /** Of this agent's series that have all these label values. */
    static long sum(String scrape, String name, String... labels) {
        return scrape.lines()
                .filter(line -> line.startsWith("roundtrip_" + name + "{agent=\"" + AGENT + "\""))
                .filter(line -> List.of(labels).stream().allMatch(label -> line.contains('"' + label + '"')))
                .mapToLong(line -> Math.round(Double.parseDouble(line.substring(line.lastIndexOf(' ')))))
                .sum();
    }

    private record Change(String before, String after) {
        long of(String name, String... labels) {
            return sum(after, name, labels) - sum(before, name, labels);
        }
    }
}
