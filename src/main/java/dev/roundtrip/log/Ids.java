package dev.roundtrip.log;

import java.security.SecureRandom;
import java.util.HexFormat;

/** Random ids. A counter would give the same id again after a delete or a rollback, and the two would be confused. */
public final class Ids {
    public static final int SHORT = 16;

    private static final SecureRandom RANDOM = new SecureRandom();
    private static final byte[] STOCK = new byte[4096];
    private static int used = STOCK.length;

    private Ids() {}

    /** For commits, leases and replicas. */
    public static String next() {
        return hex(SHORT / 2);
    }

    public static String turn() {
        return "turn_" + hex(12);
    }

    public static String session() {
        return "ses_" + hex(16);
    }

    private static synchronized String hex(int bytes) {
        if (used + bytes > STOCK.length) {
            RANDOM.nextBytes(STOCK);
            used = 0;
        }
        used += bytes;
        return HexFormat.of().formatHex(STOCK, used - bytes, used);
    }
}
