package dev.roundtrip.security;

import jakarta.json.JsonObject;
import jakarta.json.JsonString;
import java.util.Arrays;
import java.util.Collection;
import java.util.stream.Stream;
import org.eclipse.microprofile.jwt.JsonWebToken;
import org.jspecify.annotations.Nullable;

/** Reads the claims of a verified token in the shapes that issuers give them. */
record TokenClaims(JsonWebToken token) {

    /** Empty unless the claim is a string. */
    String text(String name) {
        return asText(find(name));
    }

    /** The items of an array, or the words of a string. */
    Stream<String> words(String name) {
        Object claim = find(name);
        return claim instanceof Collection<?> items
                ? items.stream().map(TokenClaims::asText)
                : Arrays.stream(asText(claim).split(" "));
    }

    /** Cognito's access tokens have no {@code aud}, and name the app client that they were issued to instead. */
    Stream<String> audiences() {
        if (token.getAudience() != null && !token.getAudience().isEmpty()) {
            return token.getAudience().stream();
        }
        return text("token_use").equals("access") ? Stream.of(text("client_id")) : Stream.empty();
    }

    /** A name with dots is a path, as in Keycloak's {@code realm_access.roles}, unless a claim has that very name. */
    private @Nullable Object find(String name) {
        if (token.containsClaim(name)) {
            return token.getClaim(name);
        }
        String[] path = name.split("\\.", -1);
        Object claim = token.getClaim(path[0]);
        for (int i = 1; i < path.length; i++) {
            claim = claim instanceof JsonObject object ? object.get(path[i]) : null;
        }
        return claim;
    }

    private static String asText(@Nullable Object claim) {
        return claim instanceof JsonString json ? json.getString() : claim instanceof String text ? text : "";
    }
}
