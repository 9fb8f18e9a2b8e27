package dev.roundtrip.redis;

import static dev.roundtrip.redis.RedisLink.Mode.DURABLE;
import static dev.roundtrip.redis.RedisLink.Mode.PLAIN;
import static dev.roundtrip.redis.TestLink.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.eclipse.microprofile.health.HealthCheckResponse.Status.DOWN;

import dev.roundtrip.testing.RedisCluster;
import dev.roundtrip.testing.RedisServer;
import io.quarkus.runtime.configuration.ConfigurationException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A Redis that can forget what it acknowledged is not used. */
class RedisDurabilityTest {
    private static final String NO_FILE = "appendonly no";
    private static final String UNSUITABLE = "not set up to keep sessions";

    @Test
    void aServerWithNeitherAnAppendOnlyFileNorAReplicaStopsTheStartUnlessTheLossIsAccepted() {
        try (var redis = RedisServer.start(NO_FILE, "save 60 1", "rename-command CONFIG \"\"")) {
            assertForgetful(redis.url(), redis);
            assertServes(redis.url(), "require-durable=false");
        }
    }

    @Test
    void aBackupDoesNotPassForAReplica() throws IOException {
        try (var redis = RedisServer.start(NO_FILE)) {
            try (var backup = new Socket(InetAddress.getLoopbackAddress(), redis.port())) {
                backup.getOutputStream().write("SYNC\r\n".getBytes(StandardCharsets.US_ASCII));
                eventually().until(() -> redis.call("INFO").contains("repl_backlog_active:1"));
            }
            eventually().until(() -> redis.call("INFO").contains("connected_slaves:0"));

            assertForgetful(redis.url(), redis);
        }
    }

    @Test
    void aMasterThatHasAReplicaHasJustLostItOrWasJustPromotedStarts() {
        try (var master = RedisServer.start(NO_FILE);
                var replica = master.startReplica(NO_FILE)) {
            assertServes(master.url());

            replica.call("REPLICAOF", "NO", "ONE");
            eventually().until(() -> master.call("INFO").contains("connected_slaves:0"));

            assertServes(master.url());
            assertServes(replica.url());
        }
    }

    @Test
    void aReplicaThatLeftLongAgoStopsAStartButNotARunningService() {
        try (var master = RedisServer.start(NO_FILE, "repl-backlog-ttl 1");
                var replica = master.startReplica(NO_FILE);
                var running = new TestLink(master.url(), "timeout=500ms")) {
            replica.kill();
            eventually().until(() -> master.call("INFO").contains("repl_backlog_active:0"));

            assertForgetful(master.url(), master);
            eventually().until(() -> running.increment("count", DURABLE) > 0);
            assertThat(running.health().refusal()).isNull();

            master.kill();
            master.restart();
            eventually().until(() -> String.valueOf(running.health().refusal()).contains(UNSUITABLE));
        }
    }

    @Test
    void everyMasterOfAClusterIsChecked() {
        try (var cluster = RedisCluster.withoutReplicas()) {
            assertServes(cluster.url());
            var last = cluster.masters().get(2);
            last.call("CONFIG", "SET", "appendonly", "no");

            assertForgetful(cluster.url(), last);
        }
    }

    @Test
    void aServerThatIsAwayAtTheStartAndTurnsOutForgetfulIsNotUsedUntilItIsMended() {
        try (var redis = RedisServer.start(NO_FILE)) {
            redis.kill();
            try (var test = new TestLink(redis.url(), "timeout=300ms")) {
                redis.restart();
                eventually().until(() -> test.health().refusal().contains(UNSUITABLE));

                assertThat(test.health().call().getStatus()).isEqualTo(DOWN);
                // Nor are the unfinished turns of an old snapshot taken up.
                assertThatThrownBy(() -> test.increment("count", PLAIN)).isInstanceOf(RedisUnavailable.class);

                redis.call("CONFIG", "SET", "appendonly", "yes");
                eventually().until(() -> test.health().refusal() == null);
                assertThat(test.increment("count", PLAIN)).isEqualTo(1);
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"rename-command WAIT \"\"", "user default on nopass ~* &* +@all -wait"})
    void aReplicaThatCannotBeWaitedForStopsTheStartWithTheSettingToChange(String withoutWait) {
        try (var master = RedisServer.start(withoutWait)) {
            assertServes(master.url());
            try (var replica = master.startReplica()) {
                assertThatThrownBy(() -> new TestLink(master.url()))
                        .isInstanceOf(ConfigurationException.class)
                        .hasMessageContainingAll("refuses WAIT", "ROUNDTRIP_REDIS_REPLICAS=0");

                assertServes(master.url(), "replicas=0");
                eventually().until(() -> replica.call("GET", "count").equals("2"));
            }
        }
    }

    @Test
    void onceWaitIsWithdrawnWritesAreRefusedBeforeTheyAreStored() {
        try (var master = RedisServer.start();
                var replica = master.startReplica();
                var test = new TestLink(master.url())) {
            master.call("ACL", "SETUSER", "default", "-wait");
            assertThatThrownBy(() -> test.increment("early", DURABLE)).isInstanceOf(RedisUnavailable.class);
            eventually().until(() -> String.valueOf(test.health().refusal()).contains(UNSUITABLE));

            assertThatThrownBy(() -> test.increment("late", DURABLE))
                    .hasMessageContaining("ROUNDTRIP_REDIS_REPLICAS=0");
            master.call("ACL", "SETUSER", "default", "+wait");
            assertThat(eventually().until(() -> test.increment("late", DURABLE), count -> true))
                    .isEqualTo(1);
            assertThat(replica.call("GET", "late")).isEqualTo("1");
        }
    }

    private static void assertForgetful(String url, RedisServer culprit) {
        assertThatThrownBy(() -> new TestLink(url))
                .isInstanceOf(ConfigurationException.class)
                .hasMessageContainingAll(
                        culprit.address(), "Set appendonly to yes", "ROUNDTRIP_REDIS_REQUIRE_DURABLE=false");
    }

    private static void assertServes(String url, String... settings) {
        try (var test = new TestLink(url, settings)) {
            assertThat(test.health().refusal()).isNull();
            assertThat(test.increment("count", DURABLE)).isPositive();
        }
    }
}
