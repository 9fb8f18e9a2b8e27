package dev.roundtrip.api;

import dev.roundtrip.json.Spelling;
import dev.roundtrip.problem.Problem;
import dev.roundtrip.security.Authentication;
import io.smallrye.mutiny.Uni;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.ext.web.RoutingContext;
import jakarta.ws.rs.container.ContainerRequestContext;
import jakarta.ws.rs.container.ResourceInfo;
import java.io.InputStream;
import java.lang.reflect.Method;
import java.lang.reflect.Parameter;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.jboss.resteasy.reactive.server.ServerRequestFilter;

/**
 * Holds a request to what its route declares, once the caller is authorised. Input that the route would not read is
 * refused, because a list filter that is silently ignored could make a caller erase far too much.
 */
public class InputFilter {
    /** Authentication has already read these query parameters. */
    private static final List<String> TOKENS = List.of("access_token", "token");

    /** Some clients send {@code {}} with every request. */
    private static final int EMPTY_BODY = 2;

    private final Map<Method, RouteInputs> routes = new ConcurrentHashMap<>();

    @ServerRequestFilter
    public Uni<Void> check(RoutingContext http, ResourceInfo resource, ContainerRequestContext jaxRs) {
        HttpServerRequest request = http.request();
        RouteInputs route = routes.computeIfAbsent(resource.getResourceMethod(), RouteInputs::of);
        if (request.path().indexOf(';') >= 0) {
            throw invalid("A path takes no `;` parameters.");
        }
        if (request.query() != null) {
            http.queryParams().names().forEach(name -> checkQuery(http, name, route.query()));
        }
        if (request.method().equals(HttpMethod.POST)) {
            // With a stream in place, Quarkus does not read the body a second time.
            jaxRs.setEntityStream(InputStream.nullInputStream());
            return RequestBodies.read(http, route);
        }
        String length = request.getHeader(HttpHeaders.CONTENT_LENGTH);
        if (length == null
                ? request.headers().contains(HttpHeaders.TRANSFER_ENCODING)
                : Long.parseLong(length) > EMPTY_BODY) {
            throw Problem.invalid("unknown_field", "A " + request.method() + " request takes no body.");
        }
        return Uni.createFrom().voidItem();
    }

    private static void checkQuery(RoutingContext http, String name, Map<String, Parameter> taken) {
        String lowerCase = name.toLowerCase(Locale.ROOT);
        Parameter declared = taken.get(lowerCase);
        if (declared == null
                && !(TOKENS.contains(lowerCase) && Authentication.callerOf(http).browser())) {
            throw invalid("There is no query parameter `" + name + "`; "
                    + (taken.isEmpty() ? "this route takes none." : Spelling.hint(name, List.copyOf(taken.keySet()))));
        }
        if (http.queryParams().getAll(name).size() > 1) {
            throw invalid("The query parameter `" + name + "` is given more than once.");
        }
        if (declared != null) {
            checkValue(lowerCase, http.queryParams().get(name), declared);
        }
    }

    /** Quarkus would read an empty value as none, any unknown word as false, and a bad number as a missing route. */
    private static void checkValue(String name, String value, Parameter declared) {
        Schema schema = declared.getAnnotation(Schema.class);
        List<String> allowed = declared.getType() == boolean.class
                ? List.of("true", "false")
                : schema == null ? List.of() : List.of(schema.enumeration());
        if (!allowed.isEmpty() && !allowed.contains(value)) {
            throw invalid("`" + name + "` must be " + String.join(" or ", allowed) + ".");
        }
        if (schema != null && !schema.maximum().isEmpty() && !isWithin(value, schema)) {
            throw invalid(
                    "`" + name + "` must be a whole number from " + schema.minimum() + " to " + schema.maximum() + ".");
        }
        // An empty `after` means the start, as an empty Last-Event-ID does.
        if (value.isEmpty() && !name.equals("after")) {
            throw Problem.invalid(
                    name.equals("cursor") ? "invalid_cursor" : "invalid_event_id", "`" + name + "` is empty.");
        }
    }

    private static boolean isWithin(String value, Schema range) {
        return value.matches("\\d{1,9}")
                && Integer.parseInt(value) >= Integer.parseInt(range.minimum())
                && Integer.parseInt(value) <= Integer.parseInt(range.maximum());
    }

    private static Problem invalid(String detail) {
        return Problem.invalid("invalid_parameter", detail);
    }
}
