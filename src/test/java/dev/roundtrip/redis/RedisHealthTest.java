package dev.roundtrip.redis;

import static dev.roundtrip.redis.RedisLink.Mode.PLAIN;
import static dev.roundtrip.redis.TestLink.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.eclipse.microprofile.health.HealthCheckResponse.Status.DOWN;
import static org.eclipse.microprofile.health.HealthCheckResponse.Status.UP;

import dev.roundtrip.redis.driver.Inspection;
import dev.roundtrip.redis.driver.ServerInfo;
import dev.roundtrip.testing.RedisServer;
import io.quarkus.runtime.configuration.ConfigurationException;
import java.util.Arrays;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Logger;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RedisHealthTest {
    @AutoClose
    private RedisServer redis;

    @AutoClose
    private TestLink test;

    @Test
    void aRedisThatMayEvictSessionsStopsTheStartEvenWhereConfigIsBlocked() {
        redis = RedisServer.start("maxmemory 100mb", "maxmemory-policy allkeys-lru", "rename-command CONFIG \"\"");

        assertThatThrownBy(() -> new TestLink(redis.url()))
                .isInstanceOf(ConfigurationException.class)
                .hasMessageContainingAll("allkeys-lru", "Set maxmemory-policy to noeviction");
    }

    @Test
    void policiesThatCannotTakeOurKeysAreAccepted() {
        redis = RedisServer.start("maxmemory 100mb", "maxmemory-policy volatile-lru");
        try (var keysWithTtlOnly = new TestLink(redis.url())) {
            assertThat(keysWithTtlOnly.health().refusal()).isNull();
        }
        redis.call("CONFIG", "SET", "maxmemory", "0");
        redis.call("CONFIG", "SET", "maxmemory-policy", "allkeys-lfu");
        try (var noLimit = new TestLink(redis.url())) {
            assertThat(noLimit.health().refusal()).isNull();
        }
    }

    @Test
    void aClusterNodeBehindAPlainUrlStopsTheStart() {
        redis = RedisServer.start("cluster-enabled yes");

        assertThatThrownBy(() -> new TestLink(redis.url())).hasMessageContaining("redis+cluster://");
    }

    @Test
    void withoutRedisTheServiceStartsUnreadyAndChecksItWhenItAppears() {
        redis = RedisServer.start("maxmemory 100mb", "maxmemory-policy allkeys-random");
        redis.kill();
        test = new TestLink(redis.url(), "timeout=300ms");
        assertThat(test.health().refusal()).isEqualTo("Redis is unavailable.");
        assertThat(test.health().call().getStatus()).isEqualTo(DOWN);

        redis.restart();
        eventually().until(() -> test.health().refusal().contains("not set up to keep sessions"));
        assertThat(test.health().call().getStatus()).isEqualTo(DOWN);

        redis.call("CONFIG", "SET", "maxmemory-policy", "noeviction");
        eventually().until(() -> test.health().refusal() == null);
        assertThat(test.health().call().getStatus()).isEqualTo(UP);
    }

    @Test
    void nearItsMemoryLimitRedisTakesNoNewTurnsButServesRunningOnes() {
        redis = RedisServer.start("maxmemory 40mb");
        test = new TestLink(redis.url());
        // In pieces, since a server may set aside twice the size of a string that grows.
        for (int i = 0; ServerInfo.parse(redis.call("INFO")).percentFull() < 93; i++) {
            redis.call("SET", "ballast" + i, "x".repeat(400_000));
        }

        eventually().until(() -> "Redis is nearly full.".equals(test.health().refusal()));
        assertThat(test.health().call().getStatus()).isEqualTo(UP);
        assertThat(test.increment("count", PLAIN)).isEqualTo(1);

        redis.call("CONFIG", "SET", "maxmemory", "20mb");
        assertThatThrownBy(() -> test.increment("count", PLAIN))
                .isInstanceOf(RedisUnavailable.class)
                .hasMessageContaining("OOM");

        redis.call("FLUSHALL");
        eventually().until(() -> test.health().refusal() == null);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            maxmemory:67108864,maxmemory_policy:optimistic-volatile | may evict sessions
            maxmemory:0,maxmemory_policy:optimistic-volatile        | may evict sessions
            maxmemory_policy:allkeys-lru                            | may evict sessions
            redis_version:6.0.14                                    | Redis 6.2 or newer
            redis_version:10.0.1,maxmemory_policy:volatile-ttl      |
            role:master                                             |
            """)
    void whatOnlyProvidersReportIsJudgedToo(String fields, String fault) {
        var found =
                Inspection.faultInSetup(ServerInfo.parse(fields.replace(",", "\r\n")), RedisUrl.Deployment.STANDALONE);

        if (fault == null) {
            assertThat(found).isNull();
        } else {
            assertThat(found).contains(fault);
        }
    }

    @Test
    void aMasterThatReliesOnItsReplicaAloneIsWarnedOfOnce() {
        var warnings = new CopyOnWriteArrayList<String>();
        Logger log = Logger.getLogger(Inspection.class.getName());
        log.setFilter(record -> warnings.add(Arrays.toString(record.getParameters())));
        redis = RedisServer.start("appendonly no");
        try (var replica = redis.startReplica()) {
            test = new TestLink(redis.url());
            replica.kill();
            eventually().until(() -> warnings.size() == 2);
        } finally {
            log.setFilter(null);
        }

        assertThat(warnings.get(0)).endsWith("no append-only file]");
        assertThat(warnings.get(1)).contains("no replica at present");
        assertThat(test.health().refusal()).isNull();
    }
}
