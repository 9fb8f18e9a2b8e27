package dev.roundtrip.security;

import jakarta.inject.Singleton;
import java.time.Duration;
import java.time.Instant;
import java.util.Set;
import org.eclipse.microprofile.openapi.annotations.media.Schema;

/** Short-lived tokens that open one session to a web page. Any replica with the same secret can check them. */
@Singleton
public final class BrowserTokens {
    private static final String PREFIX = "rtb_";
    private static final Set<Scope> SCOPES = Set.of(Scope.READ, Scope.CHAT);

    @Schema(name = "BrowserToken")
    public record Issued(
            String token, @Schema(format = "date-time") String expiresAt) {}

    record Grant(String tenant, String session, long sessionCreatedAt, long expiresAt) {}

    private final Sealer<Grant> sealer;

    BrowserTokens(SecurityConfig config) {
        sealer = new Sealer<>(config, "browser tokens", Grant.class);
    }

    public Issued issue(String tenant, String session, long sessionCreatedAt, Duration ttl) {
        long expiresAt = System.currentTimeMillis() + ttl.toMillis();
        String token = PREFIX + sealer.seal(new Grant(tenant, session, sessionCreatedAt, expiresAt));
        return new Issued(token, Instant.ofEpochMilli(expiresAt).toString());
    }

    static boolean looksLikeOne(String token) {
        return token.startsWith(PREFIX);
    }

    /** For a token that {@link #looksLikeOne}. */
    Caller verify(String token) {
        Grant grant = sealer.open(token.substring(PREFIX.length()))
                .orElseThrow(() -> Caller.unknown("The browser token is not valid."));
        if (grant.expiresAt() <= System.currentTimeMillis()) {
            throw Caller.unknown("The browser token has expired.");
        }
        return new Caller(
                grant.tenant(), "browser", SCOPES, grant.session(), grant.sessionCreatedAt(), grant.expiresAt());
    }
}
