package dev.roundtrip.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Other tests mean what they say only if their client adds, mends and repeats nothing. */
class ApiTest {
    private record Seen(String target, Headers headers) {}

    private final List<Seen> seen = new CopyOnWriteArrayList<>();
    private HttpServer server;
    private Api api;

    @BeforeEach
    void listen() throws IOException {
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", this::answer);
        server.start();
        api = new Api("http://127.0.0.1:" + server.getAddress().getPort(), "key");
    }

    @AfterEach
    void stop() {
        server.stop(0);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"/a%2Fb%20c", "/a/../b", "/a//b/", "/a;b", "/a?b=%26+c", "/a?b=1&c=&b=2", "/a?b", "/a?b=c=d"})
    void aUrlIsSentAsWritten(String target) {
        api.get(target);
        api.post(target, "{}");

        assertThat(seen).extracting(Seen::target).containsExactly(target, target);
    }

    @ParameterizedTest
    @ValueSource(strings = {"GET", "POST", "PUT", "PATCH", "DELETE"})
    void aBodyGoesBothWaysInUtf8(String method) {
        assertThat(api.send(method, "/", "{ \"é€😀").text()).isEqualTo("{ \"é€😀");
        assertThat(seen.get(0).headers().get("Content-Type")).containsExactly("application/json");
    }

    @Test
    void headersAboutContentAreTheTestsOwn() {
        api.post("/", null);
        api.with("accept", "text/plain").with("content-type", "text/csv").post("/", "a");

        assertThat(seen.get(0).headers().keySet()).doesNotContain("Accept", "Accept-encoding", "Content-type");
        assertThat(seen.get(1).headers().get("Accept")).containsExactly("text/plain");
        assertThat(seen.get(1).headers().get("Content-Type")).containsExactly("text/csv");
    }

    @Test
    void aRedirectIsNotFollowed() {
        assertThat(api.get("/moved").header("location")).isEqualTo("/");
        assertThat(seen).hasSize(1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"/unanswered", "/cut"})
    void aBrokenConnectionIsReportedAndNotRetried(String path) {
        assertThatThrownBy(() -> api.get(path)).isInstanceOf(UncheckedIOException.class);
        assertThat(seen).hasSize(1);
    }

    private void answer(HttpExchange http) throws IOException {
        try (http) {
            byte[] body = http.getRequestBody().readAllBytes();
            String target = http.getRequestURI().toString();
            seen.add(new Seen(target, http.getRequestHeaders()));
            switch (target) {
                case "/unanswered" -> throw new IOException("The server hangs up.");
                case "/cut" -> {
                    http.sendResponseHeaders(200, 10);
                    http.getResponseBody().write('{');
                    http.getResponseBody().flush();
                    throw new IOException("The server hangs up.");
                }
                case "/moved" -> {
                    http.getResponseHeaders().add("Location", "/");
                    http.sendResponseHeaders(302, -1);
                }
                default -> {
                    http.sendResponseHeaders(200, 0);
                    http.getResponseBody().write(body);
                }
            }
        }
    }
}
