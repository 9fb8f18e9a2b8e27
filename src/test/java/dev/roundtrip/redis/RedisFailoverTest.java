package dev.roundtrip.redis;

import static dev.roundtrip.redis.RedisLink.Mode.DURABLE;
import static dev.roundtrip.redis.RedisLink.Mode.PLAIN;
import static dev.roundtrip.redis.RedisLink.Mode.URGENT;
import static dev.roundtrip.redis.TestLink.eventually;
import static dev.roundtrip.redis.TestLink.result;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.roundtrip.testing.FaultProxy;
import dev.roundtrip.testing.RedisCluster;
import dev.roundtrip.testing.RedisSentinelGroup;
import dev.roundtrip.testing.RedisServer;
import io.smallrye.mutiny.Uni;
import io.vertx.redis.client.Command;
import io.vertx.redis.client.Request;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RedisFailoverTest {
    private static final String KEY = "rt1:{g7}:count";

    @Test
    void durableWritesShareOneWaitAndAreOnTheReplicaWhenTheyReturn() {
        try (var master = RedisServer.start();
                var replica = master.startReplica();
                var test = new TestLink(master.url(), "timeout=9s")) {
            var writes = Collections.nCopies(500, test.incrementing(KEY, DURABLE));
            result(test.loop().call(() -> Uni.join().all(writes).andFailFast()));

            assertThat(replica.call("GET", KEY)).isEqualTo("500");
            // Each probe sends one too.
            assertThat(master.call("INFO", "commandstats")).containsPattern("cmdstat_wait:calls=\\d,");
            assertThat(master.call("KEYS", "*")).isEqualTo(KEY);

            master.call("SCRIPT", "FLUSH");
            assertThat(test.increment(KEY, DURABLE)).isEqualTo(501);
            assertThat(replica.call("GET", KEY)).isEqualTo("501");
        }
    }

    @Test
    void aSilentReplicaFailsDurableWritesAloneUntilTheMasterServesWithoutIt() {
        try (var master = RedisServer.start();
                var replica = master.startReplica();
                var test = new TestLink(master.url(), "timeout=1500ms")) {
            replica.freeze();
            test.increment(KEY, PLAIN);
            // As when a commit whose reply was lost is repeated, and finds that it has nothing left to write.
            var repeat = Script.of("repeat", "return redis.call('GET', KEYS[1])");
            var durable =
                    test.link().run(repeat, List.of(KEY), List.of(), DURABLE).subscribeAsCompletionStage();
            eventually().until(() -> master.call("INFO", "clients").contains("blocked_clients:1"));

            assertThat(test.increment(KEY, PLAIN)).isEqualTo(2);
            assertThat(test.increment(KEY, URGENT)).isEqualTo(3);
            assertThat(durable).isNotDone();
            assertThatThrownBy(durable::join)
                    .cause()
                    .isInstanceOf(RedisUnavailable.class)
                    .hasMessageContaining("0 of 1 replicas");
            eventually().until(() -> test.increment(KEY, DURABLE) > 3);
        }
    }

    @Test
    void aMasterThatWasDemotedIsLeftForTheOneItsNameNowPointsTo() throws IOException {
        try (var former = RedisServer.start();
                var next = RedisServer.start();
                var name = new FaultProxy(former.port());
                var test = new TestLink("redis://" + name.address())) {
            test.increment(KEY, PLAIN);
            name.pointTo(next.port());
            former.call("REPLICAOF", RedisServer.HOST, String.valueOf(next.port()));

            eventually().until(() -> test.increment("after", PLAIN) == 1);
            assertThat(next.call("GET", "after")).isEqualTo("1");
        }
    }

    @Test
    void writesAndTheSubscriptionFollowASentinelFailoverThoughTheFirstSentinelIsSilent() {
        try (var group = new RedisSentinelGroup();
                var test = new TestLink(group.url(), "timeout=1s")) {
            var heard = test.listen("wake");
            long acknowledged = eventually().until(() -> test.increment(KEY, DURABLE), count -> true);

            group.sentinels().get(0).freeze();
            group.failOver();

            assertThat(eventually().until(() -> test.increment(KEY, DURABLE), count -> true))
                    .isEqualTo(acknowledged + 1);
            eventually().until(() -> heard.contains(TestLink.SUBSCRIBED));
            test.awaitDelivery("wake", heard, "after the failover");
            eventually().until(() -> test.health().refusal() == null);
        }
    }

    @Test
    void aLinkThatSleptThroughAFailoverWritesNothingToTheFormerMaster() {
        try (var group = new RedisSentinelGroup();
                var test = new TestLink(group.url(), "timeout=2s")) {
            eventually().until(() -> test.increment(KEY, DURABLE) > 0);
            var pause = new CompletableFuture<Void>();
            RedisServer former;
            test.loop().execute(pause::join);
            try {
                former = group.failOver();
                group.sentinels().forEach(RedisServer::freeze);
                former.restart();
            } finally {
                pause.complete(null);
            }

            for (var mode : List.of(URGENT, URGENT, PLAIN, DURABLE)) {
                assertThatThrownBy(() -> test.increment("late", mode)).isInstanceOf(RedisUnavailable.class);
            }
            assertThat(former.isMaster()).isTrue();
            assertThat(former.call("EXISTS", "late")).isEqualTo("0");
            group.sentinels().forEach(RedisServer::thaw);
            eventually().until(() -> test.increment("late", DURABLE) > 0);
        }
    }

    @Test
    void aClusterServesEveryShardAndKeepsDurableWritesThroughAFailover() {
        var keys =
                IntStream.range(0, 48).mapToObj(i -> "rt1:{g" + i + "}:count").toList();
        try (var cluster = new RedisCluster();
                var test = new TestLink(cluster.url())) {
            var heard = test.listen("wake");
            keys.forEach(key -> assertThat(test.increment(key, DURABLE)).isEqualTo(1));
            for (var master : cluster.masters()) {
                // The mark that precedes each WAIT is the only SET.
                assertThat(master.call("INFO", "commandstats")).contains("cmdstat_set:");
                master.call("SCRIPT", "FLUSH");
            }
            keys.forEach(key -> assertThat(test.increment(key, DURABLE)).isEqualTo(2));

            // The first seed's shard: the link loses its source of the topology too.
            var firstShard = cluster.masters().get(0);
            var lost = keys.stream()
                    .filter(key -> cluster.shardOf(key).contains(firstShard))
                    .toList();
            var spared =
                    keys.stream().filter(key -> !lost.contains(key)).findFirst().orElseThrow();
            firstShard.kill();
            assertThatThrownBy(() -> test.increment(lost.get(0), DURABLE)).isInstanceOf(RedisUnavailable.class);
            assertThat(test.increment(spared + ":lease", URGENT)).isEqualTo(1);

            eventually().until(() -> test.increment(lost.get(0) + ":probe", DURABLE) > 0);
            for (var key : keys) {
                var get = test.link().send(key, Request.cmd(Command.GET).arg(key));
                assertThat(eventually().until(() -> result(get), reply -> true)).hasToString("2");
            }
            test.awaitDelivery("wake", heard, "after the failover");
            eventually().until(() -> test.health().refusal() == null);
        }
    }
}
