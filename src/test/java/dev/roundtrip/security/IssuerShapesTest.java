package dev.roundtrip.security;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.roundtrip.problem.Problem;
import dev.roundtrip.testing.Backends;
import io.quarkus.oidc.TenantIdentityProvider;
import io.quarkus.test.junit.QuarkusTest;
import jakarta.inject.Inject;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jose4j.jwt.JwtClaims;
import org.junit.jupiter.api.Test;

/** Signed tokens with their claims as well-known issuers write them, under the settings that the manual gives. */
@QuarkusTest
class IssuerShapesTest {
    @Inject
    TenantIdentityProvider verifier;

    @Test
    void withAPrefixOnlyThePrefixedScopesCount() {
        Caller caller = caller(
                claims -> claims.setClaim("scope", "roundtrip/read billing/chat approve"),
                "oidc-scope-prefix",
                "roundtrip/");

        assertThat(caller.scopes()).containsExactly(Scope.READ);
        assertThat(caller(claims -> claims.setClaim("scope", "roundtrip/read")).scopes())
                .isEmpty();
    }

    @Test
    void cognitoNamesTheAppClientInPlaceOfAnAudience() {
        Consumer<JwtClaims> cognito = claims -> {
            claims.unsetClaim("aud");
            claims.setClaim("token_use", "access");
            claims.setClaim("client_id", "app-2");
        };

        assertThat(caller(cognito, "oidc-audience", "app-1, app-2").tenant()).isEqualTo("shop");
        assertRefused(cognito, "app-1");
        assertRefused(cognito.andThen(claims -> claims.setAudience("billing")), "app-2");
        assertRefused(cognito.andThen(claims -> claims.unsetClaim("token_use")), "app-2");
    }

    @Test
    void entraHasOneClaimForUsersAndAnotherForServices() {
        String[] settings = {"oidc-scope-claim", "scp, roles", "oidc-tenant-claim", "tid"};
        Consumer<JwtClaims> entra = claims -> claims.setClaim("tid", "0f1e2d3c-aaaa-bbbb-cccc-0123456789ab");

        assertThat(caller(entra.andThen(claims -> claims.setClaim("scp", "read chat")), settings)
                        .scopes())
                .containsExactlyInAnyOrder(Scope.READ, Scope.CHAT);
        assertThat(caller(entra.andThen(claims -> claims.setStringListClaim("roles", "approve")), settings)
                        .scopes())
                .containsExactly(Scope.APPROVE);
    }

    @Test
    void oktaListsItsScopes() {
        Caller caller = caller(
                claims -> claims.setStringListClaim("scp", "openid", "roundtrip.chat"),
                "oidc-scope-claim",
                "scp",
                "oidc-scope-prefix",
                "roundtrip.");

        assertThat(caller.scopes()).containsExactly(Scope.CHAT);
    }

    @Test
    void keycloakNestsItsRoles() {
        Caller caller = caller(
                claims -> claims.setClaim("resource_access", Map.of("roundtrip", Map.of("roles", List.of("approve")))),
                "oidc-scope-claim",
                "resource_access.roundtrip.roles,realm_access.roles,sub.roles");

        assertThat(caller.scopes()).containsExactly(Scope.APPROVE);
    }

    @Test
    void auth0NamesACustomClaimByAUrlAndListsSeveralAudiences() {
        Caller caller = caller(
                claims -> {
                    claims.setAudience("https://example.auth0.com/userinfo", "roundtrip");
                    claims.setClaim("https://example.com/tenant", "bank");
                    claims.setStringListClaim("permissions", "chat");
                    claims.setStringListClaim("groups", "read");
                },
                "oidc-tenant-claim",
                "https://example.com/tenant",
                "oidc-scope-claim",
                "permissions,groups");

        assertThat(caller.tenant()).isEqualTo("bank");
        assertThat(caller.scopes()).containsExactlyInAnyOrder(Scope.READ, Scope.CHAT);
    }

    private void assertRefused(Consumer<JwtClaims> change, String audience) {
        assertThatThrownBy(() -> caller(change, "oidc-audience", audience))
                .isInstanceOf(Problem.class)
                .hasMessageContaining("not valid");
    }

    private Caller caller(Consumer<JwtClaims> change, String... settings) {
        var all = new ArrayList<>(List.of(settings));
        all.addAll(List.of("oidc-url", "https://id.example.com"));
        if (!all.contains("oidc-audience")) {
            all.addAll(List.of("oidc-audience", "roundtrip"));
        }
        return new OidcTokens(Settings.of(all.toArray(String[]::new)), verifier)
                .verify(Backends.issuer().token(change))
                .await()
                .atMost(Duration.ofSeconds(30));
    }
}
