package dev.roundtrip.loop.run;

import dev.roundtrip.limit.AgentSlots;
import dev.roundtrip.limit.TurnConfig;
import dev.roundtrip.log.SessionKey;
import dev.roundtrip.loop.Decision;
import dev.roundtrip.loop.Input;
import dev.roundtrip.loop.Rules;
import dev.roundtrip.store.Session;
import dev.roundtrip.store.SessionListener;
import dev.roundtrip.store.Sessions;
import dev.roundtrip.telemetry.SessionTelemetry;
import dev.roundtrip.telemetry.Telemetry;
import dev.roundtrip.tool.catalog.Toolbox;
import io.smallrye.mutiny.Uni;
import jakarta.inject.Singleton;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;

/** Starts a {@link SessionRunner} for each session that needs one on this replica, and passes inputs to it. */
@Singleton
public final class SessionRunners {
    private final Map<SessionKey, SessionRunner> runners = new HashMap<>();
    private final Sessions sessions;
    private final Telemetry telemetry;
    private final EffectRunner.Clients clients;
    private final RunnerEnvironment environment;

    SessionRunners(
            Sessions sessions,
            Telemetry telemetry,
            EffectRunner.Clients clients,
            AgentSlots slots,
            Placement placement,
            Restore restore,
            TurnConfig config) {
        this.sessions = sessions;
        this.telemetry = telemetry;
        this.clients = clients;
        this.environment = new RunnerEnvironment(clients.loop(), slots, placement, restore.millis(), agent -> {
            Toolbox toolbox = clients.agents().find(agent);
            return toolbox == null ? null : new Rules(toolbox.agent(), toolbox::traits, config.retries());
        });
    }

    /** Completes with the change's result once what it appended to the decision is in Redis. */
    public <T> Uni<T> submit(SessionKey key, Function<Decision, T> change) {
        return Uni.createFrom()
                .emitter(caller -> clients.loop().execute(() -> send(key, new CallerCommand<T>(change, caller))));
    }

    public void claimIfDue(SessionKey key) {
        send(key, Input.Notice.DUE);
    }

    public void sendToAll(Input.Notice notice) {
        runners.values().forEach(runner -> runner.send(notice));
    }

    public boolean areIdle() {
        return runners.isEmpty();
    }

    private void send(SessionKey key, Input input) {
        SessionRunner running = runners.get(key);
        if (running != null) {
            running.send(input);
            return;
        }
        Session session = sessions.open(key);
        SessionTelemetry observer = telemetry.watch();
        var runner = new SessionRunner(
                session.writer(), new EffectRunner(session, observer, clients), observer, environment);
        var listener = new SessionListener() {
            @Override
            public void caughtUp() {
                runner.sessionChanged();
            }

            @Override
            public void leaseEnded() {
                runner.sessionChanged();
            }
        };
        session.addListener(listener);
        runners.put(key, runner);
        runner.send(input);
        runner.run().subscribe().with(ended -> {
            runners.remove(key);
            session.removeListener(listener);
            session.close();
        });
    }
}
