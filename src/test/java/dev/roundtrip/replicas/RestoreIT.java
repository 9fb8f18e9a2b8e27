package dev.roundtrip.replicas;

import static dev.roundtrip.testing.FakeReply.reply;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.roundtrip.testing.Api;
import dev.roundtrip.testing.Deployment;
import dev.roundtrip.testing.FakeModel.Scene;
import dev.roundtrip.testing.Gate;
import dev.roundtrip.testing.RedisServer;
import dev.roundtrip.testing.ServiceProcess;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class RestoreIT {
    @Test
    void aTurnFromABackupAsksBeforeItChargesAgain() {
        try (var redis = RedisServer.start();
                var deployment = new Deployment(redis.url(), Map.of("ROUNDTRIP_LEASE", "1s"))) {
            var gate = new Gate();
            Scene scene =
                    deployment.model.scene(request -> request.toolResults().isEmpty()
                            ? reply().holdHeaders(gate)
                                    .tool("charge", "{\"key\":\"charge\"}")
                                    .tool("lookup", "{\"key\":\"lookup\"}")
                            : reply().text("Charged."));
            ServiceProcess before = deployment.start(1).get(0);
            JsonNode turn = Deployment.api(before)
                    .async()
                    .turn("old", "worker", scene.marker())
                    .expect(202);
            gate.awaitArrivals(1);
            List<String> backup = RedisText.dump(redis);
            gate.open();
            Deployment.api(before).atRest(turn);
            before.kill();

            redis.call("FLUSHALL");
            RedisText.load(redis, backup);
            Api after = Deployment.api(deployment
                    .launch(Map.of("ROUNDTRIP_RESTORED_AT", Instant.now().toString()))
                    .awaitReady());

            assertThat(after.atRest(turn).path("pending")).singleElement().satisfies(call -> {
                assertThat(call.path("name").asText()).isEqualTo("charge");
                assertThat(call.path("reason").asText()).contains("restored from a backup");
            });
            assertThat(deployment.tools.count("charge")).isEqualTo(1);
            assertThat(deployment.tools.count("lookup")).isEqualTo(2);
            assertThat(after.turn("new", "worker", scene.marker())
                            .expect(200)
                            .path("text")
                            .asText())
                    .isEqualTo("Charged.");
        }
    }
}
