package dev.roundtrip.api;

import dev.roundtrip.problem.Problem;
import dev.roundtrip.redis.RedisUnavailable;
import dev.roundtrip.runtime.ProblemResponse;
import dev.roundtrip.security.Authentication;
import dev.roundtrip.security.Permissions;
import io.quarkus.security.ForbiddenException;
import io.quarkus.security.PermissionsAllowed;
import io.vertx.ext.web.RoutingContext;
import jakarta.inject.Singleton;
import jakarta.ws.rs.NotFoundException;
import jakarta.ws.rs.WebApplicationException;
import jakarta.ws.rs.container.ResourceInfo;
import jakarta.ws.rs.core.Response;
import jakarta.ws.rs.core.UriInfo;
import java.lang.reflect.Method;
import java.util.Locale;
import org.jboss.logging.Logger;
import org.jboss.resteasy.reactive.RestResponse;
import org.jboss.resteasy.reactive.server.ServerExceptionMapper;

/** Makes every error a problem+json response, including those that the framework raises. */
@Singleton
public class ProblemMappers {
    private static final Logger LOG = Logger.getLogger(ProblemMappers.class);

    /** The problem is written directly, as those of authentication and uploads are, so the response here is empty. */
    @ServerExceptionMapper({Throwable.class, NotFoundException.class})
    public RestResponse<Void> anyFailure(Throwable failure, RoutingContext http) {
        if (!http.response().headWritten()) {
            ProblemResponse.write(http, problemOf(failure));
        }
        return RestResponse.ok();
    }

    @ServerExceptionMapper
    RestResponse<TurnFailed.ProblemWithTurn> failedTurn(TurnFailed failure) {
        return RestResponse.ResponseBuilder.create(RestResponse.Status.BAD_GATEWAY, failure.body)
                .type(ProblemResponse.MEDIA_TYPE)
                .build();
    }

    /** The caller lacks a permission that the route declares, or the route or path is open to nobody. */
    @ServerExceptionMapper(ForbiddenException.class)
    public RestResponse<Void> forbidden(RoutingContext http, ResourceInfo route, UriInfo uri) {
        Method method = route == null ? null : route.getResourceMethod();
        PermissionsAllowed needed = method == null ? null : method.getAnnotation(PermissionsAllowed.class);
        if (needed == null) {
            return anyFailure(ProblemResponse.noRoute(), http);
        }
        String session = uri.getPathParameters().getFirst("id");
        return anyFailure(Authentication.callerOf(http).refusal(Permissions.scopesOf(needed), session), http);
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
            String code = status.getReasonPhrase().toLowerCase(Locale.ROOT).replace(' ', '_');
            return new Problem(
                    status.getStatusCode(), code, ProblemResponse.noRoute().detail());
        }
        LOG.error("A request failed", failure);
        return new Problem(500, "internal_error", "Roundtrip met an error of its own; its log has the cause.");
    }
}
