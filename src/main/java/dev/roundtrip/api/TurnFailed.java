package dev.roundtrip.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.roundtrip.log.Turn;
import dev.roundtrip.problem.Problem;
import dev.roundtrip.runtime.ProblemDetails;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.jspecify.annotations.Nullable;

/** A turn has failed while its caller waited for it. The caller gets a 502 problem that holds the turn. */
final class TurnFailed extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** This also serves as the schema of every other problem, which is why the turn is optional. */
    @Schema(name = "Problem", description = "An RFC 9457 error. Match on its `code`. Only a 502 has a `turn`.")
    @JsonInclude(JsonInclude.Include.NON_NULL)
    record ProblemWithTurn(
            @JsonUnwrapped ProblemDetails problem, @Nullable Turn turn) {}

    final transient ProblemWithTurn body;

    TurnFailed(Turn turn, Turn.Failure error) {
        super(null, null, false, false);
        body = new ProblemWithTurn(ProblemDetails.of(new Problem(502, error.code(), error.detail())), turn);
    }
}
