package dev.roundtrip.security;

import static io.restassured.RestAssured.given;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.hamcrest.Matchers.containsInAnyOrder;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.empty;
import static org.hamcrest.Matchers.equalTo;
import static org.hamcrest.Matchers.nullValue;

import dev.roundtrip.json.RawJson;
import dev.roundtrip.testing.Backends;
import io.quarkus.test.junit.QuarkusTest;
import io.restassured.response.ValidatableResponse;
import io.vertx.ext.web.Router;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.List;
import org.jose4j.base64url.Base64Url;
import org.jose4j.jwt.NumericDate;
import org.junit.jupiter.api.Test;

/** Keys, OIDC and browser tokens side by side, through HTTP. */
@QuarkusTest
class AuthenticationTest {
    private static final String KEY = Backends.SHOP_KEY;
    private static final String CALLER = "/v1/caller";
    private static final String APP = Backends.ORIGIN;

    @Singleton
    static final class ShowCaller {
        void route(@Observes Router router) {
            router.route(CALLER)
                    .handler(context -> context.response()
                            .putHeader("Content-Type", "application/json")
                            .end(RawJson.of(Authentication.callerOf(context)).toString()));
            router.route("/undeclared").handler(context -> context.end("Served"));
            router.route("/q/undeclared").handler(context -> context.end("Served"));
        }
    }

    private final LocalIssuer issuer = Backends.issuer();

    @Inject
    BrowserTokens browserTokens;

    @Test
    void aKeyGivesItsTenantAndScopes() {
        as(KEY).body("tenant", equalTo("shop")).body("scopes", containsInAnyOrder("READ", "CHAT", "APPROVE"));
        as(Backends.BANK_KEY).body("tenant", equalTo("bank"));
        as(Backends.READ_KEY).body("scopes", containsInAnyOrder("READ"));
        given().header("authorization", "bearer " + KEY).get(CALLER).then().statusCode(200);
    }

    @Test
    void allOfTheApiNeedsACaller() {
        for (String path : List.of(
                CALLER, "/v1/agents", "/v1/no-such-route", "/v1;a=b/agents", "/q/../v1/agents", "/%761/agents")) {
            refused(given().urlEncodingEnabled(false).get(path).then(), "Authorization: Bearer");
        }
        refused(given().body("x".repeat(200_000)).post(CALLER).then(), "Authorization: Bearer");
        refused(as(KEY + "x"), "not known");
        refused(as("a.b.c"), "not valid");
    }

    @Test
    void aPathThatIsNotOpenedByNameIsDeniedToEveryone() {
        for (String path : List.of("/undeclared", "/q/undeclared", "/console/../undeclared", "/v1-undeclared")) {
            denied(given().urlEncodingEnabled(false)
                    .auth()
                    .oauth2(KEY)
                    .get(path)
                    .then());
        }
        denied(given().get("/undeclared").then());
    }

    @Test
    void aRouteThatDeclaresNoPermissionIsDeniedToEveryone() {
        denied(given().auth().oauth2(KEY).get("/v1/undeclared").then());
        given().auth().oauth2(KEY).get("/v1/undeclared/but-this").then().statusCode(204);
    }

    @Test
    void probesAndMetricsNeedNoCallerAndIgnoreAStrayToken() {
        for (String path :
                List.of("/", "/console/main.js", "/q/health", "/q/health/live", "/q/metrics", "/q/openapi")) {
            given().get(path).then().statusCode(200);
            given().header("Authorization", "Bearer a.b.c").get(path).then().statusCode(200);
        }
    }

    @Test
    void aSignedTokenGivesTenantSubjectScopesAndExpiry() {
        long expiry = NumericDate.now().getValue() + 300;
        as(issuer.token(claims -> claims.setExpirationTime(NumericDate.fromSeconds(expiry))))
                .statusCode(200)
                .body("tenant", equalTo("shop"))
                .body("subject", equalTo("user-7"))
                .body("scopes", containsInAnyOrder("READ", "CHAT"))
                .body("expires_at", equalTo(expiry * 1000));
        as(issuer.token(claims -> claims.setStringListClaim("scope", "approve", "other")))
                .body("scopes", containsInAnyOrder("APPROVE"));
        as(issuer.token(claims -> claims.unsetClaim("scope"))).body("scopes", empty());
    }

    @Test
    void aFreshTokenPassesThoughTheIssuersClockIsAhead() {
        var soon = NumericDate.fromSeconds(NumericDate.now().getValue() + 20);
        as(issuer.token(claims -> {
                    claims.setNotBefore(soon);
                    claims.setIssuedAt(soon);
                }))
                .statusCode(200);
    }

    @Test
    void aTokenThatFailsAnyCheckIsRefused() {
        String claimsOnly = issuer.token(claims -> {}).split("\\.", -1)[1];
        for (String token : List.of(
                issuer.token(claims -> claims.setExpirationTimeMinutesInTheFuture(-5)),
                issuer.token(claims -> claims.setExpirationTime(NumericDate.now())),
                issuer.token(claims -> claims.setNotBeforeMinutesInThePast(-5)),
                issuer.token(claims -> claims.unsetClaim("exp")),
                issuer.token(claims -> claims.setAudience("another-service")),
                issuer.token(claims -> claims.unsetClaim("aud")),
                issuer.token(claims -> claims.setIssuer("https://another.example.com")),
                issuer.token(claims -> claims.unsetClaim("sub")),
                issuer.token(LocalIssuer.newKey(), claims -> {}),
                Base64Url.encodeUtf8ByteRepresentation("{\"alg\":\"none\"}") + "." + claimsOnly + ".")) {
            refused(as(token), "not valid");
        }
    }

    @Test
    void aTokenMustNameAWellFormedTenant() {
        refused(as(issuer.token(claims -> claims.unsetClaim("tenant"))), "claim \"tenant\"");
        refused(as(issuer.token(claims -> claims.setClaim("tenant", "shop:{1}"))), "claim \"tenant\"");
        refused(as(issuer.token(claims -> claims.setStringListClaim("tenant", "a", "b"))), "claim \"tenant\"");
    }

    @Test
    void onlyABrowserTokenMayTravelInAUrlAndOnlyOnGet() {
        String token =
                browserTokens.issue("shop", "s1", 42, Duration.ofMinutes(1)).token();
        as(token).body("session", equalTo("s1")).body("session_created_at", equalTo(42));
        for (String name : List.of("access_token", "token")) {
            given().queryParam(name, token).get(CALLER).then().body("session", equalTo("s1"));
            refused(given().queryParam(name, token).post(CALLER).then(), "only on GET");
            refused(given().queryParam(name, KEY).get(CALLER).then(), "only a browser token");
            refused(
                    given().queryParam(name, issuer.token(claims -> {}))
                            .get(CALLER)
                            .then(),
                    "only a browser token");
        }
    }

    @Test
    void aBrowserTokenExpires() {
        String token =
                browserTokens.issue("shop", "s1", 42, Duration.ofMillis(1)).token();
        await().untilAsserted(() -> refused(as(token), "expired"));
    }

    @Test
    void onlyAListedOriginGetsCorsHeaders() {
        var allowed = preflight(APP).extract();
        assertThat(allowed.statusCode()).isEqualTo(204);
        assertThat(allowed.header("Access-Control-Allow-Origin")).isEqualTo(APP);
        assertThat(allowed.header("Access-Control-Allow-Headers"))
                .contains("Authorization", "Content-Type", "Last-Event-ID", "Idempotency-Key", "Prefer", "traceparent");
        preflight(APP + ".example.org").header("Access-Control-Allow-Origin", nullValue());
        // The page must be able to read a refusal too.
        given().header("Origin", APP)
                .get(CALLER)
                .then()
                .statusCode(401)
                .header("Access-Control-Allow-Origin", APP)
                .header("Access-Control-Expose-Headers", containsString("Retry-After"));
    }

    @Test
    void theConsoleWorksBehindAProxyThatEndsTls() {
        given().headers("Authorization", "Bearer " + KEY, "Origin", "https://roundtrip.example.com")
                .post(CALLER)
                .then()
                .statusCode(200)
                .header("Access-Control-Allow-Origin", nullValue());
    }

    private static ValidatableResponse as(String token) {
        return given().header("Authorization", "Bearer " + token).get(CALLER).then();
    }

    private static ValidatableResponse preflight(String origin) {
        return given().headers("Origin", origin, "Access-Control-Request-Method", "POST")
                .options(CALLER)
                .then();
    }

    private static void denied(ValidatableResponse response) {
        response.statusCode(404).contentType("application/problem+json").body("code", equalTo("not_found"));
    }

    private static void refused(ValidatableResponse response, String cause) {
        response.statusCode(401)
                .contentType("application/problem+json")
                .header("WWW-Authenticate", "Bearer")
                .body("code", equalTo("unauthorized"))
                .body("detail", containsString(cause));
    }
}
