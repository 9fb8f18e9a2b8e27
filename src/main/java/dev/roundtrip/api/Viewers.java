package dev.roundtrip.api;

import dev.roundtrip.log.SessionLog;
import dev.roundtrip.problem.Problem;
import dev.roundtrip.runtime.EventLoop;
import dev.roundtrip.runtime.Scheduler.Timer;
import dev.roundtrip.store.Session;
import dev.roundtrip.stream.EventId;
import dev.roundtrip.stream.EventReader;
import dev.roundtrip.stream.ViewerHub;
import io.smallrye.mutiny.Uni;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.eclipse.microprofile.config.inject.ConfigProperty;

/** The requests that follow a session. One that leaves or stalls changes nothing for the turn, or for the others. */
@Singleton
public final class Viewers {
    private record Open(Runnable tick, Runnable dismiss) {}

    private final Set<Open> open = new HashSet<>();
    private final ViewerHub hub;
    private final EventLoop loop;
    private final Duration stall;
    private final int max;
    private boolean dismissed;

    Viewers(
            ViewerHub hub,
            EventLoop loop,
            @ConfigProperty(name = "roundtrip.heartbeat", defaultValue = "15s") Duration heartbeat,
            @ConfigProperty(name = "roundtrip.viewer-stall", defaultValue = "30s") Duration stall,
            @ConfigProperty(name = "roundtrip.max-viewers", defaultValue = "20000") int max) {
        this.hub = hub;
        this.loop = loop;
        this.stall = stall;
        this.max = max;
        loop.every(
                heartbeat.toMillis() / 2,
                () -> List.copyOf(open).forEach(viewer -> viewer.tick().run()));
    }

    /** Call it before anything is stored, so that a refusal leaves nothing behind. */
    public void requireRoom() {
        if (open.size() >= max) {
            throw Problem.unavailable(
                    "overloaded", "This replica already has " + max + " viewers (ROUNDTRIP_MAX_VIEWERS).");
        }
    }

    public EventReader reader(Session session, EventId after, List<String> turns) {
        return new EventReader(hub.of(session), after, turns);
    }

    /** Answers the request with the reader's events, and completes when the stream has ended. */
    public Uni<Void> stream(Exchange exchange, Session session, EventReader reader, EventStream.Format format) {
        return Uni.createFrom().emitter(emitter -> {
            var stream = new EventStream(exchange, reader, format, stall, () -> emitter.complete(null));
            Runnable leave = join(session, stream::pump, new Open(stream::tick, stream::end));
            emitter.onTermination(() -> loop.execute(() -> {
                leave.run();
                stream.end();
            }));
            stream.start();
            if (dismissed) {
                stream.end();
            }
        });
    }

    /** Completes when the condition holds, the time is up or this replica stops. Fails if the session is deleted. */
    @SuppressWarnings("ReferenceEquality")
    Uni<Void> await(Session session, long millis, BooleanSupplier condition) {
        if (millis == 0 || dismissed || condition.getAsBoolean()) {
            return Uni.createFrom().voidItem();
        }
        SessionLog log = session.log();
        return Uni.createFrom().emitter(emitter -> {
            Runnable done = () -> emitter.complete(null);
            Runnable check = () -> {
                if (session.log() != log) {
                    emitter.fail(session.key().notFound());
                } else if (condition.getAsBoolean()) {
                    done.run();
                }
            };
            Runnable leave = join(session, check, new Open(() -> {}, done));
            Timer timer = loop.after(millis, done);
            emitter.onTermination(() -> loop.execute(() -> {
                timer.cancel();
                leave.run();
            }));
        });
    }

    /** Lets every caller go, to carry on at another replica. */
    void dismissAll() {
        dismissed = true;
        List.copyOf(open).forEach(viewer -> viewer.dismiss().run());
    }

    private Runnable join(Session session, Runnable onChange, Open viewer) {
        Runnable unwatch = hub.of(session).watch(onChange);
        open.add(viewer);
        return () -> {
            open.remove(viewer);
            unwatch.run();
        };
    }
}
