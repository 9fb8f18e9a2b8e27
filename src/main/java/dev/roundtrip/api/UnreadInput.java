package dev.roundtrip.api;

import dev.roundtrip.json.Spelling;
import dev.roundtrip.problem.Problem;
import dev.roundtrip.security.Caller;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.ext.web.RoutingContext;
import jakarta.ws.rs.container.ResourceInfo;
import java.util.List;
import java.util.Locale;
import org.jboss.resteasy.reactive.server.ServerRequestFilter;

/** Refuses what no route would read. A filter that is ignored would list, and so perhaps erase, far too much. */
public class UnreadInput {
    /** Authentication has read these. */
    private static final List<String> TOKENS = List.of("access_token", "token");
    /** Some clients send {@code {}} with every request. */
    private static final int EMPTY_BODY = 2;

    @ServerRequestFilter
    public void refuse(RoutingContext http, ResourceInfo route) {
        HttpServerRequest request = http.request();
        if (request.path().indexOf(';') >= 0) {
            throw invalid("A path takes no `;` parameters.");
        }
        String length = request.getHeader(HttpHeaders.CONTENT_LENGTH);
        if (!request.method().equals(HttpMethod.POST) && length != null && Long.parseLong(length) > EMPTY_BODY) {
            throw Problem.invalid("unknown_field", "A " + request.method() + " request takes no body.");
        }
        if (request.query() != null) {
            QueryParameters taken = route.getResourceMethod().getAnnotation(QueryParameters.class);
            http.queryParams()
                    .names()
                    .forEach(name -> check(http, name, taken == null ? List.of() : List.of(taken.value())));
        }
    }

    private static void check(RoutingContext http, String name, List<String> taken) {
        String lowerCase = name.toLowerCase(Locale.ROOT);
        if (!taken.contains(lowerCase)
                && !(TOKENS.contains(lowerCase) && Caller.of(http).browser())) {
            throw invalid("There is no query parameter `" + name + "`; "
                    + (taken.isEmpty() ? "this route takes none." : Spelling.hint(name, taken)));
        }
        if (http.queryParams().getAll(name).size() > 1) {
            throw invalid("The query parameter `" + name + "` is given more than once.");
        }
    }

    private static Problem invalid(String detail) {
        return Problem.invalid("invalid_parameter", detail);
    }
}
