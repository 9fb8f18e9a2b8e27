package dev.roundtrip.redis;

import dev.roundtrip.redis.driver.Connector;
import dev.roundtrip.redis.driver.ErrorReply;
import dev.roundtrip.redis.driver.ScriptCall;
import dev.roundtrip.redis.driver.Subscription;
import dev.roundtrip.redis.driver.Topology;
import io.smallrye.mutiny.Uni;
import io.smallrye.mutiny.subscription.UniEmitter;
import io.vertx.core.Future;
import io.vertx.redis.client.Command;
import io.vertx.redis.client.Request;
import io.vertx.redis.client.Response;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * The service's way to Redis, whether that is one server, a Sentinel group or a cluster. A command is sent each time
 * its Uni is subscribed to, and ends on the event loop: with its RESP2 reply (null for nil), with
 * {@link RedisUnavailable}, or with another exception if the command itself is at fault. A command that may have run is
 * never sent again.
 */
@Singleton
public final class RedisLink {

    /** Modes use different connections: where order matters, wait for one reply before sending the next command. */
    public enum Mode {
        PLAIN,
        /** Succeeds only once the master's replicas, if it has any, have the write too. */
        DURABLE,
        /** Has a connection of its own, and is never refused for load. */
        URGENT
    }

    private final Connector connector;
    private final Topology topology;
    private final int maxInFlight;
    private int inFlight;

    RedisLink(Connector connector, Topology topology, RedisSettings settings) {
        this.connector = connector;
        this.topology = topology;
        this.maxInFlight = settings.maxInFlight();
    }

    /** Runs a script on the master of its keys, of which there is at least one; they share a hash tag. */
    public Uni<Response> run(Script script, List<String> keys, List<byte[]> args, Mode mode) {
        var call = new ScriptCall(script, keys, args, false);
        return submit(
                script.name(),
                mode,
                () -> route(call, mode)
                        .recover(failure -> ErrorReply.isMissingScript(failure)
                                ? route(new ScriptCall(script, keys, args, true), mode)
                                : Future.failedFuture(failure)));
    }

    /** Sends a command that does not block to the master of the key. */
    public Uni<Response> send(String key, Request request) {
        String name = request.command().toString();
        return submit(name, Mode.PLAIN, () -> topology.masterOf(key).send(request));
    }

    /** Best effort: the message is dropped when Redis is away or the link is overloaded. */
    public void publish(String channel, byte[] message) {
        connector.loop().execute(() -> {
            var node = topology.masterOfChannel(channel);
            if (node != null && inFlight < maxInFlight) {
                inFlight++;
                node.send(Request.cmd(Command.PUBLISH).arg(channel).arg(message))
                        .onComplete(ignored -> inFlight--);
            }
        });
    }

    /** Subscribes permanently. Messages may have been missed before each call of {@code onSubscribed}. */
    public void subscribe(String channel, Consumer<byte[]> onMessage, Runnable onSubscribed) {
        connector.loop().execute(() -> new Subscription(connector, topology, channel, onMessage, onSubscribed).tick());
    }

    private Future<Response> route(ScriptCall call, Mode mode) {
        return topology.masterOf(call.keys().get(0)).run(call, mode);
    }

    private Uni<Response> submit(String name, Mode mode, Supplier<Future<Response>> command) {
        return Uni.createFrom()
                .emitter(emitter -> connector.loop().execute(() -> {
                    if (mode != Mode.URGENT && inFlight >= maxInFlight) {
                        emitter.fail(
                                new RedisUnavailable("Redis is overloaded: " + inFlight + " commands are unanswered"));
                        return;
                    }
                    inFlight++;
                    Future<Response> reply =
                            Future.future(promise -> command.get().onComplete(promise));
                    reply.onComplete(outcome -> {
                        inFlight--;
                        if (outcome.succeeded()) {
                            emitter.complete(outcome.result());
                        } else {
                            fail(emitter, name, outcome.cause());
                        }
                    });
                }));
    }

    private void fail(UniEmitter<? super Response> emitter, String name, Throwable cause) {
        if (cause instanceof RedisUnavailable) {
            topology.lookSoon();
            emitter.fail(cause);
        } else {
            emitter.fail(new IllegalStateException(name + " failed: " + cause.getMessage(), cause));
        }
    }
}
