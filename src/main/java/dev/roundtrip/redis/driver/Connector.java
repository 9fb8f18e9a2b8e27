package dev.roundtrip.redis.driver;

import dev.roundtrip.redis.Address;
import dev.roundtrip.redis.ClientSetup;
import dev.roundtrip.redis.RedisSettings;
import dev.roundtrip.redis.RedisUrl;
import dev.roundtrip.runtime.EventLoop;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.redis.client.Command;
import io.vertx.redis.client.Redis;
import io.vertx.redis.client.RedisConnection;
import io.vertx.redis.client.RedisOptions;
import io.vertx.redis.client.Request;
import jakarta.inject.Singleton;
import java.util.HashMap;
import java.util.Map;

/**
 * Opens connections, each to one server. The client's own Cluster and Sentinel modes are not used: the first cannot
 * connect while any node is down, and both wait for ever on a seed that is silent.
 */
@Singleton
public final class Connector {
    private final Vertx vertx;
    private final EventLoop loop;
    private final ClientSetup setup;
    private final long timeoutMillis;
    private final Map<Address, Redis> clients = new HashMap<>();

    public Connector(Vertx vertx, EventLoop loop, Redis first, ClientSetup setup, RedisSettings settings) {
        this.vertx = vertx;
        this.loop = loop;
        this.setup = setup;
        this.timeoutMillis = settings.timeout().toMillis();
        clients.put(setup.url().seeds().get(0), first);
    }

    public EventLoop loop() {
        return loop;
    }

    RedisUrl url() {
        return setup.url();
    }

    public long timeoutMillis() {
        return timeoutMillis;
    }

    Future<RedisConnection> connect(Address address) {
        try {
            return clients.computeIfAbsent(
                            address, at -> Redis.createClient(vertx, setup.configure(new RedisOptions(), at)))
                    .connect();
        } catch (RuntimeException e) {
            // Its message could quote the connection string.
            return Future.failedFuture(
                    "the client refused the address (" + e.getClass().getSimpleName() + ")");
        }
    }

    /** Closes the socket. The pool would keep it for reuse, unless it has seen a pub/sub command. */
    static void discard(RedisConnection connection) {
        connection.exceptionHandler(ignored -> {}).endHandler(null).handler(ignored -> {});
        connection.send(Request.cmd(Command.UNSUBSCRIBE));
        connection.close();
    }
}
