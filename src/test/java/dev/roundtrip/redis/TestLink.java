package dev.roundtrip.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.awaitility.Awaitility.await;

import dev.roundtrip.redis.driver.Connector;
import dev.roundtrip.redis.driver.Topology;
import dev.roundtrip.runtime.EventLoop;
import io.quarkus.redis.runtime.client.config.RedisConfig;
import io.quarkus.runtime.StartupEvent;
import io.quarkus.runtime.configuration.DurationConverter;
import io.smallrye.config.PropertiesConfigSource;
import io.smallrye.config.SmallRyeConfigBuilder;
import io.smallrye.mutiny.Uni;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.redis.client.Redis;
import io.vertx.redis.client.RedisOptions;
import io.vertx.redis.client.Response;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.awaitility.core.ConditionFactory;

/** The link and its health, wired as in the service but without Quarkus. */
public final class TestLink implements AutoCloseable {
    static final Script INCREMENT = Script.load(TestLink.class, "increment.lua");
    static final String SUBSCRIBED = "(subscribed)";

    private final Vertx vertx;
    private final EventLoop loop;
    private final Topology topology;
    private final RedisLink link;
    private final RedisHealth health;

    /** Returns as the service's start would. Settings are written like {@code "timeout=500ms"}. */
    public TestLink(String url, String... settings) {
        var config = settings(url, settings);
        var setup = new ClientSetup(config, () -> Path.of("data"));
        var options = new RedisOptions();
        setup.customize(RedisConfig.DEFAULT_CLIENT_NAME, options);
        vertx = Vertx.vertx(new VertxOptions().setEventLoopPoolSize(1));
        loop = new EventLoop(vertx);
        var connector = new Connector(vertx, loop, Redis.createClient(vertx, options), setup, config);
        topology = new Topology(connector, config);
        link = new RedisLink(connector, topology, config);
        health = new RedisHealth(connector, topology);
        try {
            health.awaitRedis(new StartupEvent());
        } catch (RuntimeException refused) {
            close();
            throw refused;
        }
    }

    static RedisSettings settings(String url, String... settings) {
        var builder = new SmallRyeConfigBuilder()
                .withConverter(Duration.class, 200, new DurationConverter())
                .withMapping(RedisSettings.class)
                .withDefaultValue("roundtrip.redis.url", url);
        for (var setting : settings) {
            var parts = setting.split("=", 2);
            builder.withSources(
                    new PropertiesConfigSource(Map.of("roundtrip.redis." + parts[0], parts[1]), parts[0], 100));
        }
        return builder.build().getConfigMapping(RedisSettings.class);
    }

    static ConditionFactory eventually() {
        return await().pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(20))
                .atMost(Duration.ofSeconds(30))
                .ignoreException(RedisUnavailable.class);
    }

    static <T> T result(Uni<T> work) {
        return work.await().atMost(Duration.ofSeconds(30));
    }

    public EventLoop loop() {
        return loop;
    }

    public RedisLink link() {
        return link;
    }

    public RedisHealth health() {
        return health;
    }

    Uni<Long> incrementing(String key, RedisLink.Mode mode) {
        return link.run(INCREMENT, List.of(key), List.of("1".getBytes(UTF_8)), mode)
                .map(Response::toLong);
    }

    long increment(String key, RedisLink.Mode mode) {
        return result(incrementing(key, mode));
    }

    /** Subscribes; the queue gets each message, and {@link #SUBSCRIBED} for each subscription. */
    BlockingQueue<String> listen(String channel) {
        var heard = new LinkedBlockingQueue<String>();
        link.subscribe(channel, message -> heard.add(new String(message, UTF_8)), () -> heard.add(SUBSCRIBED));
        eventually().until(() -> heard.remove(SUBSCRIBED));
        return heard;
    }

    void awaitDelivery(String channel, BlockingQueue<String> heard, String message) {
        eventually().until(() -> {
            link.publish(channel, message.getBytes(UTF_8));
            return heard.contains(message);
        });
    }

    @Override
    public void close() {
        health.close();
        result(loop.call(() -> {
            topology.close();
            return Uni.createFrom().voidItem();
        }));
        vertx.close().toCompletionStage().toCompletableFuture().join();
    }
}
