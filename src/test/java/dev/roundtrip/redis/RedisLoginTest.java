package dev.roundtrip.redis;

import static dev.roundtrip.redis.RedisLink.Mode.PLAIN;
import static dev.roundtrip.redis.RedisLink.Mode.URGENT;
import static dev.roundtrip.redis.TestLink.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.abort;

import dev.roundtrip.testing.RedisServer;
import dev.roundtrip.testing.RedisTls;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RedisLoginTest {

    @Test
    void anAclUserWorksInItsDatabase() {
        var user = "user app on >p@ss/w+rd ~rt1:* resetchannels &rt1:* +@all -@dangerous +info";
        try (var redis = RedisServer.start(user);
                var test = new TestLink("redis://app:p%40ss%2Fw+rd@" + redis.address() + "/3")) {
            assertThat(test.increment("rt1:{g0}:count", PLAIN)).isEqualTo(1);
            test.awaitDelivery("rt1:wake", test.listen("rt1:wake"), "hello");

            assertThat(redis.call("INFO", "keyspace")).contains("db3:keys=1");
            assertThat(redis.call("CLIENT", "LIST")).contains("user=app");
        }
    }

    @Test
    void aUserWithoutAPasswordIsRefusedRatherThanTakenForTheDefaultUser() {
        assertThatThrownBy(() -> RedisUrl.parse("redis://app:@cache")).hasMessageContaining("a user but no password");
        assertThatThrownBy(() -> RedisUrl.parse("redis+sentinel://a/main?sentinel_user=app"))
                .hasMessageContaining("a user but no password");
    }

    @Test
    void anAuthorityWithoutAUrlDoesNotEndInTheEmbeddedRedis(@TempDir Path data) {
        assertThatThrownBy(() -> new ClientSetup(TestLink.settings("", "ca=authority.pem"), () -> data))
                .hasMessageContaining("ROUNDTRIP_REDIS_CA is set, but REDIS_URL is not");
    }

    @Test
    void aWrongPasswordIsNamedAsTheCauseButNotShown() {
        try (var redis = RedisServer.start("requirepass right");
                var test = new TestLink("redis://:s3cret@" + redis.address(), "timeout=300ms")) {
            assertRefused(test, "WRONGPASS");
        }
    }

    @Test
    void tlsNeedsATrustedAuthorityAndTheRightHostName(@TempDir Path folder) throws Exception {
        var tls = RedisTls.forHost("localhost", folder);
        try (var redis = startOrSkip(tls)) {
            var url = "rediss://:s3cret@localhost:" + tls.port();
            var trust = "ca=" + tls.certificate();
            try (var test = new TestLink(url, trust)) {
                assertThat(test.increment("count", PLAIN)).isEqualTo(1);
            }
            try (var untrusted = new TestLink(url, "timeout=300ms")) {
                assertRefused(untrusted, "certification path");
            }
            try (var otherName = new TestLink(url.replace("localhost", RedisServer.HOST), trust, "timeout=300ms")) {
                assertRefused(otherName, "subject alternative names");
            }
            assertThat(redis.call("GET", "count")).isEqualTo("1");
        }
    }

    @Test
    void aNodeThatIsAnnouncedByAddressIsCheckedAgainstTheNameInTheUrl(@TempDir Path folder) throws Exception {
        var tls = RedisTls.forHost("localhost", folder);
        var other = RedisTls.forHost("other.example", folder);
        var both = Files.writeString(
                folder.resolve("both.crt"),
                Files.readString(tls.certificate()) + Files.readString(other.certificate()));
        var url = "rediss+cluster://:s3cret@localhost:" + tls.port();
        try (var node = clusterOfOne(tls, tls.port())) {
            eventually().until(() -> node.call("CLUSTER", "INFO").contains("cluster_state:ok"));
            try (var test = new TestLink(url, "ca=" + both)) {
                assertThat(test.increment("count", PLAIN)).isEqualTo(1);
            }
        }
        try (var node = clusterOfOne(tls, other.port());
                var stranger = startOrSkip(other);
                var test = new TestLink(url, "ca=" + both, "timeout=500ms")) {
            assertThat(node.call("CLUSTER", "SLOTS")).contains(RedisServer.HOST + "\n");
            assertRefused(test, "subject alternative names");
            assertThat(stranger.call("DBSIZE")).isEqualTo("0");
        }
    }

    private static RedisServer clusterOfOne(RedisTls tls, int announcedPort) {
        var node = startOrSkip(
                tls,
                "cluster-enabled yes",
                "tls-cluster yes",
                "cluster-announce-ip " + RedisServer.HOST,
                "cluster-announce-tls-port " + announcedPort);
        var slots = IntStream.range(0, 16384).mapToObj(String::valueOf);
        node.call(Stream.concat(Stream.of("CLUSTER", "ADDSLOTS"), slots).toArray(String[]::new));
        return node;
    }

    private static RedisServer startOrSkip(RedisTls tls, String... config) {
        try {
            return tls.start(Stream.concat(Stream.of("requirepass s3cret"), Stream.of(config))
                    .toArray(String[]::new));
        } catch (IllegalStateException e) {
            if (e.getMessage().contains("Bad directive")) {
                return abort("This Redis was built without TLS");
            }
            throw e;
        }
    }

    private static void assertRefused(TestLink test, String cause) {
        assertThat(test.health().refusal()).isNotNull();
        eventually()
                .untilAsserted(() -> assertThatThrownBy(() -> test.increment("count", URGENT))
                        .isInstanceOf(RedisUnavailable.class)
                        .hasMessageContaining(cause)
                        .hasMessageNotContaining("s3cret"));
    }
}
