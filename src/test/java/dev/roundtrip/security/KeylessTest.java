package dev.roundtrip.security;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.roundtrip.json.Json;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.HttpMethod;
import io.vertx.ext.web.Router;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KeylessTest {
    private static Vertx vertx;
    private static HttpClient client;
    private static int port;

    @BeforeAll
    static void serve() {
        vertx = Vertx.vertx();
        client = vertx.createHttpClient();
        Authentication authentication = authentication(Settings.of("cors-origins", "http://localhost:3000"));
        Router router = Router.router(vertx);
        router.route()
                .handler(context -> authentication
                        .authenticate(context, null)
                        .subscribe()
                        .with(
                                identity -> context.end(Json.object()
                                        .put(
                                                "code",
                                                identity.isAnonymous()
                                                        ? "open"
                                                        : Authentication.callerOf(context)
                                                                .tenant())
                                        .toString()),
                                refusal -> authentication
                                        .sendChallenge(context)
                                        .await()
                                        .indefinitely()));
        port = join(vertx.createHttpServer().requestHandler(router).listen(0, "127.0.0.1"))
                .actualPort();
    }

    @AfterAll
    static void stop() {
        join(vertx.close());
    }

    @ParameterizedTest
    @CsvSource(textBlock = """
            /v1/turns,  localhost:8080,        ,                        ,            default
            /v1/turns,  127.0.0.1:8080,        http://127.0.0.1:8080,   same-origin, default
            /v1/turns,  [::1]:8080,            http://[::1]:8080,       same-origin, default
            /v1/turns,  localhost,             http://localhost,        same-origin, default
            /v1/turns,  localhost:8080,        ,                        none,        default
            /v1/turns,  localhost:8080,        http://localhost:3000,   same-site,   default
            /v1/turns,  localhost:8080,        http://localhost:4000,   ,            forbidden_origin
            /v1/turns,  localhost:8080,        https://example.com,     cross-site,  forbidden_origin
            /v1/turns,  localhost:8080,        null,                    ,            forbidden_origin
            /v1/turns,  localhost:8080,        ,                        cross-site,  forbidden_origin
            /v1/turns,  localhost:8080,        ,                        same-site,   forbidden_origin
            /v1/turns,  example.com:8080,      http://example.com:8080, same-origin, forbidden_host
            /v1/turns,  127.0.0.1.example.com, ,                        ,            forbidden_host
            /q/metrics, example.com:8080,      ,                        ,            forbidden_host
            /,          localhost:8080,        ,                        cross-site,  open
            """)
    void anotherOriginsPageCannotDriveTheService(String path, String host, String origin, String site, String code) {
        var body = client.request(HttpMethod.POST, port, "127.0.0.1", path).compose(request -> {
            request.putHeader("Host", host);
            if (origin != null) {
                request.putHeader("Origin", origin);
            }
            if (site != null) {
                request.putHeader("Sec-Fetch-Site", site);
            }
            return request.send().compose(HttpClientResponse::body);
        });
        assertThat(join(body).toJsonObject().getString("code")).isEqualTo(code);
    }

    @Test
    void withoutKeysOnlyLoopbackIsServed() {
        assertThat(Settings.all().getValue("quarkus.http.host", String.class)).isEqualTo("127.0.0.1");
        authentication(Settings.of()).checkSettings(null, Settings.all());
        var everywhere = Settings.all("api-keys", "shop:key");
        assertThat(everywhere.getValue("quarkus.http.host", String.class)).isEqualTo("0.0.0.0");
        assertThatThrownBy(() -> authentication(Settings.of()).checkSettings(null, everywhere))
                .hasMessageContainingAll("0.0.0.0", "ROUNDTRIP_API_KEYS");
    }

    private static Authentication authentication(SecurityConfig config) {
        var keys = new ApiKeys(config);
        return new Authentication(
                new Tenants(keys, config),
                keys,
                new BrowserTokens(config),
                new OidcTokens(config, null),
                new Origins(config));
    }

    private static <T> T join(Future<T> future) {
        return future.toCompletionStage().toCompletableFuture().join();
    }
}
