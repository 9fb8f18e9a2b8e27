package dev.roundtrip.redis.driver;

import dev.roundtrip.redis.Address;
import dev.roundtrip.redis.RedisSettings;
import dev.roundtrip.redis.RedisUrl;
import dev.roundtrip.redis.Script;
import io.vertx.core.Future;
import io.vertx.redis.client.Command;
import io.vertx.redis.client.Request;
import java.util.List;
import java.util.function.Supplier;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** Decides whether one run of one server is fit to keep sessions. A restart calls for a new inspection. */
public final class Inspection {
    private static final Logger LOG = Logger.getLogger(Inspection.class);

    /** Needs the rights that a commit needs, and changes nothing. A commit that lacked one would fail halfway. */
    private static final Script TRIAL = Script.of(
            "trial", "redis.call('TIME') redis.call('DEL', KEYS[1]) return redis.call('PUBLISH', 'rt1:trial', '')");

    private final Address address;
    private final RedisUrl.Deployment kind;
    private final RedisSettings settings;
    private final Supplier<String> ownKey;
    private boolean hadReplica;
    private boolean runsScripts;
    private String lastWarning = "";

    /** {@code ownKey} gives an unused key that this server is the master of. */
    Inspection(Address address, RedisUrl.Deployment kind, RedisSettings settings, Supplier<String> ownKey) {
        this.address = address;
        this.kind = kind;
        this.settings = settings;
        this.ownKey = ownKey;
    }

    /** Fails with {@link Unfit} if something must be changed. */
    Future<Void> run(ServerInfo info, PipelinedConnection connection) {
        var fault = faultInSetup(info, kind);
        if (fault != null) {
            return unfit(fault);
        }
        // Neither shows its append-only file reliably: Redis turns it off while it loads data.
        if (info.isLoading() || !info.isMaster()) {
            return Future.succeededFuture();
        }
        return requireDurability(info, connection)
                .compose(durable -> requireScripts(connection))
                .compose(scripts -> requireWait(info, connection));
    }

    public static @Nullable String faultInSetup(ServerInfo info, RedisUrl.Deployment kind) {
        if (info.isOlderThan(6, 2)) {
            return "has the version " + info.version() + ". Use Redis 6.2 or newer, or Valkey.";
        }
        if (info.mayEvictAnyKey()) {
            return "may evict sessions, as its maxmemory-policy is " + info.evictionPolicy()
                    + ". Set maxmemory-policy to noeviction, or turn eviction off at your provider.";
        }
        if (info.isClustered() && kind != RedisUrl.Deployment.CLUSTER) {
            return "is a cluster node. Begin REDIS_URL with redis+cluster:// or rediss+cluster://.";
        }
        return null;
    }

    /** A master that has had a replica stays fit without one, since it must serve while the replica is replaced. */
    private Future<Void> requireDurability(ServerInfo info, PipelinedConnection connection) {
        hadReplica |= info.liveReplicas() > 0;
        if (!settings.requireDurable() || info.hasAppendOnlyFile()) {
            return Future.succeededFuture();
        }
        return (hadReplica ? Future.succeededFuture(true) : replicatedLately(info, connection)).compose(replicated -> {
            hadReplica = replicated;
            if (!replicated) {
                return unfit("reports neither an append-only file nor a replica, so a restart can lose sessions and"
                        + " repeat tool calls. Set appendonly to yes in Redis. If you accept that loss, or your"
                        + " provider is durable by other means, set ROUNDTRIP_REDIS_REQUIRE_DURABLE=false.");
            }
            warnOnce(info.liveReplicas() > 0 ? "no append-only file" : "no append-only file and no replica at present");
            return Future.succeededFuture();
        });
    }

    /**
     * Redis keeps a replication backlog for an hour after its last replica has left, or after its own promotion. A
     * backup by {@code redis-cli --rdb} leaves one too, but it asks with SYNC where a replica asks with PSYNC.
     */
    private static Future<Boolean> replicatedLately(ServerInfo info, PipelinedConnection connection) {
        if (!info.hasReplicationBacklog() || info.wasPromoted()) {
            return Future.succeededFuture(info.hasReplicationBacklog());
        }
        return connection
                .send(Request.cmd(Command.INFO).arg("commandstats"))
                .map(reply -> ServerInfo.parse(reply.toString()))
                .map(commands -> commands.hasRun("psync") || !commands.hasRun("sync"));
    }

    private Future<Void> requireScripts(PipelinedConnection connection) {
        if (runsScripts) {
            return Future.succeededFuture();
        }
        var trial = connection.run(new ScriptCall(TRIAL, List.of(ownKey.get()), List.of(), true));
        return require(
                trial.onSuccess(reply -> runsScripts = true),
                connection,
                "refuses a script like those that store sessions (%s). Give the user in REDIS_URL the rights that"
                        + " docs/redis.md lists.");
    }

    /** Waiting for no replica returns at once. */
    private Future<Void> requireWait(ServerInfo info, PipelinedConnection connection) {
        if (settings.replicas() == 0 || info.liveReplicas() == 0) {
            return Future.succeededFuture();
        }
        return require(
                connection.send(Request.cmd(Command.WAIT).arg(0).arg(1)),
                connection,
                "has a replica but refuses WAIT (%s), so no write can be confirmed on the replica. Allow WAIT, or set"
                        + " ROUNDTRIP_REDIS_REPLICAS=0 to go without that confirmation.");
    }

    /** A server that is only full or busy has not refused the command, and is asked again at the next probe. */
    private Future<Void> require(Future<?> command, PipelinedConnection connection, String fault) {
        return command.<Void>mapEmpty().recover(failure -> {
            if (failure instanceof ErrorReply) {
                return unfit(
                        fault.formatted(String.valueOf(failure.getMessage()).strip()));
            }
            return connection.isClosed() ? Future.failedFuture(failure) : Future.succeededFuture();
        });
    }

    private void warnOnce(String lack) {
        if (!lack.equals(lastWarning)) {
            lastWarning = lack;
            LOG.warnf(
                    "Redis at %s has %s, so its restart can lose turns and repeat tool calls. Set appendonly to yes.",
                    address, lack);
        }
    }

    private Future<Void> unfit(String fault) {
        return Future.failedFuture(new Unfit("Redis at " + address + " " + fault));
    }

    /** Its message says what to change. */
    static final class Unfit extends RuntimeException {
        private static final long serialVersionUID = 1;

        Unfit(String message) {
            super(message, null, false, false);
        }
    }
}
