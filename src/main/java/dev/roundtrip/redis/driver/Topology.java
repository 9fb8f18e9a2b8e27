package dev.roundtrip.redis.driver;

import dev.roundtrip.redis.Address;
import dev.roundtrip.redis.RedisSettings;
import dev.roundtrip.redis.RedisUnavailable;
import dev.roundtrip.runtime.Scheduler.Timer;
import io.vertx.redis.client.impl.ZModem;
import jakarta.annotation.PreDestroy;
import jakarta.inject.Singleton;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Which master serves which key. It looks again every second, and more often while anything is amiss. */
@Singleton
public final class Topology {
    public static final long TICK_MILLIS = 100;

    private static final int TICKS_PER_LOOK = 10;
    /** The numbers below this one hash to every slot. */
    private static final int TAGS = 110_000;

    private final Connector connector;
    private final Discovery discovery;
    private final RedisSettings settings;
    private final Timer clock;
    private final Map<Address, Node> nodes = new LinkedHashMap<>();
    private final NavigableMap<Integer, Node> bySlot = new TreeMap<>();
    private RedisUnavailable unlocated = new RedisUnavailable("Redis has not answered yet");
    private boolean discovering;
    private boolean closed;
    private int ticksToLook;
    private int fruitlessLooks;

    public Topology(Connector connector, RedisSettings settings) {
        this.connector = connector;
        discovery = new Discovery(connector);
        this.settings = settings;
        clock = connector.loop().every(TICK_MILLIS, this::tick);
    }

    /** The master that serves the key. Throws {@link RedisUnavailable} while no master is known. */
    public Node masterOf(String key) {
        if (bySlot.isEmpty()) {
            throw unlocated;
        }
        var range = bySlot.size() == 1 ? null : bySlot.floorEntry(ZModem.generate(key));
        return (range == null ? bySlot.firstEntry() : range).getValue();
    }

    /** Any master will do for pub/sub; channels are spread over those that are up. */
    @Nullable
    public Node masterOfChannel(String channel) {
        var up = nodes.values().stream().filter(node -> node.outage() == null).toList();
        return up.isEmpty() ? null : up.get(Math.floorMod(channel.hashCode(), up.size()));
    }

    public Collection<Node> masters() {
        return nodes.values();
    }

    /** Why some keys cannot be reached, if so. */
    @Nullable
    public RedisUnavailable outage() {
        return nodes.isEmpty()
                ? unlocated
                : nodes.values().stream()
                        .map(Node::outage)
                        .filter(Objects::nonNull)
                        .findFirst()
                        .orElse(null);
    }

    public void lookSoon() {
        ticksToLook = 0;
    }

    public boolean isClosed() {
        return closed;
    }

    @PreDestroy
    public void close() {
        connector.loop().execute(() -> {
            closed = true;
            clock.cancel();
            unlocated = new RedisUnavailable("The link to Redis is closed");
            discovery.close();
            adopt(new TreeMap<>());
        });
    }

    private void tick() {
        if (--ticksToLook > 0 && outage() == null) {
            return;
        }
        ticksToLook = TICKS_PER_LOOK;
        nodes.values().forEach(Node::probe);
        if (!discovering) {
            discovering = true;
            discovery.masters().onComplete(this::discovered, this::undiscovered);
        }
    }

    private void discovered(NavigableMap<Integer, Address> masters) {
        discovering = false;
        adopt(masters);
        if (outage() == null) {
            fruitlessLooks = 0;
        } else if (++fruitlessLooks % TICKS_PER_LOOK == 0) {
            // This source may be cut off from the others, and not know of a failover.
            discovery.turnToNextSource();
        }
    }

    /** After a failed discovery, the masters that are already known stay in use. */
    private void undiscovered(Throwable cause) {
        discovering = false;
        if (!closed) {
            unlocated = new RedisUnavailable(String.valueOf(cause.getMessage()));
            discovery.turnToNextSource();
            lookSoon();
        }
    }

    private void adopt(NavigableMap<Integer, Address> masters) {
        bySlot.clear();
        masters.forEach((slot, address) -> bySlot.put(slot, nodes.computeIfAbsent(address, this::newNode)));
        List<Node> former = nodes.values().stream()
                .filter(node -> !masters.containsValue(node.address()))
                .toList();
        nodes.values().removeAll(former);
        former.forEach(node -> node.close("is no longer the master"));
    }

    private Node newNode(Address address) {
        var node = new Node(
                connector,
                address,
                () -> discovery.confirm(address),
                settings.replicas(),
                () -> new Inspection(address, connector.url().kind(), settings, () -> unusedKeyAt(address)));
        node.probe();
        return node;
    }

    private String unusedKeyAt(Address master) {
        return IntStream.range(0, TAGS)
                .mapToObj(tag -> "rt1:{" + tag + "}:trial")
                .filter(key -> masterOf(key).address().equals(master))
                .findFirst()
                .orElseThrow(() -> new RedisUnavailable(master, "serves no hash slot"));
    }
}
