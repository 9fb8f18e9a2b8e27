package dev.roundtrip.service;

import dev.roundtrip.log.SessionLog;
import dev.roundtrip.problem.Problem;
import dev.roundtrip.runtime.EventLoop;
import dev.roundtrip.runtime.Scheduler;
import dev.roundtrip.security.Caller;
import dev.roundtrip.store.Session;
import dev.roundtrip.stream.EventId;
import dev.roundtrip.stream.EventReader;
import dev.roundtrip.stream.ViewerHub;
import io.smallrye.mutiny.Uni;
import jakarta.inject.Singleton;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Function;

/** The callers that follow sessions on this replica. One that leaves or stalls affects no turn and no other caller. */
@Singleton
public final class Viewers {
    private final Set<Viewer> open = new HashSet<>();
    private final ViewerHub hub;
    private final EventLoop loop;
    private final int max;
    private boolean dismissed;

    Viewers(ViewerHub hub, EventLoop loop, ViewerConfig config) {
        this.hub = hub;
        this.loop = loop;
        this.max = config.maxViewers();
        loop.every(
                config.heartbeat().toMillis() / 2,
                () -> List.copyOf(open).forEach(viewer -> viewer.tick(config.viewerStall())));
    }

    /** Call it before anything is stored, so that a refusal leaves nothing behind. */
    public void requireRoom() {
        if (open.size() >= max) {
            throw Problem.unavailable(
                    "overloaded", "This replica already has " + max + " viewers (ROUNDTRIP_MAX_VIEWERS).");
        }
    }

    /** With no turns given, the feed has all of the session's events and never ends. */
    public EventFeed feed(Caller caller, Session session, EventId after, List<String> turns) {
        return new EventFeed(caller, session, new EventReader(hub.of(session), after, turns), this);
    }

    /** Ends every stream and wait, so that the callers can carry on at another replica. */
    public void dismissAll() {
        dismissed = true;
        List.copyOf(open).forEach(Viewer::end);
    }

    Uni<Void> attach(Session session, Function<Runnable, Viewer> create) {
        return Uni.createFrom().emitter(emitter -> {
            Viewer viewer = create.apply(() -> emitter.complete(null));
            Runnable unwatch = hub.of(session).watch(viewer::onChange);
            open.add(viewer);
            emitter.onTermination(() -> loop.execute(() -> {
                open.remove(viewer);
                unwatch.run();
                viewer.end();
            }));
            viewer.start();
            if (dismissed) {
                viewer.end();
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
        BooleanSupplier deleted = () -> session.log() != log;
        return attach(
                        session,
                        done -> new Wait(
                                () -> deleted.getAsBoolean() || condition.getAsBoolean(),
                                loop.after(millis, done),
                                done))
                .invoke(() -> {
                    if (deleted.getAsBoolean()) {
                        throw session.key().notFound();
                    }
                });
    }

    private record Wait(BooleanSupplier isOver, Scheduler.Timer deadline, Runnable done) implements Viewer {
        @Override
        public void onChange() {
            if (isOver.getAsBoolean()) {
                end();
            }
        }

        @Override
        public void end() {
            deadline.cancel();
            done.run();
        }
    }
}
