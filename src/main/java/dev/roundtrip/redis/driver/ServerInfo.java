package dev.roundtrip.redis.driver;

import java.util.Arrays;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** What a server says of itself in INFO, which hosted services allow where they block CONFIG. */
public record ServerInfo(Map<String, String> fields) {
    private static final Pattern LIVE_REPLICA = Pattern.compile("state=online,.*\\blag=[0-2]\\b");
    private static final Pattern VERSION = Pattern.compile("(\\d{1,9})\\.(\\d{1,9})");

    public static ServerInfo parse(String text) {
        return new ServerInfo(text.lines()
                .map(line -> line.split(":", 2))
                .filter(field -> field.length == 2)
                .collect(Collectors.toMap(field -> field[0], field -> field[1], (first, second) -> first)));
    }

    boolean isMaster() {
        return "master".equals(fields.get("role"));
    }

    boolean isLoading() {
        return number("loading") == 1;
    }

    /** Changes when the server restarts. */
    String runId() {
        return fields.getOrDefault("run_id", "");
    }

    String version() {
        return fields.getOrDefault("redis_version", "");
    }

    /** False where a hosted service does not tell. */
    boolean isOlderThan(int major, int minor) {
        var version = VERSION.matcher(version());
        if (!version.lookingAt()) {
            return false;
        }
        int[] actual = {Integer.parseInt(version.group(1)), Integer.parseInt(version.group(2))};
        return Arrays.compare(actual, new int[] {major, minor}) < 0;
    }

    boolean hasAppendOnlyFile() {
        return number("aof_enabled") == 1;
    }

    boolean hasReplicationBacklog() {
        return number("repl_backlog_active") == 1;
    }

    boolean wasPromoted() {
        return number("second_repl_offset") > 0;
    }

    /** For the section {@code commandstats}. */
    boolean hasRun(String command) {
        return fields.containsKey("cmdstat_" + command);
    }

    boolean isClustered() {
        return number("cluster_enabled") == 1;
    }

    /** Replicas that are in sync and were heard from in the last three seconds. */
    int liveReplicas() {
        return (int) fields.values().stream()
                .filter(value -> LIVE_REPLICA.matcher(value).find())
                .count();
    }

    String evictionPolicy() {
        return fields.getOrDefault("maxmemory_policy", "");
    }

    /** A provider may have a policy of its own, or a limit that it does not report. Neither counts as safe. */
    boolean mayEvictAnyKey() {
        String policy = evictionPolicy();
        if (policy.startsWith("allkeys-")) {
            return !"0".equals(fields.get("maxmemory"));
        }
        return !(policy.isEmpty() || policy.equals("noeviction") || policy.startsWith("volatile-"));
    }

    /** Zero where there is no limit. */
    public long percentFull() {
        long limit = number("maxmemory");
        return limit == 0 ? 0 : 100 * (number("used_memory") - number("mem_not_counted_for_evict")) / limit;
    }

    private long number(String name) {
        return Long.parseLong(fields.getOrDefault(name, "0"));
    }
}
