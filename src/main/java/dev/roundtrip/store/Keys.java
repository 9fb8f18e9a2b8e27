package dev.roundtrip.store;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.roundtrip.log.SessionKey;
import java.util.List;
import java.util.zip.CRC32;

/**
 * The only place that spells a Redis key. A session and its indexes share the hash tag of their partition, so one
 * script can change them all, on a Cluster too.
 */
final class Keys {
    /** Part of the stored format. The tags g0 to g47 fall evenly on 2, 3 and 4 shards. */
    static final int PARTITIONS = 48;

    private static final String FORMAT = "rt1:";

    private Keys() {}

    static int partition(SessionKey key) {
        var checksum = new CRC32();
        checksum.update(key.name().getBytes(US_ASCII));
        return (int) (checksum.getValue() % PARTITIONS);
    }

    /** The keys that every script about one session takes: session, log, due, sessions, waiting. */
    static List<String> of(SessionKey key) {
        int partition = partition(key);
        String prefix = prefix(partition);
        return List.of(
                session(key),
                prefix + "log:" + key.name(),
                due(partition),
                sessions(partition, key.tenant()),
                waiting(partition, key.tenant()));
    }

    static String session(SessionKey key) {
        return prefix(partition(key)) + "session:" + key.name();
    }

    static String due(int partition) {
        return prefix(partition) + "due";
    }

    static String sessions(int partition, String tenant) {
        return prefix(partition) + "sessions:" + tenant;
    }

    static String waiting(int partition, String tenant) {
        return prefix(partition) + "waiting:" + tenant;
    }

    static String replicas() {
        return prefix(0) + "replicas";
    }

    /** The pub/sub channel of one replica. The scripts spell it too. */
    static String channel(String replica) {
        return FORMAT + "replica:" + replica;
    }

    private static String prefix(int partition) {
        return FORMAT + "{g" + partition + "}:";
    }
}
