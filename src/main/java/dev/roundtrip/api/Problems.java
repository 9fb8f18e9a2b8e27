package dev.roundtrip.api;

import dev.roundtrip.problem.Problem;
import dev.roundtrip.redis.RedisUnavailable;
import dev.roundtrip.runtime.ProblemResponse;
import io.vertx.ext.web.RoutingContext;
import jakarta.inject.Singleton;
import jakarta.ws.rs.WebApplicationException;
import jakarta.ws.rs.core.Response;
import java.util.Locale;
import org.jboss.logging.Logger;
import org.jboss.resteasy.reactive.server.ServerExceptionMapper;

/** Makes every error a problem+json response, the framework's own included. */
@Singleton
public class Problems {
    private static final Logger LOG = Logger.getLogger(Problems.class);

    @ServerExceptionMapper({Throwable.class, jakarta.ws.rs.NotFoundException.class})
    public Response answer(Throwable failure, RoutingContext http) {
        if (!http.response().headWritten()) {
            ProblemResponse.write(http, problemOf(failure));
        }
        return Responses.alreadySent();
    }

    private static Problem problemOf(Throwable failure) {
        if (failure instanceof Problem problem) {
            return problem;
        }
        if (failure instanceof RedisUnavailable) {
            return Problem.unavailable(
                    "store_unavailable",
                    "Redis did not confirm this request, so a change may or may not be stored. Send it again; with"
                            + " an Idempotency-Key, a turn cannot be doubled.");
        }
        if (failure instanceof WebApplicationException refusal) {
            Response.StatusType status = refusal.getResponse().getStatusInfo();
            return new Problem(
                    status.getStatusCode(),
                    status.getReasonPhrase().toLowerCase(Locale.ROOT).replace(' ', '_'),
                    "No route takes this method, path and media type. /q/openapi lists the routes.");
        }
        LOG.error("A request failed", failure);
        return new Problem(500, "internal_error", "Roundtrip met an error of its own; its log has the cause.");
    }
}
