package dev.roundtrip.security;

import static java.util.stream.Collectors.toUnmodifiableSet;

import dev.roundtrip.problem.Problem;
import io.quarkus.oidc.AccessTokenCredential;
import io.quarkus.oidc.TenantIdentityProvider;
import io.quarkus.runtime.configuration.ConfigurationException;
import io.quarkus.security.AuthenticationFailedException;
import io.smallrye.mutiny.Uni;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.Set;
import org.eclipse.microprofile.jwt.JsonWebToken;
import org.jboss.logging.Logger;

/** Callers from an issuer's access tokens. Quarkus checks the signature, the issuer and the times. */
@Singleton
final class OidcTokens {
    private static final Logger LOG = Logger.getLogger(OidcTokens.class);

    private final SecurityConfig config;
    private final TenantIdentityProvider verifier;
    private final List<String> audiences;

    OidcTokens(SecurityConfig config, TenantIdentityProvider verifier) {
        audiences = config.oidcAudience().orElse(List.of()).stream()
                .map(String::strip)
                .filter(name -> !name.isEmpty())
                .toList();
        // In Quarkus, "any" turns the audience check off, so it is refused here.
        if (config.oidcUrl().isPresent() && (audiences.isEmpty() || audiences.equals(List.of("any")))) {
            throw new ConfigurationException("ROUNDTRIP_OIDC_URL needs ROUNDTRIP_OIDC_AUDIENCE, the aud of the tokens"
                    + " that are meant for this service. Without it, the issuer's tokens for any service would pass.");
        }
        if (config.oidcUrl().isEmpty() && describesTokens(config)) {
            throw new ConfigurationException("A ROUNDTRIP_OIDC_* setting is given, but ROUNDTRIP_OIDC_URL is not, so no"
                    + " token would be checked. Set it to the issuer's URL.");
        }
        this.config = config;
        this.verifier = verifier;
    }

    boolean accepts(String token) {
        return config.oidcUrl().isPresent()
                && token.chars().filter(c -> c == '.').count() == 2;
    }

    Uni<Caller> verify(String token) {
        return Uni.createFrom()
                .deferred(() -> verifier.authenticate(new AccessTokenCredential(token)))
                .onFailure()
                .transform(OidcTokens::refusal)
                .map(identity -> caller(identity.getPrincipal(JsonWebToken.class)));
    }

    private Caller caller(JsonWebToken token) {
        var claims = new TokenClaims(token);
        long expiresAt = token.getExpirationTime() * 1000;
        // Quarkus gives exp the same leeway as nbf, but a caller's streams end at exp.
        if (expiresAt <= System.currentTimeMillis() || claims.audiences().noneMatch(audiences::contains)) {
            throw notValid();
        }
        String tenant = claims.text(config.oidcTenantClaim());
        if (!Tenants.isName(tenant)) {
            throw Caller.unknown("The token's claim \"%s\" must name a tenant: %s"
                    .formatted(config.oidcTenantClaim(), Tenants.NAME_RULE));
        }
        return new Caller(tenant, token.getSubject(), scopes(claims), null, 0, expiresAt);
    }

    /** With a prefix, a bare {@code read} is some other service's scope. */
    private Set<Scope> scopes(TokenClaims claims) {
        String prefix = config.oidcScopePrefix().orElse("").strip();
        return config.oidcScopeClaim().stream()
                .flatMap(claim -> claims.words(claim.strip()))
                .filter(word -> word.startsWith(prefix))
                .flatMap(word -> Scope.named(word.substring(prefix.length())).stream())
                .collect(toUnmodifiableSet());
    }

    private static boolean describesTokens(SecurityConfig config) {
        return config.oidcAudience().isPresent()
                || config.oidcScopePrefix().isPresent()
                || !config.oidcTenantClaim().equals(SecurityConfig.TENANT_CLAIM)
                || !config.oidcScopeClaim().equals(List.of(SecurityConfig.SCOPE_CLAIM));
    }

    private static Problem notValid() {
        return Caller.unknown("The token is not valid: check its expiry, audience, issuer, subject and signature.");
    }

    private static Problem refusal(Throwable failure) {
        if (failure instanceof AuthenticationFailedException) {
            return notValid();
        }
        LOG.warnf("Cannot check tokens against ROUNDTRIP_OIDC_URL: %s", failure.toString());
        return Problem.unavailable(
                "issuer_unavailable", "The token cannot be checked now: its issuer does not answer.");
    }
}
