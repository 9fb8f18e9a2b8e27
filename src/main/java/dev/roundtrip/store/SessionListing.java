package dev.roundtrip.store;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.roundtrip.json.Json;
import dev.roundtrip.log.SessionKey;
import dev.roundtrip.log.SessionState;
import dev.roundtrip.log.SessionSummary;
import dev.roundtrip.problem.Problem;
import dev.roundtrip.redis.RedisLink;
import dev.roundtrip.runtime.EventLoop;
import io.smallrye.mutiny.Uni;
import io.vertx.redis.client.Command;
import io.vertx.redis.client.Request;
import jakarta.inject.Singleton;
import java.util.Base64;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.jspecify.annotations.Nullable;

/** A tenant's sessions, newest first. A page costs the same however many there are. */
@Singleton
public final class SessionListing {
    private static final Pattern MEMBER = Pattern.compile("\\d{13}:[!-~]{1,128}");

    @Schema(name = "SessionPage")
    public record Page(
            List<SessionSummary> sessions, @Nullable String nextCursor) {}

    private final RedisLink redis;
    private final EventLoop loop;

    SessionListing(RedisLink redis, EventLoop loop) {
        this.redis = redis;
        this.loop = loop;
    }

    /** The session's member in the sorted sets. Members sort by creation time, since that always has 13 digits. */
    static String member(SessionState session) {
        return session.created().at() + ":" + session.key().id();
    }

    public Uni<Optional<SessionSummary>> summary(SessionKey key) {
        String hash = Keys.session(key);
        return loop.call(() -> redis.send(hash, Request.cmd(Command.HGET, hash, "summary"))
                .map(reply -> Optional.ofNullable(reply).map(json -> Json.read(json.toBytes(), SessionSummary.class))));
    }

    public Uni<Page> page(String tenant, boolean waiting, @Nullable String cursor, int limit) {
        String before = cursor == null ? "+" : "(" + decode(cursor);
        return loop.call(() -> Uni.join()
                .all(IntStream.range(0, Keys.PARTITIONS)
                        .mapToObj(partition ->
                                waiting ? Keys.waiting(partition, tenant) : Keys.sessions(partition, tenant))
                        .map(index -> members(index, before, limit + 1))
                        .toList())
                .andFailFast()
                .chain(partitions -> pageOf(tenant, newest(partitions, limit + 1), limit)));
    }

    private Uni<List<String>> members(String index, String before, int count) {
        return redis.send(index, Request.cmd(Command.ZRANGE, index, before, "-", "BYLEX", "REV", "LIMIT", 0, count))
                .map(RedisStore::strings);
    }

    private static List<String> newest(List<List<String>> partitions, int count) {
        return partitions.stream()
                .flatMap(List::stream)
                .sorted(Comparator.reverseOrder())
                .limit(count)
                .toList();
    }

    private Uni<Page> pageOf(String tenant, List<String> members, int limit) {
        if (members.isEmpty()) {
            return Uni.createFrom().item(new Page(List.of(), null));
        }
        String next = members.size() > limit ? encode(members.get(limit - 1)) : null;
        return Uni.join()
                .all(members.stream()
                        .limit(limit)
                        .map(member -> summary(new SessionKey(tenant, member.substring(member.indexOf(':') + 1))))
                        .toList())
                .andFailFast()
                .map(found -> new Page(found.stream().flatMap(Optional::stream).toList(), next));
    }

    static String encode(String member) {
        return Base64.getUrlEncoder().withoutPadding().encodeToString(member.getBytes(US_ASCII));
    }

    static String decode(String cursor) {
        try {
            String member = new String(Base64.getUrlDecoder().decode(cursor), US_ASCII);
            if (MEMBER.matcher(member).matches()) {
                return member;
            }
        } catch (IllegalArgumentException notBase64) {
            // Refused below.
        }
        throw Problem.invalid("invalid_cursor", "`cursor` must be the `next_cursor` of an earlier page.");
    }
}
