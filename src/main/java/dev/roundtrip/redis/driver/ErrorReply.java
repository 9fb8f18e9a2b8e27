package dev.roundtrip.redis.driver;

import dev.roundtrip.redis.Address;
import dev.roundtrip.redis.RedisUnavailable;
import java.util.regex.Pattern;

/** Redis rejected a command for a fault of the command itself. */
public final class ErrorReply extends RuntimeException {
    private static final long serialVersionUID = 1;

    // Redis 6 wraps an error that a script ran into: "Error running script ...: -OOM ...".
    private static final Pattern WRONG_NODE =
            Pattern.compile("(^|: -)(READONLY|MOVED|LOADING|CLUSTERDOWN|MASTERDOWN|UNBLOCKED|NOAUTH)\\b");
    private static final Pattern NOT_NOW = Pattern.compile("(^|: -)(OOM|BUSY|MISCONF|NOREPLICAS|TRYAGAIN|ASK)\\b");

    private ErrorReply(String text) {
        super(text, null, false, false);
    }

    /** A fault of the server becomes {@link RedisUnavailable}, and a fault of the command an {@code ErrorReply}. */
    static RuntimeException of(Address address, String text) {
        return callsForNewConnection(text) || NOT_NOW.matcher(text).find()
                ? new RedisUnavailable(address, "answered " + text)
                : new ErrorReply(text);
    }

    static boolean callsForNewConnection(String text) {
        return WRONG_NODE.matcher(text).find();
    }

    public static boolean isMissingScript(Throwable failure) {
        return failure instanceof ErrorReply
                && String.valueOf(failure.getMessage()).startsWith("NOSCRIPT");
    }
}
