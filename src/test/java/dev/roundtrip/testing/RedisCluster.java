package dev.roundtrip.testing;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A cluster of three shards, each a master and a replica, that fails over within seconds. */
public final class RedisCluster implements AutoCloseable {
    private static final int SHARDS = 3;
    private static final int SLOTS = 16384;
    private static final String PASSWORD = "cluster-password";

    private final List<RedisServer> servers = new ArrayList<>();

    public RedisCluster() {
        this(SHARDS, List.of());
    }

    private RedisCluster(int replicas, List<String> config) {
        var lines = new ArrayList<>(List.of(
                "requirepass " + PASSWORD,
                "masterauth " + PASSWORD,
                "cluster-enabled yes",
                "cluster-node-timeout 1000",
                "cluster-replica-validity-factor 0",
                "cluster-require-full-coverage no"));
        lines.addAll(config);
        while (servers.size() < SHARDS + replicas) {
            var server = RedisServer.start(lines.toArray(String[]::new));
            server.call("CLUSTER", "SET-CONFIG-EPOCH", String.valueOf(servers.size() + 1));
            if (servers.size() < SHARDS) {
                assignSlots(server, servers.size());
            }
            servers.forEach(other -> server.call("CLUSTER", "MEET", RedisServer.HOST, String.valueOf(other.port())));
            servers.add(server);
        }
        for (int shard = 0; shard < replicas; shard++) {
            var master = servers.get(shard).call("CLUSTER", "MYID");
            var replica = servers.get(SHARDS + shard);
            RedisServer.until(() -> replica.call("CLUSTER", "REPLICATE", master).equals("OK"));
        }
        servers.subList(0, replicas).forEach(RedisServer::awaitReplica);
        RedisServer.until(() -> servers.stream().allMatch(server -> seesWholeCluster(server, replicas)));
    }

    /** Three masters alone; the lines are added to the redis.conf of each. */
    public static RedisCluster withoutReplicas(String... config) {
        return new RedisCluster(0, List.of(config));
    }

    public String url() {
        return "redis+cluster://:" + PASSWORD + "@"
                + servers.stream().limit(SHARDS).map(RedisServer::address).collect(joining(","));
    }

    public List<RedisServer> masters() {
        return servers.stream().filter(RedisServer::isMaster).toList();
    }

    /** The master and the replica that serve a key, in the order they were started. */
    public List<RedisServer> shardOf(String key) {
        int shard = shardOfSlot(Integer.parseInt(masters().get(0).call("CLUSTER", "KEYSLOT", key)));
        return List.of(servers.get(shard), servers.get(SHARDS + shard));
    }

    /** Kills the master of a key and waits until its replica has taken over. Returns the killed server. */
    public RedisServer failOver(String key) {
        var shard = shardOf(key);
        var former = shard.stream().filter(RedisServer::isMaster).findFirst().orElseThrow();
        former.awaitReplica();
        former.kill();
        RedisServer.until(() -> shard.stream().anyMatch(RedisServer::isMaster));
        return former;
    }

    @Override
    public void close() {
        servers.forEach(RedisServer::close);
    }

    private static int shardOfSlot(int slot) {
        return slot * SHARDS / SLOTS;
    }

    private static void assignSlots(RedisServer server, int shard) {
        var slots = IntStream.range(0, SLOTS)
                .filter(slot -> shardOfSlot(slot) == shard)
                .mapToObj(String::valueOf);
        server.call(Stream.concat(Stream.of("CLUSTER", "ADDSLOTS"), slots).toArray(String[]::new));
    }

    private static boolean seesWholeCluster(RedisServer server, int expectedReplicas) {
        var replicas = server.call("CLUSTER", "NODES").lines().filter(node -> node.contains("slave"));
        return replicas.count() == expectedReplicas
                && server.call("CLUSTER", "INFO").contains("cluster_state:ok");
    }
}
