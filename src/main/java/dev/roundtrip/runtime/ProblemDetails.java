package dev.roundtrip.runtime;

import dev.roundtrip.problem.Problem;
import io.netty.handler.codec.http.HttpResponseStatus;

/** The body of an error response, as RFC 9457 defines it. */
public record ProblemDetails(String type, String title, int status, String code, String detail) {
    public static ProblemDetails of(Problem problem) {
        String title = HttpResponseStatus.valueOf(problem.status()).reasonPhrase();
        return new ProblemDetails("about:blank", title, problem.status(), problem.code(), problem.detail());
    }
}
