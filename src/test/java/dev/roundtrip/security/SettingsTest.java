package dev.roundtrip.security;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SettingsTest {
    @Test
    void keysAreReadAsPeopleWriteThem() {
        var keys = new ApiKeys(Settings.of("api-keys", " shop:k1 , shop:k2:Read+APPROVE,\r\nbank:k3=\n"));
        assertThat(keys.find("k1").scopes()).containsExactlyInAnyOrder(Scope.values());
        assertThat(keys.find("k2").scopes()).containsExactlyInAnyOrder(Scope.READ, Scope.APPROVE);
        assertThat(keys.find("k3=").tenant()).isEqualTo("bank");
        assertThat(keys.find("K1")).isNull();
        assertThat(keys.find("")).isNull();
        assertThat(keys.find("k1").subject())
                .matches("key-[0-9a-f]{8}")
                .isNotEqualTo(keys.find("k2").subject());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            hush                  | entry 1: write it as tenant:key
            shop:a:read:hush      | entry 1: write it as tenant:key
            shop:a,hush/1:b       | entry 2: the tenant
            :hush                 | entry 1: the tenant
            shop:                 | entry 1: the key
            shop:hush hush        | entry 1: the key
            shop:a:hush           | entry 1: the scopes
            shop:hush:            | entry 1: the scopes
            shop:hush,bank:hush   | entry 2: an earlier entry
            """)
    void aBadEntryStopsTheStartWithoutShowingTheKey(String setting, String cause) {
        assertThatThrownBy(() -> new ApiKeys(Settings.of("api-keys", setting)))
                .hasMessageContaining(cause)
                .hasMessageNotContaining("hush");
    }

    @Test
    void thereAreSeveralTenantsWithTwoNamesOrWithOidc() {
        assertThat(several()).isFalse();
        assertThat(several("api-keys", "shop:a,shop:b")).isFalse();
        assertThat(several("api-keys", "shop:a,bank:b")).isTrue();
        assertThat(several("oidc-url", "https://id.example.com")).isTrue();
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "any"})
    void oidcNeedsAnAudience(String audience) {
        var config = Settings.of("oidc-url", "https://id.example.com", "oidc-audience", audience);
        assertThatThrownBy(() -> new OidcTokens(config, null)).hasMessageContaining("ROUNDTRIP_OIDC_AUDIENCE");
    }

    @ParameterizedTest
    @ValueSource(strings = {"oidc-audience", "oidc-tenant-claim", "oidc-scope-claim", "oidc-scope-prefix"})
    void aSettingForTokensNeedsAnIssuer(String setting) {
        assertThatThrownBy(() -> new OidcTokens(Settings.of(setting, "given"), null))
                .hasMessageContaining("ROUNDTRIP_OIDC_URL is not");
    }

    @Test
    void originsAreComparedAsBrowsersSendThem() {
        var origins = new Origins(Settings.of("cors-origins", "https://App.example.com:443/, http://localhost:8080"));
        assertThat(origins.lists("https://app.example.com")).isTrue();
        assertThat(origins.lists("http://localhost:8080")).isTrue();
        assertThat(origins.lists("http://app.example.com")).isFalse();
    }

    @ParameterizedTest
    @ValueSource(strings = {"*", "null", "example.com", "https://*.example.com", "https://example.com/chat"})
    void whatIsNoOriginStopsTheStart(String origin) {
        assertThatThrownBy(() -> new Origins(Settings.of("cors-origins", origin)))
                .hasMessageContaining(origin + " is not an origin");
    }

    private static boolean several(String... settings) {
        SecurityConfig config = Settings.of(settings);
        return new Tenants(new ApiKeys(config), config).several();
    }
}
