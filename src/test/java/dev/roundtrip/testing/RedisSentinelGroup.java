package dev.roundtrip.testing;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** A master, its replica and three Sentinels, all with a password, that fail over within seconds. */
public final class RedisSentinelGroup implements AutoCloseable {
    private static final String NAME = "main";
    private static final String PASSWORD = "data-password";
    private static final String SENTINEL_PASSWORD = "sentinel-password";

    private final List<RedisServer> servers = new ArrayList<>();
    private final List<RedisServer> sentinels = new ArrayList<>();

    public RedisSentinelGroup() {
        this(List.of(), List.of());
    }

    /** The lines are added to the configuration of each server, and of each Sentinel. */
    public RedisSentinelGroup(List<String> serverConfig, List<String> sentinelConfig) {
        String[] login = Stream.concat(
                        Stream.of("requirepass " + PASSWORD, "masterauth " + PASSWORD), serverConfig.stream())
                .toArray(String[]::new);
        var master = RedisServer.start(login);
        servers.add(master);
        servers.add(master.startReplica(login));
        while (sentinels.size() < 3) {
            sentinels.add(RedisServer.sentinel(Stream.concat(
                            sentinelConfig.stream(),
                            Stream.of(
                                    "requirepass " + SENTINEL_PASSWORD,
                                    "sentinel monitor " + NAME + " " + RedisServer.HOST + " " + master.port() + " 2",
                                    "sentinel auth-pass " + NAME + " " + PASSWORD,
                                    "sentinel down-after-milliseconds " + NAME + " 1000",
                                    "sentinel failover-timeout " + NAME + " 3000"))
                    .toList()));
        }
        RedisServer.until(() -> sentinels.stream()
                .map(sentinel -> sentinel.call("INFO", "sentinel"))
                .allMatch(info -> info.contains("slaves=1,sentinels=3")));
    }

    public String url() {
        return "redis+sentinel://:" + PASSWORD + "@"
                + sentinels.stream().map(RedisServer::address).collect(joining(",")) + "/" + NAME
                + "?sentinel_password=" + SENTINEL_PASSWORD;
    }

    public List<RedisServer> sentinels() {
        return sentinels;
    }

    /** The master, as the last Sentinel sees it. */
    public RedisServer master() {
        var address = sentinels.get(2).call("SENTINEL", "GET-MASTER-ADDR-BY-NAME", NAME);
        return servers.stream()
                .filter(server -> address.endsWith("\n" + server.port()))
                .findFirst()
                .orElseThrow();
    }

    /** Kills the master and waits until its replica has taken over. Returns the killed server, for a restart. */
    public RedisServer failOver() {
        var former = master();
        former.awaitReplica();
        former.kill();
        RedisServer.until(() -> master().isMaster());
        return former;
    }

    @Override
    public void close() {
        sentinels.forEach(RedisServer::close);
        servers.forEach(RedisServer::close);
    }
}
