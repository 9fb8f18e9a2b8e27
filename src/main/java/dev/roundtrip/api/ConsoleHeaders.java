package dev.roundtrip.api;

import io.quarkus.vertx.http.runtime.RouteConstants;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.util.List;

/** The response headers of the console's files, which Quarkus serves from META-INF/resources. */
@Singleton
final class ConsoleHeaders {
    /** With no Trusted Types policy allowed, no string can become markup or script, even by mistake. */
    private static final String POLICY = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self';"
            + " connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none';"
            + " require-trusted-types-for 'script'; trusted-types 'none'";

    void register(@Observes Router router) {
        for (String path : List.of("/", "/index.html", "/console/*")) {
            router.route(path).order(RouteConstants.ROUTE_ORDER_BEFORE_DEFAULT).handler(ConsoleHeaders::add);
        }
    }

    private static void add(RoutingContext http) {
        http.response()
                .putHeader("Content-Security-Policy", POLICY)
                .putHeader("X-Content-Type-Options", "nosniff")
                .putHeader("Cache-Control", "no-cache");
        http.next();
    }
}
