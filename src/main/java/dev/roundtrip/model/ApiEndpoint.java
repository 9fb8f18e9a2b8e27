package dev.roundtrip.model;

import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.RequestOptions;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.regex.Pattern;

/** Where model calls go, and the API key to send. */
final class ApiEndpoint {
    private static final Pattern KEY = Pattern.compile("[ -~]+");
    /** Anything shorter is a placeholder, and hiding it would garble ordinary words. */
    private static final int SHORTEST_SECRET = 8;

    private final RequestOptions post;
    private final String key;
    private final boolean scripted;

    ApiEndpoint(String baseUrl, String key, boolean scripted) {
        URI base = parse(baseUrl.strip());
        boolean tls = base.getScheme().equalsIgnoreCase("https");
        this.post = new RequestOptions()
                .setMethod(HttpMethod.POST)
                .setSsl(tls)
                .setHost(base.getHost())
                .setPort(base.getPort() >= 0 ? base.getPort() : tls ? 443 : 80)
                .setURI(base.getRawPath().replaceFirst("(/v1)?/*$", "") + "/v1/messages");
        this.key = key.strip();
        this.scripted = scripted;
        if (!KEY.matcher(this.key).matches()) {
            throw new IllegalArgumentException("ANTHROPIC_API_KEY must be one line of printable ASCII.");
        }
    }

    private static URI parse(String baseUrl) {
        // The message leaves the value out, since a URL can hold a password.
        String rule = "ANTHROPIC_BASE_URL must be http(s)://host[:port][/path], with no user, password or query.";
        try {
            var base = new URI(baseUrl);
            boolean http = "http".equalsIgnoreCase(base.getScheme()) || "https".equalsIgnoreCase(base.getScheme());
            if (!http || base.getHost() == null || base.getUserInfo() != null || base.getQuery() != null) {
                throw new IllegalArgumentException(rule);
            }
            return base;
        } catch (URISyntaxException e) {
            throw new IllegalArgumentException(rule + " " + e.getReason() + ".");
        }
    }

    RequestOptions post() {
        return new RequestOptions(post);
    }

    String credential(String header) {
        return header.equalsIgnoreCase("authorization") ? "Bearer " + key : key;
    }

    /** Hides the key in an error message, since gateways quote a key that they refuse. */
    String withoutKey(String text) {
        return key.length() < SHORTEST_SECRET ? text : text.replace(key, "[key]");
    }

    boolean scripted() {
        return scripted;
    }
}
