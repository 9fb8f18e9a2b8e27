package dev.roundtrip.redis.driver;

import dev.roundtrip.runtime.Scheduler.Timer;
import io.vertx.redis.client.Command;
import io.vertx.redis.client.RedisConnection;
import io.vertx.redis.client.Request;
import io.vertx.redis.client.Response;
import io.vertx.redis.client.ResponseType;
import java.util.function.Consumer;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** Stays subscribed to one channel, on a connection of its own, for as long as the link is open. */
public final class Subscription {
    private static final Logger LOG = Logger.getLogger(Subscription.class);

    private final Connector connector;
    private final Topology topology;
    private final String channel;
    private final Consumer<byte[]> onMessage;
    private final Runnable onSubscribed;
    private final long patience;
    private final Timer clock;
    private @Nullable Subscriber current;

    public Subscription(
            Connector connector, Topology topology, String channel, Consumer<byte[]> onMessage, Runnable onSubscribed) {
        this.connector = connector;
        this.topology = topology;
        this.channel = channel;
        this.onMessage = onMessage;
        this.onSubscribed = onSubscribed;
        patience = Math.max(4, connector.timeoutMillis() / Topology.TICK_MILLIS);
        clock = connector.loop().every(Topology.TICK_MILLIS, this::tick);
    }

    public void tick() {
        if (current != null) {
            current.tick();
        }
        if (topology.isClosed()) {
            clock.cancel();
        } else if (current == null) {
            var node = topology.masterOfChannel(channel);
            if (node != null) {
                var attempt = new Subscriber(node);
                current = attempt;
                connector.connect(node.address()).onComplete(attempt::connected, cause -> attempt.end());
            }
        }
    }

    /** The life of one connection. */
    private final class Subscriber {
        private final Node node;
        private @Nullable RedisConnection connection;
        private boolean confirmed;
        private int silentTicks;

        Subscriber(Node node) {
            this.node = node;
        }

        void connected(RedisConnection opened) {
            if (current != this) {
                Connector.discard(opened);
                return;
            }
            connection = opened.handler(this::received)
                    .exceptionHandler(cause -> end())
                    .endHandler(ended -> end());
            subscribe();
        }

        void tick() {
            if (++silentTicks > patience || node.outage() != null) {
                end();
            } else if (silentTicks == patience / 2) {
                // Subscribing again is the heartbeat: the client would take a message for the answer to a PING.
                subscribe();
            }
        }

        void end() {
            if (current == this) {
                current = null;
                if (connection != null) {
                    Connector.discard(connection);
                }
            }
        }

        private void subscribe() {
            if (connection != null) {
                connection.send(Request.cmd(Command.SUBSCRIBE).arg(channel));
            }
        }

        private void received(Response push) {
            if (push.type() == ResponseType.ERROR) {
                LOG.warnf("Redis at %s refused the subscription to %s: %s", node.address(), channel, push);
                return;
            }
            silentTicks = 0;
            // Not from within the client's parser, which a listener that throws would leave halfway through a reply.
            if ("message".equals(push.get(0).toString())) {
                connector.loop().later(() -> onMessage.accept(push.get(2).toBytes()));
            } else if (!confirmed) {
                confirmed = true;
                connector.loop().later(onSubscribed);
            }
        }
    }
}
