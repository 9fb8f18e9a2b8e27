package dev.roundtrip.redis.driver;

import dev.roundtrip.redis.Address;
import dev.roundtrip.redis.RedisLink;
import dev.roundtrip.redis.RedisUnavailable;
import io.vertx.core.Future;
import io.vertx.redis.client.Command;
import io.vertx.redis.client.Request;
import io.vertx.redis.client.Response;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** One master: its connections, and what the last probe found. While it is down or unfit, commands fail at once. */
public final class Node {
    private static final Logger LOG = Logger.getLogger(Node.class);

    private final Address address;
    private final int replicasWanted;
    private final long graceNanos;
    private final ReconnectingConnection plain;
    private final ReconnectingConnection urgent;
    private final ReplicatedWrites replicated;
    private final Supplier<Inspection> newInspection;
    private Inspection inspection;
    private ServerInfo info = new ServerInfo(Map.of());
    private @Nullable RedisUnavailable outage;
    private @Nullable String fault;
    private int replicasToAwait;
    private @Nullable Long replicaMissedAt;
    private boolean probing;

    Node(
            Connector connector,
            Address address,
            Supplier<Future<Void>> stillMaster,
            int replicasWanted,
            Supplier<Inspection> newInspection) {
        this.newInspection = newInspection;
        inspection = newInspection.get();
        this.address = address;
        this.replicasWanted = replicasWanted;
        graceNanos = TimeUnit.MILLISECONDS.toNanos(connector.timeoutMillis());
        plain = new ReconnectingConnection(connector, address, stillMaster);
        urgent = new ReconnectingConnection(connector, address, stillMaster);
        replicated = new ReplicatedWrites(
                connector, address, new ReconnectingConnection(connector, address, stillMaster), this::replicasToAwait);
        outage = new RedisUnavailable(address, "has not answered yet");
    }

    public Address address() {
        return address;
    }

    public ServerInfo info() {
        return info;
    }

    @Nullable
    RedisUnavailable outage() {
        return outage;
    }

    /** What must be changed before this server can be used, if anything. */
    @Nullable
    public String fault() {
        return fault;
    }

    public Future<Response> run(ScriptCall call, RedisLink.Mode mode) {
        if (mode == RedisLink.Mode.URGENT) {
            return urgent.open().run(call);
        }
        if (outage != null) {
            return Future.failedFuture(outage);
        }
        return mode == RedisLink.Mode.DURABLE && replicasToAwait > 0
                ? replicated.run(call)
                : plain.open().run(call);
    }

    public Future<Response> send(Request request) {
        return outage != null ? Future.failedFuture(outage) : plain.open().send(request);
    }

    /** Checks the server over the urgent connection, so that our own backlog is not mistaken for an outage. */
    void probe() {
        if (probing) {
            return;
        }
        probing = true;
        var connection = urgent.open();
        connection
                .send(Request.cmd(Command.INFO))
                .compose(reply -> inspect(ServerInfo.parse(reply.toString()), connection))
                .onComplete(ignored -> probing = false)
                .onComplete(fit -> learn(), this::probeFailed);
    }

    void close(String trouble) {
        outage = new RedisUnavailable(address, trouble);
        plain.close(trouble);
        urgent.close(trouble);
        replicated.close(trouble);
    }

    private int replicasToAwait() {
        return replicasToAwait;
    }

    private Future<Void> inspect(ServerInfo latest, PipelinedConnection connection) {
        if (!latest.runId().equals(info.runId())) {
            inspection = newInspection.get();
        }
        info = latest;
        return inspection.run(latest, connection);
    }

    private void probeFailed(Throwable cause) {
        if (cause instanceof Inspection.Unfit) {
            fault = String.valueOf(cause.getMessage());
            outage = new RedisUnavailable(fault);
        } else {
            outage = cause instanceof RedisUnavailable unavailable
                    ? unavailable
                    : new RedisUnavailable(address, "answered INFO with " + cause.getMessage());
        }
    }

    private void learn() {
        fault = null;
        if (info.isLoading()) {
            close("is loading its data");
        } else if (!info.isMaster()) {
            // A new connection looks the name up again, which is how hosted services point to a new master.
            close("is not a master");
        } else {
            outage = null;
            countReplicas(Math.min(replicasWanted, info.liveReplicas()));
        }
    }

    /**
     * A replica that left may have been promoted, so we go on waiting for it until we would have heard of that. The
     * time runs from when it is first missed, so that neither an outage nor a pause of this process uses it up.
     */
    private void countReplicas(int live) {
        long now = System.nanoTime();
        if (live >= replicasToAwait || (replicaMissedAt != null && now - replicaMissedAt > graceNanos)) {
            if (live < replicasToAwait) {
                LOG.warnf(
                        "Redis at %s lost a replica, so durable writes now wait for %d, not %d. A failover may lose them.",
                        address, live, replicasToAwait);
            }
            replicasToAwait = live;
            replicaMissedAt = null;
        } else if (replicaMissedAt == null) {
            replicaMissedAt = now;
        }
    }
}
