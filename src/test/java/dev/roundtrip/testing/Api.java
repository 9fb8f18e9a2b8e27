package dev.roundtrip.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpHeaders;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublisher;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandler;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;

/**
 * A client of one service, with fixed headers. A body is a {@code JsonNode}, or text that is sent as it is.
 * Requests go through rest-assured. It cannot read a reply piece by piece, or while it still sends, so event streams
 * and uploads that may be refused half way go through the JDK's client.
 *
 * <pre>{@code
 * JsonNode turn = api.turn(session, "plain", scene.marker()).expect(200);
 * api.as(BANK_KEY).get("/v1/sessions/" + session).problem(404, "session_not_found");
 * }</pre>
 */
public record Api(String url, Map<String, String> headers) {
    private static final HttpClient CLIENT =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    /** The key may be null. */
    public Api(String url, String key) {
        this(url, key == null ? Map.of() : Map.of("Authorization", "Bearer " + key));
    }

    /** An id that no other test uses. */
    public static String freshId() {
        return "t-" + UUID.randomUUID();
    }

    /** The body of a turn, to which fields can be added. */
    public static ObjectNode message(String agent, String message) {
        return FakeServer.JSON.createObjectNode().put("agent", agent).put("message", message);
    }

    public static JsonNode json(String text) {
        return FakeServer.parse(text.getBytes(UTF_8));
    }

    /** The path of the turn that a reply describes. */
    public static String pathOf(JsonNode turn) {
        return "/v1/sessions/" + turn.path("session").asText() + "/turns/"
                + turn.path("id").asText();
    }

    /** The same service with another key, or with none. */
    public Api as(String key) {
        return new Api(url, key);
    }

    public Api with(String header, String value) {
        var more = new HashMap<>(headers);
        more.put(header, value);
        return new Api(url, more);
    }

    /** Its turns are answered at once, with 202. */
    public Api async() {
        return with("Prefer", "respond-async");
    }

    public Reply get(String path) {
        return send("GET", path, null);
    }

    public Reply post(String path, Object body) {
        return send("POST", path, body);
    }

    public Reply delete(String path) {
        return send("DELETE", path, null);
    }

    public Reply turn(String session, String agent, String message) {
        return post("/v1/sessions/" + session + "/turns", message(agent, message));
    }

    /** The turn, once it has ended or waits. */
    public JsonNode atRest(JsonNode turn) {
        JsonNode now = with("Prefer", "wait=50").get(pathOf(turn)).expect(200);
        assertThat(now.path("status").asText()).isNotIn("queued", "running");
        return now;
    }

    /** Each answer is a JSON object. */
    public Reply answer(JsonNode turn, String... answers) {
        return post(pathOf(turn) + "/answers", "{\"answers\":[" + String.join(",", answers) + "]}");
    }

    /** A GET that is answered with events. */
    public Sse stream(String path) {
        return stream("GET", path, null);
    }

    /** A POST that is answered with events. */
    public Sse stream(String path, Object body) {
        return stream("POST", path, body);
    }

    /** The body may also be a {@code BodyPublisher}, for an upload that is chunked or may be refused half way. */
    public Reply send(String method, String path, Object body) {
        if (body instanceof BodyPublisher upload) {
            var response = raw(method, path, headersFor(body), upload, BodyHandlers.ofString(UTF_8));
            return new Reply(response.statusCode(), response.headers(), response.body());
        }
        return Exchange.send(method, url + path, headersFor(body), body == null ? null : body.toString());
    }

    private Sse stream(String method, String path, Object body) {
        Map<String, String> sent = with("Accept", "text/event-stream").headersFor(body);
        BodyPublisher content = body == null ? BodyPublishers.noBody() : BodyPublishers.ofString(body.toString());
        return new Sse(raw(method, path, sent, content, BodyHandlers.ofInputStream()));
    }

    private Map<String, String> headersFor(Object body) {
        var all = new TreeMap<String, String>(String.CASE_INSENSITIVE_ORDER);
        all.putAll(headers);
        if (body != null) {
            all.putIfAbsent("Content-Type", "application/json");
        }
        return all;
    }

    private <T> HttpResponse<T> raw(
            String method, String path, Map<String, String> sent, BodyPublisher body, BodyHandler<T> handler) {
        var request = HttpRequest.newBuilder(URI.create(url + path))
                .timeout(Exchange.PATIENCE)
                .method(method, body);
        sent.forEach(request::setHeader);
        try {
            return CLIENT.send(request.build(), handler);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException(e);
        }
    }

    /** A whole response. */
    public record Reply(int status, HttpHeaders headers, String text) {
        public JsonNode json() {
            return Api.json(text);
        }

        public String header(String name) {
            return headers.firstValue(name).orElse(null);
        }

        /** Asserts the status, and gives the body. */
        public JsonNode expect(int expected) {
            assertThat(status).as("The status of %s", text).isEqualTo(expected);
            return json();
        }

        /** Asserts that this is that problem, and gives its detail. */
        public String problem(int expected, String code) {
            JsonNode problem = expect(expected);
            assertThat(header("Content-Type")).as(text).startsWith("application/problem+json");
            assertThat(problem.path("code").asText()).as(text).isEqualTo(code);
            return problem.path("detail").asText();
        }
    }
}
