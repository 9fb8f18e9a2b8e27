package dev.roundtrip.redis.driver;

import dev.roundtrip.redis.Address;
import dev.roundtrip.redis.RedisUnavailable;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.redis.client.Command;
import io.vertx.redis.client.Request;
import io.vertx.redis.client.Response;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntSupplier;

/**
 * Runs scripts and waits until replicas have their writes. WAIT holds up all that follows it, so these have a
 * connection of their own and go in groups: one WAIT a group, one group at a time.
 */
final class ReplicatedWrites {
    /**
     * WAIT covers only what precedes this connection's last write, and a script may write nothing. This one leaves no
     * key, and its first command lets it pass at the memory limit.
     */
    private static final String MARK =
            "redis.call('DEL', KEYS[1]) redis.call('SET', KEYS[1], '') return redis.call('DEL', KEYS[1])";

    private record Write(ScriptCall call, Promise<Response> reply) {}

    private final Connector connector;
    private final Address address;
    private final ReconnectingConnection server;
    private final IntSupplier replicas;
    private List<Write> next = new ArrayList<>();
    private boolean busy;

    ReplicatedWrites(Connector connector, Address address, ReconnectingConnection server, IntSupplier replicas) {
        this.connector = connector;
        this.address = address;
        this.server = server;
        this.replicas = replicas;
    }

    Future<Response> run(ScriptCall call) {
        var write = new Write(call, Promise.promise());
        next.add(write);
        if (!busy) {
            busy = true;
            connector.loop().later(this::sendGroup);
        }
        return write.reply().future();
    }

    void close(String trouble) {
        takeGroup().forEach(write -> write.reply().fail(new RedisUnavailable(address, trouble)));
        server.close(trouble);
    }

    private List<Write> takeGroup() {
        var group = next;
        next = new ArrayList<>();
        return group;
    }

    private void sendGroup() {
        var group = takeGroup();
        busy = !group.isEmpty();
        if (!busy) {
            return;
        }
        var connection = server.open();
        var replies = group.stream().map(write -> connection.run(write.call())).toList();
        var replicated = awaitReplicas(connection, group.get(0).call().keys().get(0));
        for (int i = 0; i < group.size(); i++) {
            replies.get(i)
                    .compose(reply -> replicated.map(reply))
                    .onComplete(group.get(i).reply());
        }
        replicated.onComplete(ignored -> {
            if (connection.isClosed()) {
                // Those in line have used up their time too.
                close("failed the writes ahead of this one");
            }
            connector.loop().later(this::sendGroup);
        });
    }

    private Future<Void> awaitReplicas(PipelinedConnection connection, String key) {
        var marked = connection.send(Request.cmd(Command.EVAL, MARK, 1, key + ":wait"));
        int wanted = replicas.getAsInt();
        return connection
                .send(Request.cmd(Command.WAIT).arg(wanted).arg(connector.timeoutMillis() / 3))
                // The writes have run by now, so a refusal is no fault of theirs. The next probe names it.
                .recover(failure -> Future.failedFuture(
                        failure instanceof ErrorReply
                                ? new RedisUnavailable(address, "answered WAIT with " + failure.getMessage())
                                : failure))
                .compose(count -> count.toInteger() >= wanted
                        ? marked.<Void>mapEmpty()
                        : Future.failedFuture(new RedisUnavailable(
                                address, "had the write confirmed by " + count + " of " + wanted + " replicas")));
    }
}
