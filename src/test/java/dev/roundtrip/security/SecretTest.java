package dev.roundtrip.security;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.roundtrip.problem.Problem;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

/** What rests on ROUNDTRIP_SECRET: browser tokens and sealed credentials. */
class SecretTest {
    private static final SecurityConfig CONFIG = Settings.of("secret", "sixteen letters!");
    private static final SecurityConfig OTHER = Settings.of("secret", "sixteen letters?");
    private static final Map<String, String> CREDENTIALS = Map.of("ordersApi", "the user's token");
    private static final Duration MINUTE = Duration.ofMinutes(1);

    private final BrowserTokens tokens = new BrowserTokens(CONFIG);
    private final CredentialSeal seal = new CredentialSeal(CONFIG);

    @Test
    void aBrowserTokenReadsAndChatsInItsOwnSessionAndNothingElse() {
        var issued = tokens.issue("shop", "s1", 42, MINUTE);
        Caller caller = new BrowserTokens(CONFIG).verify(issued.token());
        assertThat(caller.tenant()).isEqualTo("shop");
        assertThat(caller.sessionCreatedAt()).isEqualTo(42);
        assertThat(Instant.ofEpochMilli(caller.expiresAt())).isEqualTo(issued.expiresAt());
        caller.require(Scope.READ, "s1");
        caller.require(Scope.CHAT, "s1");
        refused(() -> caller.require(Scope.APPROVE, "s1"), 403, "approve");
        for (Scope scope : Scope.values()) {
            assertThat(Permissions.heldBy(caller, scope.label())).isFalse();
            refused(() -> caller.require(scope, "s2"), 404, "There is no session s2.");
        }
    }

    @Test
    void aKeyIsHeldToItsScopes() {
        var reader = new Caller("shop", "key-1", Set.of(Scope.READ));
        assertThat(Permissions.heldBy(reader, Permissions.READ)).isTrue();
        reader.require(Scope.READ, "any");
        assertThat(Permissions.heldBy(reader, Permissions.CHAT)).isFalse();
        assertThat(Permissions.heldBy(reader, Permissions.BROWSER_TOKEN)).isFalse();
        refused(() -> reader.require(Scope.APPROVE, "any"), 403, "scope approve");
    }

    @Test
    void aDamagedOrForeignTokenIsRefused() {
        String token = tokens.issue("shop", "s1", 42, MINUTE).token();
        refused(() -> new BrowserTokens(OTHER).verify(token), 401, "not valid");
        refused(() -> new BrowserTokens(Settings.of()).verify(token), 401, "not valid");
        refused(() -> tokens.verify("rtb_" + seal.seal(CREDENTIALS, "shop", "s1")), 401, "not valid");
        var random = new Random(1);
        for (int i = 0; i < 200; i++) {
            int at = 4 + random.nextInt(token.length() - 5);
            refused(() -> tokens.verify(token.substring(0, at)), 401, "not valid");
            refused(() -> tokens.verify(token.substring(0, at) + token.substring(at + 2)), 401, "not valid");
        }
    }

    @Test
    void credentialsOpenOnlyForTheirSessionUnderTheirSecret() {
        String sealed = seal.seal(CREDENTIALS, "shop", "s1");
        assertThat(sealed).isNotEqualTo(seal.seal(CREDENTIALS, "shop", "s1"));
        assertThat(new CredentialSeal(CONFIG).open(sealed, "shop", "s1")).isEqualTo(CREDENTIALS);
        assertThat(seal.open(sealed, "bank", "s1")).isEmpty();
        assertThat(seal.open(sealed, "shop", "s2")).isEmpty();
        assertThat(new CredentialSeal(OTHER).open(sealed, "shop", "s1")).isEmpty();
        assertThat(new CredentialSeal(Settings.of()).open(sealed, "shop", "s1")).isEmpty();
    }

    @Test
    void aMissingOrShortSecretIsNamed() {
        refused(() -> new BrowserTokens(Settings.of()).issue("shop", "s1", 42, MINUTE), 400, "ROUNDTRIP_SECRET");
        refused(() -> new CredentialSeal(Settings.of()).seal(CREDENTIALS, "shop", "s1"), 400, "ROUNDTRIP_SECRET");
        assertThatThrownBy(() -> new BrowserTokens(Settings.of("secret", "fifteen letters")))
                .hasMessageContaining("ROUNDTRIP_SECRET must have at least 16");
    }

    private static void refused(ThrowingCallable call, int status, String cause) {
        assertThatThrownBy(call)
                .hasMessageContaining(cause)
                .isInstanceOfSatisfying(
                        Problem.class, problem -> assertThat(problem.status()).isEqualTo(status));
    }
}
