package dev.roundtrip.redis;

import static dev.roundtrip.redis.RedisLink.Mode.DURABLE;
import static dev.roundtrip.redis.RedisLink.Mode.PLAIN;
import static dev.roundtrip.redis.RedisLink.Mode.URGENT;
import static dev.roundtrip.redis.TestLink.eventually;
import static dev.roundtrip.redis.TestLink.result;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.roundtrip.redis.driver.ServerInfo;
import dev.roundtrip.testing.FaultProxy;
import dev.roundtrip.testing.RedisServer;
import io.smallrye.mutiny.Uni;
import io.vertx.redis.client.Command;
import io.vertx.redis.client.Request;
import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class RedisLinkTest {
    private static final String KEY = "rt1:{g7}:count";

    @AutoClose
    private final RedisServer redis = RedisServer.start();

    @AutoClose
    private TestLink test;

    @Test
    void bytesPassUnchangedAndNilIsNull() {
        test = new TestLink(redis.url());
        var bytes = new byte[3_000_000];
        new Random(1).nextBytes(bytes);
        var get = test.link().send(KEY, Request.cmd(Command.GET).arg(KEY));
        assertThat(result(get)).isNull();

        var store = Script.of("store", "redis.call('SET', KEYS[1], ARGV[1])");
        assertThat(result(test.link().run(store, List.of(KEY), List.of(bytes), DURABLE)))
                .isNull();
        assertThat(result(get).toBytes()).isEqualTo(bytes);
    }

    @Test
    void twentyThousandCommandsAtOnceAreAnsweredInOrderOnOneConnection() {
        test = new TestLink(redis.url(), "timeout=20s");
        long connections = stat("total_connections_received");

        assertThat(together(Collections.nCopies(20_000, test.incrementing(KEY, PLAIN))))
                .isEqualTo(LongStream.rangeClosed(1, 20_000).boxed().toList());
        // One is the link's, and one is the one that asks.
        assertThat(stat("total_connections_received")).isEqualTo(connections + 2);
    }

    @Test
    void overloadIsRefusedAtOnceButNeverForAnUrgentCommand() {
        test = new TestLink(redis.url(), "max-in-flight=24", "timeout=20s");
        redis.freeze();
        var plain = LongStream.range(0, 200)
                .mapToObj(i -> test.incrementing(KEY, PLAIN).subscribeAsCompletionStage())
                .toList();
        var urgent = LongStream.range(0, 5000)
                .mapToObj(i -> test.incrementing("lease", URGENT).subscribeAsCompletionStage())
                .toList();

        eventually()
                .untilAsserted(() -> assertThat(plain)
                        .filteredOn(CompletableFuture::isCompletedExceptionally)
                        .hasSize(176));
        assertThatThrownBy(plain.get(199)::join)
                .cause()
                .isInstanceOf(RedisUnavailable.class)
                .hasMessageContaining("overloaded");
        redis.thaw();
        assertThat(urgent.get(4999).join()).isEqualTo(5000);
        assertThat(plain.get(23).join()).isEqualTo(24);
        assertThat(test.increment(KEY, PLAIN)).isEqualTo(25);
    }

    @Test
    void aFlushedScriptCacheGoesUnnoticed() {
        test = new TestLink(redis.url());
        test.increment(KEY, PLAIN);
        redis.call("SCRIPT", "FLUSH");

        assertThat(together(Collections.nCopies(3, test.incrementing(KEY, PLAIN))))
                .containsExactly(2L, 3L, 4L);
    }

    @Test
    void aScriptBugIsNoOutageAndCannotKeepFailingItsNeighbours() {
        test = new TestLink(redis.url());
        var bug = test.link().run(Script.of("bug.lua", "return nothing.at.all"), List.of(KEY), List.of(), PLAIN);
        assertThatThrownBy(() -> result(bug))
                .isInstanceOf(IllegalStateException.class)
                .hasMessageContainingAll("bug.lua", "nothing");

        var outcomes = together(List.of(bug.map(reply -> 0L), test.incrementing(KEY, PLAIN)));
        assertThat(outcomes.get(0)).isInstanceOf(IllegalStateException.class);
        assertThat(outcomes.get(1)).isEqualTo(1L);
    }

    @Test
    void aCommandThatRanBesideARejectedOneIsNotSentAgain() {
        test = new TestLink(redis.url());
        var bug = test.link().send(KEY, Request.cmd(Command.LPOP).arg(KEY)).map(reply -> 0L);

        var outcomes = together(List.of(test.incrementing(KEY, PLAIN), bug));

        assertThat(outcomes.get(0)).isInstanceOf(RedisUnavailable.class);
        assertThat(outcomes.get(1)).asString().contains("IllegalStateException", "WRONGTYPE");
        assertThat(test.increment(KEY, PLAIN)).isEqualTo(2);
    }

    @Test
    void aWithheldReplyEndsAtTheDeadlineAndTheCommandIsNotSentAgain() throws IOException {
        try (var proxy = new FaultProxy(redis.port())) {
            test = new TestLink("redis://" + proxy.address(), "timeout=400ms");
            eventually().until(() -> test.increment("warm", PLAIN) > 0);
            proxy.withholdReplies();

            assertThatThrownBy(() -> test.increment(KEY, PLAIN))
                    .isInstanceOf(RedisUnavailable.class)
                    .hasMessageContaining("did not answer within 400 ms");
            assertThatThrownBy(() -> test.increment("lease", URGENT)).isInstanceOf(RedisUnavailable.class);
            eventually().until(() -> test.health().refusal() != null);

            proxy.passReplies();
            eventually().until(() -> test.increment("warm", PLAIN) > 0);
            assertThat(redis.call("GET", KEY)).isEqualTo("1");
            eventually().alias("silent connections are closed").until(() -> proxy.openConnections() == 2);
        }
    }

    @Test
    void aCutConnectionFailsWhatWasInFlightAndIsReplaced() throws IOException {
        try (var proxy = new FaultProxy(redis.port())) {
            test = new TestLink("redis://" + proxy.address(), "timeout=60s");
            test.increment(KEY, PLAIN);
            proxy.withholdReplies();
            var inFlight = test.incrementing(KEY, PLAIN).subscribeAsCompletionStage();
            eventually().until(() -> redis.call("GET", KEY).equals("2"));
            proxy.passReplies();
            proxy.cutConnections();

            assertThatThrownBy(inFlight::join).hasCauseInstanceOf(RedisUnavailable.class);
            assertThat(eventually().until(() -> test.increment(KEY, PLAIN), count -> true))
                    .isEqualTo(3);
        }
    }

    @Test
    void commandsAndTheSubscriptionComeBackAfterARestart() {
        test = new TestLink(redis.url());
        var heard = test.listen("wake");
        test.increment(KEY, DURABLE);

        redis.kill();
        assertThatThrownBy(() -> test.increment(KEY, DURABLE)).isInstanceOf(RedisUnavailable.class);
        redis.restart();

        assertThat(eventually().until(() -> test.increment(KEY, DURABLE), count -> true))
                .isEqualTo(2);
        eventually().until(() -> heard.contains(TestLink.SUBSCRIBED));
        test.awaitDelivery("wake", heard, "after the restart");
    }

    @Test
    void aSubscriptionThatDiedSilentlyIsReplaced() throws IOException {
        try (var proxy = new FaultProxy(redis.port())) {
            test = new TestLink("redis://" + proxy.address(), "timeout=400ms");
            var heard = test.listen("wake");
            proxy.withholdReplies();
            proxy.passReplies();

            eventually().until(() -> heard.contains(TestLink.SUBSCRIBED));
            test.awaitDelivery("wake", heard, "again");
        }
    }

    @Test
    void quietConnectionsOutliveAnIdleLimit() throws IOException {
        try (var proxy = new FaultProxy(redis.port())) {
            proxy.closeIdleAfter(Duration.ofMillis(1600));
            test = new TestLink("redis://" + proxy.address(), "timeout=800ms");
            var heard = test.listen("wake");
            test.increment(KEY, PLAIN);

            eventually().during(Duration.ofSeconds(2)).until(() -> proxy.openConnections() == 3);
            assertThat(heard).isEmpty();
        }
    }

    @Test
    void aListenerThatThrowsStillGetsTheNextMessage() {
        test = new TestLink(redis.url());
        var second = new CompletableFuture<String>();
        test.link()
                .subscribe(
                        "wake",
                        message -> second.complete("number " + Integer.parseInt(new String(message, UTF_8))),
                        () -> List.of("not a number", "2")
                                .forEach(text -> test.link().publish("wake", text.getBytes(UTF_8))));

        assertThat(second).succeedsWithin(Duration.ofSeconds(30)).isEqualTo("number 2");
    }

    /** Issues all in one pass of the event loop; each outcome is a value or an exception. */
    private List<Object> together(List<Uni<Long>> commands) {
        var outcomes = commands.stream()
                .map(command -> command.<Object>map(value -> value).onFailure().recoverWithItem(failure -> failure))
                .toList();
        return result(test.loop().call(() -> Uni.join().all(outcomes).andFailFast()));
    }

    private long stat(String name) {
        return Long.parseLong(
                ServerInfo.parse(redis.call("INFO", "stats")).fields().get(name));
    }
}
