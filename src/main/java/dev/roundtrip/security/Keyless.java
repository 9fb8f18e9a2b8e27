package dev.roundtrip.security;

import dev.roundtrip.problem.Problem;
import io.netty.util.NetUtil;
import io.quarkus.runtime.configuration.ConfigurationException;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.net.HostAndPort;
import java.net.InetAddress;
import java.util.Locale;
import java.util.Set;

/** With no keys and no OIDC, every local caller is trusted. A web page from another site must not count as one. */
final class Keyless {
    static final Caller CALLER = new Caller("default", "local", Set.of(Scope.values()));

    private Keyless() {}

    static void requireLoopbackBind(String host) {
        if (!isLoopback(host)) {
            throw new ConfigurationException("Refusing to serve " + host + " to anyone who can reach it. Set"
                    + " ROUNDTRIP_API_KEYS (tenant:key) or ROUNDTRIP_OIDC_URL, or leave QUARKUS_HTTP_HOST unset to"
                    + " serve 127.0.0.1 only.");
        }
    }

    /** A page can point its own domain at 127.0.0.1, but the Host header then still names that domain. */
    static void requireLoopbackHost(HttpServerRequest request) {
        HostAndPort authority = request.authority();
        if (authority == null || !isLoopback(authority.host())) {
            throw new Problem(
                    403,
                    "forbidden_host",
                    "Without ROUNDTRIP_API_KEYS or OIDC, the Host header must be localhost or a loopback address.");
        }
    }

    static void requireOwnOrListedOrigin(HttpServerRequest request, Origins origins) {
        String origin = request.getHeader("Origin");
        // Browsers send no Origin when they load an image, script or frame, but they do send this.
        String site = request.getHeader("Sec-Fetch-Site");
        boolean own = (origin == null || origin.equalsIgnoreCase(request.scheme() + "://" + request.authority()))
                && (site == null || site.equals("same-origin") || site.equals("none"));
        if (!own && !origins.lists(origin)) {
            throw new Problem(
                    403, "forbidden_origin", "A page of another origin must be listed in ROUNDTRIP_CORS_ORIGINS.");
        }
    }

    /** Does not look the name up, because another site controls what DNS answers for its own domain. */
    private static boolean isLoopback(String host) {
        InetAddress address = NetUtil.createInetAddressFromIpAddressString(host);
        return address == null ? host.toLowerCase(Locale.ROOT).equals("localhost") : address.isLoopbackAddress();
    }
}
