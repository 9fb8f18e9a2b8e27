package dev.roundtrip.settings;

import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.testing.RedisServer;
import dev.roundtrip.testing.ServiceProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RefusedStartIT {
    @Test
    void misspeltSettingsStopTheStartWithTheirNearMissesAheadOfTheTroubleThatTheyCause() {
        var typos = Map.of(
                "ROUNDTRIP_REDIS_REPLICA", "2", "ROUNDTRIP_API_KEY", "shop:hush", "QUARKUS_HTTP_HOST", "0.0.0.0");
        try (var service = ServiceProcess.launch(typos, "-Droundtrip.leese=5s")) {
            assertThat(service.awaitExit()).isNotZero();
            assertThat(service.log())
                    .contains("ROUNDTRIP_REDIS_REPLICA is not a setting; did you mean ROUNDTRIP_REDIS_REPLICAS?")
                    .contains("did you mean ROUNDTRIP_API_KEYS?", "did you mean roundtrip.lease?")
                    .doesNotContain("\tat ", "hush");
        }
    }

    @Test
    void aStockRedisStopsTheStartWithWhatToChange() {
        try (var redis = RedisServer.start("appendonly no", "save 3600 1");
                var service = ServiceProcess.launch(Map.of("REDIS_URL", redis.url(), "ANTHROPIC_API_KEY", "unused"))) {
            assertThat(service.awaitExit()).isNotZero();
            assertThat(service.log())
                    .contains("Set appendonly to yes", "ROUNDTRIP_REDIS_REQUIRE_DURABLE=false")
                    .doesNotContain("\tat ");
            assertThat(redis.call("DBSIZE")).isEqualTo("0");
        }
    }

    @Test
    void anAcceptedLossAServiceLinkAndAVariableOfAnAgentFileStopNothing(@TempDir Path folder) throws IOException {
        Path agent = Files.writeString(folder.resolve("clerk.yaml"), """
                name: clerk
                tools:
                  - name: look_up
                    description: Look up an order.
                    input_schema: {type: object}
                    http: {url: "${ROUNDTRIP_ORDERS_URL}/orders"}
                """);
        try (var redis = RedisServer.start("appendonly no");
                var service = ServiceProcess.start(Map.of(
                        "REDIS_URL", redis.url(),
                        "ROUNDTRIP_REDIS_REQUIRE_DURABLE", "false",
                        "ROUNDTRIP_REDIS_PORT", "tcp://10.0.0.11:6379",
                        "ROUNDTRIP_AGENTS", agent.toString(),
                        "ROUNDTRIP_ORDERS_URL", "http://127.0.0.1:1",
                        "ANTHROPIC_API_KEY", "unused"))) {
            assertThat(service.isReady()).isTrue();
        }
    }
}
