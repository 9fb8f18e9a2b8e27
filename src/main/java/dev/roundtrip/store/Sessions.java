package dev.roundtrip.store;

import dev.roundtrip.log.SessionKey;
import dev.roundtrip.runtime.EventLoop;
import io.smallrye.mutiny.Uni;
import jakarta.inject.Singleton;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;

/** The one copy of each session that is in use here, and a cache of those that were, bounded by bytes. */
@Singleton
public final class Sessions {
    public static final int PARTITIONS = Keys.PARTITIONS;

    final RedisStore store;
    final Leases leases;

    final Replica replica;
    private final EventLoop loop;

    private final Map<SessionKey, Session> inUse = new HashMap<>();
    private final IdleSessionCache parked =
            new IdleSessionCache(Runtime.getRuntime().maxMemory() / 16);

    Sessions(RedisStore store, Leases leases, Signals signals, Replica replica, EventLoop loop) {
        this.store = store;
        this.leases = leases;

        this.replica = replica;
        this.loop = loop;
        signals.on(Signal.Changed.class, changed -> ifInUse(changed.session(), Session::refresh));
        signals.onGap(() -> List.copyOf(inUse.values()).forEach(Session::refresh));
    }

    /** This replica's copy of the session, which is empty if it has never read it. The caller must close it. */
    public Session open(SessionKey key) {
        Session session = inUse.computeIfAbsent(key, absent -> {
            Session cached = parked.take(key);
            return cached == null ? new Session(key, this) : cached;
        });
        session.users++;
        return session;
    }

    /** Opens the session, on the event loop, for as long as the work lasts. */
    public <T> Uni<T> using(SessionKey key, Function<Session, Uni<? extends T>> work) {
        return loop.call(() -> {
            Session session = open(key);
            return Uni.createFrom()
                    .<T>deferred(() -> work.apply(session))
                    .onTermination()
                    .invoke(session::close);
        });
    }

    /** The size of the logs of the other sessions that are in use here. */
    public long bytesInUseBesides(SessionKey key) {
        return inUse.values().stream()
                .filter(session -> !session.key().equals(key))
                .mapToLong(session -> session.log().bytes())
                .sum();
    }

    /** Sessions of one partition that are due to be claimed. */
    public Uni<List<SessionKey>> due(int partition, int limit) {
        return store.due(partition, limit);
    }

    /** Replaces this replica's last announcement, and gives those of all live replicas. An empty one withdraws it. */
    public Uni<List<byte[]>> announce(byte[] last, byte[] announcement) {
        return store.heartbeat(last, announcement);
    }

    void park(Session session) {
        inUse.remove(session.key());
        if (session.state().exists()) {
            parked.put(session);
        }
    }

    /** Runs the action if the session with this {@link SessionKey#name} is in use on this replica. */
    public void ifInUse(String name, Consumer<Session> action) {
        Session session = inUse.get(SessionKey.parse(name));
        if (session != null) {
            action.accept(session);
        }
    }
}
