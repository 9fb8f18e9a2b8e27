package dev.roundtrip.security;

import dev.roundtrip.problem.Problem;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Who sent a request.
 *
 * @param subject names the caller in the log; it is no secret
 * @param session the one session that a browser token opens
 * @param sessionCreatedAt tells that session from a later one of the same id; 0 for other callers
 * @param expiresAt in epoch milliseconds; {@link Long#MAX_VALUE} for a key
 */
public record Caller(
        String tenant,
        String subject,
        Set<Scope> scopes,
        @Nullable String session,
        long sessionCreatedAt,
        long expiresAt) {
    /** A caller that is bound to no session and never expires. */
    public Caller(String tenant, String subject, Set<Scope> scopes) {
        this(tenant, subject, scopes, null, 0, Long.MAX_VALUE);
    }

    public boolean browser() {
        return session != null;
    }

    /** A browser token does not open a later session that has the same id. */
    public boolean opensSessionOf(long createdAt) {
        return !browser() || sessionCreatedAt == createdAt;
    }

    /** To a browser token, every other session looks like a missing one. */
    public void requireSession(String id) {
        if (isShutOutOf(id)) {
            throw refusal("", id);
        }
    }

    /** For a scope that depends on the request's content, and so cannot be declared on its route. */
    public void require(Scope scope, String session) {
        if (isShutOutOf(session) || !scopes.contains(scope)) {
            throw refusal("the scope " + scope.label(), session);
        }
    }

    /** The answer to a request that needs these scopes, and that concerns this session or none. */
    public Problem refusal(String neededScopes, @Nullable String session) {
        if (session != null && isShutOutOf(session)) {
            return Problem.notFound("session_not_found", "There is no session " + session + ".");
        }
        String needed = "This needs a key or OIDC token with " + neededScopes;
        return new Problem(403, "forbidden", needed + (browser() ? "; a browser token will not do." : "."));
    }

    static Problem unknown(String detail) {
        return new Problem(401, "unauthorized", detail);
    }

    private boolean isShutOutOf(String id) {
        return browser() && !id.equals(session);
    }
}
