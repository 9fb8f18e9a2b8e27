package dev.roundtrip.outbound;

import io.quarkus.rest.client.reactive.QuarkusRestClientBuilder;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.PoolOptions;
import io.vertx.core.tracing.TracingPolicy;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.URL;
import java.time.Duration;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.jboss.resteasy.reactive.client.api.LoggingScope;
import org.jboss.resteasy.reactive.client.api.QuarkusRestClientProperties;

/**
 * Makes every HTTP client, so that proxies, TLS and connection timeouts are set in one place. All of them check
 * certificates against the JVM's trust store. The two built on Vert.x connect directly; the two from the JDK follow its
 * proxy properties, such as {@code https.proxyHost}.
 */
public final class HttpClients {
    /** Below the 60 s after which common load balancers drop an idle connection. */
    private static final int MODEL_IDLE_SECONDS = 30;
    /** Below the 5 s after which many servers close an idle connection, so that no call is lost in that race. */
    private static final int TOOL_IDLE_SECONDS = 4;

    private static final int DOCUMENT_TIMEOUT_MILLIS = 30_000;

    private HttpClients() {}

    /** Plain Vert.x, since the REST client can neither pause a stream nor cancel it before its headers arrive. */
    public static HttpClient forModel(Vertx vertx, Duration connectTimeout, int maxStreams) {
        return vertx.createHttpClient(
                direct(new HttpClientOptions())
                        .setConnectTimeout(Math.toIntExact(connectTimeout.toMillis()))
                        .setKeepAliveTimeout(MODEL_IDLE_SECONDS)
                        .setTcpKeepAlive(true),
                new PoolOptions().setHttp1MaxSize(maxStreams).setMaxWaitQueueSize(0));
    }

    /** For HTTP tools and policy services. Each call has its own URL and deadline, so the client has neither. */
    public static QuarkusRestClientBuilder forTools(Duration connectTimeout, int maxConnections, boolean inflates) {
        return QuarkusRestClientBuilder.newBuilder()
                .baseUri(URI.create("http://unset.invalid"))
                .connectTimeout(connectTimeout.toMillis(), TimeUnit.MILLISECONDS)
                .readTimeout(0, TimeUnit.MILLISECONDS)
                .property(QuarkusRestClientProperties.CONNECTION_POOL_SIZE, maxConnections)
                .property(QuarkusRestClientProperties.CONNECTION_TTL, TOOL_IDLE_SECONDS)
                .followRedirects(false)
                .disableDefaultMapper(true)
                .loggingScope(LoggingScope.NONE)
                .userAgent("Roundtrip")
                .httpClientOptionsCustomizer(
                        options -> direct(options).setMaxHeaderSize(65_536).setDecompressionSupported(inflates));
    }

    /** The JDK's client, as the MCP SDK needs. By default it would start a thread for each call that is ready. */
    public static java.net.http.HttpClient forMcp(Duration connectTimeout) {
        return java.net.http.HttpClient.newBuilder()
                .version(java.net.http.HttpClient.Version.HTTP_1_1)
                .connectTimeout(connectTimeout)
                .executor(new ThreadPoolExecutor(0, 1, 1, TimeUnit.SECONDS, new LinkedBlockingQueue<>()))
                .build();
    }

    /** Blocking and free of Quarkus, since the {@code check} command reads OpenAPI documents too. */
    public static HttpURLConnection forDocument(String url) throws IOException {
        var connection = (HttpURLConnection) new URL(url).openConnection();
        connection.setConnectTimeout(DOCUMENT_TIMEOUT_MILLIS);
        connection.setReadTimeout(DOCUMENT_TIMEOUT_MILLIS);
        return connection;
    }

    /** The REST client would otherwise pick up proxy and trust-all settings that are meant for other clients. */
    private static HttpClientOptions direct(HttpClientOptions options) {
        return options.setProxyOptions(null)
                .setTrustAll(false)
                .setVerifyHost(true)
                .setTracingPolicy(TracingPolicy.IGNORE);
    }
}
