package dev.roundtrip.store;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import dev.roundtrip.json.Json;
import dev.roundtrip.log.SessionKey;
import dev.roundtrip.log.SessionLog;
import dev.roundtrip.redis.RedisLink;
import dev.roundtrip.redis.RedisLink.Mode;
import dev.roundtrip.redis.Script;
import io.smallrye.mutiny.Uni;
import io.vertx.redis.client.Response;
import jakarta.inject.Singleton;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** The Lua scripts, each as a method. Their files say what they do. */
@Singleton
final class RedisStore {
    private static final Script COMMIT = script("commit.lua");
    private static final Script READ = script("read.lua");
    private static final Script DUE = script("due.lua");
    private static final Script CLAIM = script("claim.lua");
    private static final Script RENEW = script("renew.lua");
    private static final Script DELETE = script("delete.lua");
    private static final Script HEARTBEAT = script("heartbeat.lua");

    enum CommitResult {
        COMMITTED,
        REPEATED,
        CONFLICT,
        FENCED
    }

    /** Some entries of a log. The head and the length describe the whole log, not just these entries. */
    record LogPage(
            String head, int length, String owner, Map<String, String> credentials, List<Commit.Stored> entries) {}

    private record Credentials(@JsonValue Map<String, String> byTurn) {
        @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
        Credentials {}
    }

    private final RedisLink redis;
    private final Replica replica;

    RedisStore(RedisLink redis, Replica replica) {
        this.redis = redis;
        this.replica = replica;
    }

    Uni<CommitResult> commit(Session session, List<byte[]> arguments, boolean durable) {
        return redis.run(COMMIT, session.keys(), arguments, durable ? Mode.DURABLE : Mode.PLAIN)
                .map(reply -> word(CommitResult.class, reply));
    }

    /** Empty if the log in Redis does not begin with the one that the session holds. */
    Uni<Optional<LogPage>> read(Session session, int from, boolean watch) {
        return read(session, from, watch ? replica.id() : "", Mode.PLAIN);
    }

    /** Whether Redis, and the replicas that durable writes wait for, have all that the session holds. */
    Uni<Boolean> hasDurably(Session session) {
        return read(session, session.log().length(), "", Mode.DURABLE).map(Optional::isPresent);
    }

    private Uni<Optional<LogPage>> read(Session session, int from, String watcher, Mode mode) {
        SessionLog known = session.log();
        var arguments = ascii(known.head(), known.length(), from, watcher, 6 * replica.leaseMillis());
        return redis.run(READ, session.keys(), arguments, mode)
                .map(reply -> Optional.ofNullable(reply).map(RedisStore::page));
    }

    Uni<List<SessionKey>> due(int partition, int limit) {
        return redis.run(DUE, List.of(Keys.due(partition)), ascii(limit), Mode.PLAIN)
                .map(reply -> strings(reply).stream().map(SessionKey::parse).toList());
    }

    Uni<SessionStore.Claim> claim(Session session, String token) {
        return redis.run(CLAIM, session.keys(), ascii(session.key().name(), token, replica.leaseMillis()), Mode.PLAIN)
                .map(reply -> word(SessionStore.Claim.class, reply));
    }

    /**
     * Renews leases that are all in one partition. For each it gives the id of the session's last commit, or an empty
     * string if the lease is lost.
     */
    Uni<List<String>> renew(int partition, List<Lease> leases) {
        var keys = new ArrayList<>(List.of(Keys.due(partition)));
        var arguments = ascii(replica.leaseMillis());
        for (Lease lease : leases) {
            keys.add(Keys.session(lease.session().key()));
            arguments.addAll(ascii(lease.session().key().name(), lease.token()));
        }
        return redis.run(RENEW, keys, arguments, Mode.URGENT).map(RedisStore::strings);
    }

    Uni<Boolean> delete(Session session, String expectedHead) {
        return redis.run(DELETE, session.keys(), ascii(session.key().name(), expectedHead, replica.id()), Mode.DURABLE)
                .map(Response::toBoolean);
    }

    Uni<List<byte[]>> heartbeat(byte[] last, byte[] announcement) {
        var arguments = new ArrayList<>(List.of(last, announcement));
        arguments.addAll(ascii(replica.leaseMillis()));
        return redis.run(HEARTBEAT, List.of(Keys.replicas()), arguments, Mode.URGENT)
                .map(reply -> reply.stream().map(Response::toBytes).toList());
    }

    static List<byte[]> ascii(Object... values) {
        var bytes = new ArrayList<byte[]>(values.length);
        for (Object value : values) {
            bytes.add(value.toString().getBytes(US_ASCII));
        }
        return bytes;
    }

    static List<String> strings(Response reply) {
        return reply.stream().map(Response::toString).toList();
    }

    private static LogPage page(Response reply) {
        return new LogPage(
                reply.get(0).toString(),
                reply.get(4).toInteger(),
                reply.get(1).toString(),
                Json.read(reply.get(2).toBytes(), Credentials.class).byTurn(),
                reply.get(3).stream()
                        .map(entry -> Commit.Stored.decode(entry.toBytes()))
                        .toList());
    }

    private static <E extends Enum<E>> E word(Class<E> words, Response reply) {
        return Enum.valueOf(words, reply.toString().toUpperCase(Locale.ROOT));
    }

    private static Script script(String name) {
        return Script.of(
                name,
                Script.load(RedisStore.class, "prelude.lua").source()
                        + Script.load(RedisStore.class, name).source());
    }
}
