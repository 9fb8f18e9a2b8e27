package dev.roundtrip.security;

import io.smallrye.config.ConfigMapping;
import io.smallrye.config.WithDefault;
import java.util.List;
import java.util.Optional;

@ConfigMapping(prefix = "roundtrip")
interface SecurityConfig {
    String TENANT_CLAIM = "tenant";
    String SCOPE_CLAIM = "scope";

    /** {@code tenant:key[:scope+scope],...} */
    Optional<String> apiKeys();

    /** Protects browser tokens and stored credentials. */
    Optional<String> secret();

    /** The origins, separated by commas, whose pages may call the service. */
    Optional<String> corsOrigins();

    /** The issuer whose access tokens are accepted. */
    Optional<String> oidcUrl();

    /** A token's {@code aud} must name one of these. */
    Optional<List<String>> oidcAudience();

    @WithDefault(TENANT_CLAIM)
    String oidcTenantClaim();

    /** The scopes of all these claims count. */
    @WithDefault(SCOPE_CLAIM)
    List<String> oidcScopeClaim();

    /** What the issuer puts before each scope, as in {@code roundtrip/read}. */
    Optional<String> oidcScopePrefix();
}
