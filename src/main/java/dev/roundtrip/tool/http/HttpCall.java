package dev.roundtrip.tool.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.roundtrip.agent.Endpoint;
import dev.roundtrip.agent.Escape;
import dev.roundtrip.json.Json;
import dev.roundtrip.tool.Dispatch;
import dev.roundtrip.tool.Invocation;
import dev.roundtrip.tool.ResultBuilder;
import dev.roundtrip.tool.ToolResponse;
import io.netty.handler.codec.http.HttpUtil;
import io.smallrye.mutiny.Uni;
import jakarta.ws.rs.client.Entity;
import jakarta.ws.rs.core.MediaType;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A request to an endpoint on behalf of one tool call. */
public final class HttpCall {
    private static final int MAX_URL_LENGTH = 8000;

    private final Endpoint endpoint;
    private final Dispatch dispatch;
    private final Map<String, String> headers;
    private String method;
    private String url;
    private @Nullable Entity<byte[]> body;

    /** Throws {@link IllegalArgumentException} if a template cannot be filled. */
    public HttpCall(Endpoint endpoint, Dispatch dispatch) {
        this.endpoint = endpoint;
        this.dispatch = dispatch;
        this.method = endpoint.method();
        this.url = endpoint.url().fill(dispatch.invocation());
        this.headers = headers(endpoint, dispatch.invocation());
    }

    /** The headers from the agent file, and those that identify the call. */
    public static Map<String, String> headers(Endpoint endpoint, Invocation invocation) {
        var headers = new TreeMap<String, String>(String.CASE_INSENSITIVE_ORDER);

        headers.put("Roundtrip-Tenant", Escape.printable(invocation.tenant()));
        headers.put("Roundtrip-Session", Escape.printable(invocation.session()));
        headers.put("Roundtrip-Turn", Escape.printable(invocation.turn()));
        headers.put("Roundtrip-Tool-Use-Id", Escape.printable(invocation.call().id()));

        endpoint.headers().forEach((name, value) -> headers.put(name, value.fill(invocation)));
        return headers;
    }

    public HttpCall method(String method) {
        this.method = method;
        return this;
    }

    /** Adds an escaped path to the URL's own. */
    public HttpCall path(String path) {
        int end = url.contains("?") ? url.indexOf('?') : url.length();
        url = url.substring(0, url.charAt(end - 1) == '/' ? end - 1 : end) + path + url.substring(end);
        return this;
    }

    /**
     * Adds escaped {@code name=value} pairs. A name that the URL already has is refused, since it could override the
     * URL's value.
     */
    public HttpCall query(List<String> pairs) {
        String own = url.contains("?") ? "&" + url.substring(url.indexOf('?') + 1) : "";
        for (String pair : pairs) {
            String name = pair.substring(0, pair.indexOf('='));
            if (own.contains("&" + name + "=")) {
                throw new IllegalArgumentException(name + " is set by the tool itself; leave it out");
            }
        }
        if (!pairs.isEmpty()) {
            url += (own.isEmpty() ? "?" : "&") + String.join("&", pairs);
        }
        return this;
    }

    public HttpCall headersUnlessSet(Map<String, String> more) {
        more.forEach(headers::putIfAbsent);
        return this;
    }

    public HttpCall json(Object value) {
        return body(MediaType.APPLICATION_JSON_TYPE, Json.bytes(value));
    }

    public HttpCall body(MediaType type, byte[] bytes) {
        String chosen = headers.remove("Content-Type");
        body = Entity.entity(bytes, chosen == null ? type : MediaType.valueOf(chosen));
        return this;
    }

    public OutgoingRequest request() {
        if (url.length() > MAX_URL_LENGTH) {
            throw new IllegalArgumentException("the values make a URL of more than " + MAX_URL_LENGTH + " characters");
        }
        URI uri = URI.create(url);
        if (uri.getRawPath().isEmpty() && uri.getRawQuery() != null) {
            // The request line needs a path before its query.
            uri = URI.create(url.replaceFirst("\\?", "/?"));
        }
        return new OutgoingRequest(method, uri, headers, body);
    }

    public Uni<ToolResponse> response(ToolClient client) {
        return client.send(request(), dispatch).map(this::response);
    }

    private ToolResponse response(HttpAnswer answer) {
        if (answer.status() == 202 && dispatch.traits().async()) {
            return new ToolResponse.Deferred();
        }
        var charset = HttpUtil.getCharset(answer.contentType(), UTF_8);
        if (answer.succeeded()) {
            return new ToolResponse.Success(
                    dispatch.output(endpoint.secrets()).data(answer.body(), charset, answer.cut()));
        }
        return error(
                dispatch.output(withAddress(endpoint.secrets(), url)),
                answer.status(),
                new String(answer.body(), charset),
                answer.cut());
    }

    public static ToolResponse error(ResultBuilder output, int status, String body, boolean cut) {
        return new ToolResponse.HttpError(
                status,
                status / 100 == 3
                        ? output.text("HTTP " + status + " (redirects are not followed)")
                        : output.text("HTTP " + status + (body.isBlank() ? "" : ": " + body), cut));
    }

    /** Error pages like to quote the address, which can hold vars and names a private host. */
    public static List<String> withAddress(List<String> secrets, String url) {
        URI uri = URI.create(url);
        var hidden = new ArrayList<>(secrets);
        hidden.addAll(List.of(url, uri.getRawAuthority(), uri.getRawPath(), uri.getPath()));
        if (uri.getRawQuery() != null) {
            hidden.add(uri.getRawQuery());
        }
        return hidden;
    }
}
