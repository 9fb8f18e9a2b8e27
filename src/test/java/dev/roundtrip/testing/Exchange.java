package dev.roundtrip.testing;

import static io.restassured.config.DecoderConfig.decoderConfig;
import static io.restassured.config.EncoderConfig.encoderConfig;
import static io.restassured.config.HttpClientConfig.httpClientConfig;
import static io.restassured.config.RedirectConfig.redirectConfig;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.restassured.RestAssured;
import io.restassured.config.RestAssuredConfig;
import io.restassured.http.ContentType;
import io.restassured.response.Response;
import io.restassured.specification.RequestSpecification;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpHeaders;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.http.impl.client.DefaultHttpClient;
import org.apache.http.impl.client.DefaultHttpRequestRetryHandler;
import org.apache.http.impl.client.RequestWrapper;

/** One request through rest-assured, sent once and as the test wrote it, on a connection of its own. */
@SuppressWarnings("deprecation") // rest-assured works only with Apache's older client.
final class Exchange {
    static final Duration PATIENCE = Duration.ofSeconds(60);

    private static final RestAssuredConfig AS_WRITTEN = RestAssuredConfig.config()
            .encoderConfig(encoderConfig()
                    .appendDefaultContentCharsetToContentTypeIfUndefined(false)
                    .encodeContentTypeAs("application/x-www-form-urlencoded", ContentType.BINARY))
            .decoderConfig(decoderConfig().noContentDecoders())
            .redirect(redirectConfig().followRedirects(false));

    private Exchange() {}

    /** The body may be null. A connection that fails gives an {@link UncheckedIOException}. */
    static Api.Reply send(String method, String url, Map<String, String> headers, String body) {
        URI target = URI.create(url.replaceFirst("^\\w+://[^/?]+/?", "/"));
        var client = new DefaultHttpClient();
        client.setHttpRequestRetryHandler(new DefaultHttpRequestRetryHandler(0, false));
        // No setting keeps rest-assured from adding an Accept, merging slashes or regrouping a query.
        client.addRequestInterceptor((request, context) -> {
            ((RequestWrapper) request).setURI(target);
            if (!headers.containsKey("Accept")) {
                request.removeHeaders("Accept");
            }
        });
        RequestSpecification request = RestAssured.given()
                .config(AS_WRITTEN.httpClient(httpClientConfig()
                        .httpClientFactory(() -> client)
                        .setParam("http.socket.timeout", (int) PATIENCE.toMillis())
                        .setParam("http.protocol.handle-authentication", false)))
                .urlEncodingEnabled(false)
                .headers(headers);
        if (!headers.containsKey("Content-Type")) {
            request.noContentType();
        }
        if (body != null) {
            request.body(body.getBytes(UTF_8));
        }
        try {
            return read(request, method, url);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } finally {
            client.close();
        }
    }

    /** rest-assured is written in Groovy, and throws {@code IOException} without declaring it. */
    private static Api.Reply read(RequestSpecification request, String method, String url) throws IOException {
        Response response = request.request(method, url);
        var headers = new TreeMap<String, List<String>>(String.CASE_INSENSITIVE_ORDER);
        response.headers()
                .forEach(header -> headers.computeIfAbsent(header.getName(), name -> new ArrayList<>())
                        .add(header.getValue()));
        return new Api.Reply(
                response.statusCode(),
                HttpHeaders.of(headers, (name, value) -> true),
                new String(response.asByteArray(), UTF_8));
    }
}
