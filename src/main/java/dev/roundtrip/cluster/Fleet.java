package dev.roundtrip.cluster;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import dev.roundtrip.conversation.Prompt;
import dev.roundtrip.json.Json;
import dev.roundtrip.log.SessionKey;
import dev.roundtrip.log.SessionState;
import dev.roundtrip.log.Turn.Status;
import dev.roundtrip.log.TurnState;
import dev.roundtrip.loop.run.Placement;
import dev.roundtrip.runtime.EventLoop;
import dev.roundtrip.store.Replica;
import dev.roundtrip.store.Sessions;
import dev.roundtrip.store.Signal;
import dev.roundtrip.store.Signals;
import dev.roundtrip.tool.catalog.Agents;
import dev.roundtrip.tool.catalog.Toolbox;
import jakarta.inject.Singleton;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ThreadLocalRandom;
import org.jboss.logging.Logger;

/**
 * Knows which other replicas are alive and which agents they have, and so chooses the replica that should run a
 * session.
 */
@Singleton
public final class Fleet implements Placement {
    private static final Logger LOG = Logger.getLogger(Fleet.class);
    private static final int HEARTBEATS_PER_LEASE = 4;

    /**
     * A replica as it announces itself, with the version of each of its agents. Unknown fields are ignored, since a
     * later release may add some.
     */
    @JsonIgnoreProperties(ignoreUnknown = true)
    record Member(String id, long startedAt, Map<String, String> agents) {}

    private final Sessions sessions;
    private final Signals signals;
    private final Agents agents;
    private final String id;
    private final long startedAt = System.currentTimeMillis();
    private List<Member> others = List.of();
    private byte[] announced = {};
    private long heartbeatsInARow;
    private boolean draining;

    Fleet(Sessions sessions, Signals signals, Agents agents, Replica replica, EventLoop loop) {
        this.sessions = sessions;
        this.signals = signals;
        this.agents = agents;
        this.id = replica.id();
        signals.on(Signal.FleetChanged.class, changed -> heartbeat());
        loop.later(this::heartbeat);
        loop.every(replica.leaseMillis() / HEARTBEATS_PER_LEASE, () -> {
            heartbeatsInARow++;
            heartbeat();
        });
    }

    boolean isDraining() {
        return draining;
    }

    void drain() {
        draining = true;
        heartbeat();
    }

    /**
     * An agent counts as removed only once no replica has announced it for a whole lease. Just after a start or an
     * outage of Redis, it is too early to tell.
     */
    @Override
    public boolean shouldLeave(SessionState session) {
        if (draining) {
            return true;
        }
        String agent = session.created().agent();
        return agents.find(agent) == null
                ? knowsAgent(agent) || heartbeatsInARow <= HEARTBEATS_PER_LEASE
                : session.current() != null && hasBetterSuited(session);
    }

    public boolean hasBetterSuited(SessionState session) {
        return betterSuited(session).isPresent();
    }

    public boolean knowsAgent(String name) {
        return others.stream().anyMatch(other -> other.agents().containsKey(name));
    }

    /** This spares the session the wait for the other replica's next sweep. */
    @Override
    public void handOver(SessionState session) {
        if (session.current() == null && agents.find(session.created().agent()) != null) {
            return;
        }
        SessionKey key = session.key();
        betterSuited(session)
                .or(() -> others.isEmpty() || !draining
                        ? Optional.empty()
                        : Optional.of(others.get(ThreadLocalRandom.current().nextInt(others.size()))))
                .ifPresent(other -> signals.send(other.id(), new Signal.Due(key)));
    }

    /** A newer replica that has the session's agent version when this one lacks it, or any that has its agent at all. */
    private Optional<Member> betterSuited(SessionState session) {
        String agent = session.created().agent();
        String version = versionWanted(session);
        Toolbox mine = agents.find(agent);
        if (mine != null && version.equals(versionOf(mine))) {
            return Optional.empty();
        }
        List<Member> suited = others.stream()
                .filter(other -> mine == null
                        ? other.agents().containsKey(agent)
                        : other.startedAt() > startedAt
                                && version.equals(other.agents().get(agent)))
                .toList();
        return suited.isEmpty()
                ? Optional.empty()
                : Optional.of(suited.get(Math.floorMod(session.key().hashCode(), suited.size())));
    }

    private static String versionWanted(SessionState session) {
        TurnState turn = session.current();
        Prompt upgrade =
                turn != null && turn.status() == Status.QUEUED ? turn.accepted().upgrade() : null;
        return (upgrade == null ? session.prompt() : upgrade).version();
    }

    private static String versionOf(Toolbox toolbox) {
        Prompt prompt = toolbox.prompt();
        return prompt == null ? "" : prompt.version();
    }

    private void heartbeat() {
        var versions = new TreeMap<String, String>();
        agents.all().forEach(toolbox -> versions.put(toolbox.agent().name(), versionOf(toolbox)));
        byte[] announcement = draining ? new byte[0] : Json.bytes(new Member(id, startedAt, versions));
        sessions.announce(announced, announcement)
                .subscribe()
                .with(members -> heard(members, announcement), failure -> {
                    heartbeatsInARow = 0;
                    LOG.debug("No heartbeat was stored", failure);
                });
    }

    private void heard(List<byte[]> members, byte[] announcement) {
        others = members.stream()
                .map(json -> Json.read(json, Member.class))
                .filter(member -> !member.id().equals(id))
                .toList();
        if (!Arrays.equals(announced, announcement)) {
            announced = announcement;
            others.forEach(other -> signals.send(other.id(), new Signal.FleetChanged(id)));
        }
    }
}
