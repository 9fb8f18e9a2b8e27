package dev.roundtrip.redis;

import static dev.roundtrip.redis.RedisLink.Mode.DURABLE;
import static dev.roundtrip.redis.TestLink.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.roundtrip.testing.RedisCluster;
import dev.roundtrip.testing.RedisSentinelGroup;
import dev.roundtrip.testing.RedisServer;
import io.quarkus.runtime.configuration.ConfigurationException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The ACL lines exactly as the manual prints them. */
class RedisAclTest {
    private static final String LOGIN = "//roundtrip:password@";

    private final List<String> lines = Files.readAllLines(Path.of("docs", "redis.md")).stream()
            .filter(line -> line.startsWith("user roundtrip "))
            .toList();
    private final String serverUser = lines.get(0);
    private final String sentinelUser = lines.get(1);

    RedisAclTest() throws IOException {}

    @Test
    void theManualsUserWorksOnOneServer() {
        try (var redis = RedisServer.start(serverUser)) {
            assertServes("redis:" + LOGIN + redis.address());
            assertThat(redis.call("ACL", "LOG")).isEmpty();
        }
    }

    @Test
    void theManualsUsersWorkBehindSentinels() {
        try (var group = new RedisSentinelGroup(List.of(serverUser), List.of(sentinelUser))) {
            assertServes(group.url()
                    .replaceFirst("//.*@", LOGIN)
                    .replaceFirst("\\?.*", "?sentinel_user=roundtrip&sentinel_password=password"));
            assertThat(group.master().call("ACL", "LOG")).isEmpty();
            assertThat(group.sentinels().get(0).call("ACL", "LOG")).isEmpty();
        }
    }

    @Test
    void theManualsUserWorksOnACluster() {
        try (var cluster = RedisCluster.withoutReplicas(serverUser)) {
            assertServes(cluster.url().replaceFirst("//.*@", LOGIN));
            assertThat(cluster.masters())
                    .allMatch(master -> master.call("ACL", "LOG").isEmpty());
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"resetchannels", "resetkeys ~other:*", "-@scripting", "-time", "-@write"})
    void aUserThatCouldNotCommitStopsTheStart(String withdrawn) {
        try (var redis = RedisServer.start(serverUser + " " + withdrawn)) {
            assertThatThrownBy(() -> new TestLink("redis:" + LOGIN + redis.address()))
                    .isInstanceOf(ConfigurationException.class)
                    .hasMessageContaining("the rights that docs/redis.md lists");
        }
    }

    private static void assertServes(String url) {
        try (var test = new TestLink(url)) {
            assertThat(test.health().refusal()).isNull();
            for (int group = 0; group < 8; group++) {
                String key = "rt1:{g" + group + "}:count";
                eventually().until(() -> test.increment(key, DURABLE) > 0);
            }
            test.awaitDelivery("rt1:wake", test.listen("rt1:wake"), "hello");
        }
    }
}
