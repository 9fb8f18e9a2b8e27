package dev.roundtrip.store;

import dev.roundtrip.json.Json;
import dev.roundtrip.redis.RedisLink;
import dev.roundtrip.runtime.EventLoop;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;

/** Pub/sub between replicas, on one channel for each. */
@Singleton
public final class Signals {
    private final List<Consumer<Signal>> handlers = new CopyOnWriteArrayList<>();
    private final List<Runnable> catchUps = new CopyOnWriteArrayList<>();
    private final RedisLink redis;

    Signals(RedisLink redis, Replica replica, EventLoop loop) {
        this.redis = redis;
        loop.execute(() ->
                redis.subscribe(Keys.channel(replica.id()), this::receive, () -> catchUps.forEach(Runnable::run)));
    }

    public void send(String replica, Signal signal) {
        redis.publish(Keys.channel(replica), Json.bytes(signal));
    }

    public <S extends Signal> void on(Class<S> type, Consumer<S> handler) {
        handlers.add(signal -> {
            if (type.isInstance(signal)) {
                handler.accept(type.cast(signal));
            }
        });
    }

    /** Runs after each new subscription, when signals may have been missed. */
    void onGap(Runnable catchUp) {
        catchUps.add(catchUp);
    }

    private void receive(byte[] message) {
        Signal signal = Json.read(message, Signal.class);
        handlers.forEach(handler -> handler.accept(signal));
    }
}
