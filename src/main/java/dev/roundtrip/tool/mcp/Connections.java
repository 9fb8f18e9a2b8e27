package dev.roundtrip.tool.mcp;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.Scheduler;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/**
 * The connections to one server. In the stateless revision one serves every caller. A session can hold state and a
 * login, so in the other revisions each caller has its own.
 */
final class Connections {
    private static final int MAX_SESSIONS = 10_000;
    private static final Duration IDLE = Duration.ofMinutes(10);

    private final Handshake handshake;
    private final AtomicReference<@Nullable Connection> stateless = new AtomicReference<>();
    private final Cache<String, ServerSession> sessions = Caffeine.newBuilder()
            .maximumSize(MAX_SESSIONS)
            .expireAfterAccess(IDLE)
            .scheduler(Scheduler.systemScheduler())
            .<String, ServerSession>removalListener((identity, session, cause) -> {
                if (session != null) {
                    session.release();
                }
            })
            .build();

    Connections(Handshake handshake) {
        this.handshake = handshake;
    }

    /** The work gets a connection, and a way to discard it so that the next request begins with a handshake. */
    <T> Mono<T> use(McpCaller caller, BiFunction<Connection, Runnable, Mono<T>> work) {
        return Mono.defer(() -> {
            Connection shared = stateless.get();
            return shared != null
                    ? work.apply(shared, () -> stateless.compareAndSet(shared, null))
                    : Mono.using(() -> retain(caller), session -> session.use(work), ServerSession::release);
        });
    }

    private ServerSession retain(McpCaller caller) {
        return sessions.asMap()
                .compute(
                        caller.identity(),
                        (identity, known) -> (known == null ? new ServerSession(caller) : known).retained());
    }

    /** A session with the server. It is ended once it has left the cache and no request is using it. */
    private final class ServerSession {
        private final McpCaller owner;
        private final Mono<Connection> connected;
        private final AtomicInteger users = new AtomicInteger(1);

        ServerSession(McpCaller owner) {
            this.owner = owner.unwatched();
            // The handshake serves every call that waits for it, so it outlives the one that began it.
            connected = handshake
                    .connect(this.owner)
                    .doOnNext(this::shareIfStateless)
                    .doOnError(failure -> leaveCache())
                    .cache();
        }

        <T> Mono<T> use(BiFunction<Connection, Runnable, Mono<T>> work) {
            return connected.flatMap(connection -> work.apply(connection, () -> {
                stateless.compareAndSet(connection, null);
                leaveCache();
            }));
        }

        ServerSession retained() {
            users.incrementAndGet();
            return this;
        }

        void release() {
            if (users.decrementAndGet() == 0) {
                connected
                        .flatMap(connection -> connection.end(owner))
                        .onErrorComplete()
                        .subscribe();
            }
        }

        private void shareIfStateless(Connection connection) {
            if (connection.isStateless()) {
                stateless.set(connection);
                leaveCache();
            }
        }

        private void leaveCache() {
            sessions.asMap().remove(owner.identity(), this);
        }
    }
}
