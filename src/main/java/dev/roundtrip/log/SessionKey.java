package dev.roundtrip.log;

import dev.roundtrip.problem.Problem;
import java.util.regex.Pattern;

/** Names a session. A tenant holds no colon and an id no brace, so neither can change the shape of a Redis key. */
public record SessionKey(String tenant, String id) {
    private static final Pattern ID = Pattern.compile("[A-Za-z0-9._:@-]{1,128}");

    /** Checks an id that a caller gave, and refuses it by name if it is not allowed. */
    public static SessionKey of(String tenant, String id) {
        // A URL cannot name the ids "." and "..": clients and servers fold them into the path.
        if (!ID.matcher(id).matches() || id.equals(".") || id.equals("..")) {
            throw Problem.invalid(
                    "invalid_session_id",
                    "A session id is 1 to 128 of A-Z a-z 0-9 . _ : @ - and is not . or .. alone.");
        }
        return new SessionKey(tenant, id);
    }

    public static SessionKey parse(String name) {
        int colon = name.indexOf(':');
        return new SessionKey(name.substring(0, colon), name.substring(colon + 1));
    }

    public String name() {
        return tenant + ":" + id;
    }

    public Problem notFound() {
        return Problem.notFound("session_not_found", "There is no session " + id + ".");
    }
}
