package dev.roundtrip.runtime;

import dev.roundtrip.json.Json;
import dev.roundtrip.problem.Problem;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.ext.web.RoutingContext;

/** A {@link Problem} as an RFC 9457 response. */
public final class ProblemResponse {
    public static final String MEDIA_TYPE = "application/problem+json";
    private static final String EVENTS = "text/event-stream";

    private ProblemResponse() {}

    /** The answer for a path that has no route, and for one that is open to nobody. */
    public static Problem noRoute() {
        return Problem.notFound(
                "not_found", "No route takes this method, path and media type. /q/openapi lists the routes.");
    }

    public static void write(RoutingContext context, Problem problem) {
        if (problem.retryable() && isEventSource(context.request())) {
            context.response()
                    .putHeader("Content-Type", EVENTS)
                    .putHeader("Cache-Control", "no-store")
                    .end("retry: 1000\n: " + problem.code() + "\n\n");
            return;
        }
        HttpServerResponse response = context.response().setStatusCode(problem.status());
        if (problem.status() == 401) {
            response.putHeader("WWW-Authenticate", "Bearer");
        }
        if (problem.retryable()) {
            response.putHeader("Retry-After", "1");
        }
        response.putHeader("Content-Type", MEDIA_TYPE).end(Buffer.buffer(Json.bytes(ProblemDetails.of(problem))));
    }

    /** An {@code EventSource} never reconnects after a status other than 200. It is known by its lack of headers. */
    private static boolean isEventSource(HttpServerRequest request) {
        return request.method().equals(HttpMethod.GET)
                && request.path().endsWith("/events")
                && EVENTS.equals(request.getHeader("Accept"))
                && !request.headers().contains("Authorization")
                && (request.headers().contains("Sec-Fetch-Mode")
                        || request.params().contains("access_token")
                        || request.params().contains("token"));
    }
}
