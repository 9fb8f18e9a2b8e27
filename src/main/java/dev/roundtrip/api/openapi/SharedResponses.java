package dev.roundtrip.api.openapi;

import static dev.roundtrip.api.openapi.Schemas.ref;
import static dev.roundtrip.api.openapi.Schemas.string;
import static jakarta.ws.rs.core.MediaType.APPLICATION_JSON;
import static jakarta.ws.rs.core.MediaType.SERVER_SENT_EVENTS;
import static jakarta.ws.rs.core.MediaType.TEXT_PLAIN;
import static org.eclipse.microprofile.openapi.OASFactory.createAPIResponse;
import static org.eclipse.microprofile.openapi.OASFactory.createContent;
import static org.eclipse.microprofile.openapi.OASFactory.createHeader;
import static org.eclipse.microprofile.openapi.OASFactory.createMediaType;

import dev.roundtrip.runtime.ProblemResponse;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.eclipse.microprofile.openapi.models.Components;
import org.eclipse.microprofile.openapi.models.Operation;
import org.eclipse.microprofile.openapi.models.media.Schema;
import org.eclipse.microprofile.openapi.models.responses.APIResponse;

/** The responses that routes name with {@code @APIResponse(ref = ...)}, and the problems that any route can give. */
final class SharedResponses {
    private static final String LOCATION = "Location";
    private static final String RETRY_AFTER = "Retry-After";

    private SharedResponses() {}

    static void addTo(Components to) {
        to.addResponse(
                "TurnAtRest",
                orEvents(json("Turn", "The turn once it has ended or waits, or its events up to then.", LOCATION)));
        to.addResponse("TurnUnderWay", json("Turn", "The request is stored, and the turn goes on.", LOCATION));
        to.addResponse("TurnEnded", json("Turn", "The turn has ended."));
        to.addResponse("SessionCreated", json("Session", "The new session.", LOCATION));
        to.addResponse("TokenIssued", json("BrowserToken", "The token."));
        to.addResponse("Events", orEvents(json("EventPage", "A live stream, unless `Accept` asks for JSON.")));
        to.addResponse(
                "AgUiEvents",
                also(response("AG-UI events, up to `RUN_FINISHED` or `RUN_ERROR`."), SERVER_SENT_EVENTS, string()));
        to.addResponse("TranscriptPage", also(json("Transcript", "A page of the transcript."), TEXT_PLAIN, string()));
        to.addResponse(
                "Report",
                also(
                        json("TranscriptCheck", "The report, also for a history that is not valid."),
                        TEXT_PLAIN,
                        string()));
        to.addResponse("Invalid", problem("Nothing is stored, and `detail` names the field or the rule."));
        to.addResponse("Unauthorized", problem("The key or token is missing, unknown or expired.", "WWW-Authenticate"));
        to.addResponse(
                "Forbidden", problem("A scope is missing. With no keys set, the host or origin is not allowed."));
        to.addResponse("NotFound", problem("`session_not_found`, `turn_not_found` or `unknown_agent`."));
        to.addResponse("Conflict", problem("The request does not fit the state of the session or of the turn."));
        to.addResponse("TooLarge", problem("`body_too_large`."));
        to.addResponse("KeyReused", problem("`idempotency_key_reused`: the key first came with other content."));
        to.addResponse("InvalidTranscript", problem("`invalid_transcript`: the API would refuse these `messages`."));
        to.addResponse("Busy", problem("`queue_full` or `agent_busy`. Send it again later.", RETRY_AFTER));
        to.addResponse(
                "TurnFailed", problem("The turn failed. The problem has its error's code, and holds the `turn`."));
        to.addResponse(
                "Unavailable", problem("Redis, a tool or the replica cannot take it now. Try again.", RETRY_AFTER));
        to.addResponse("Other", problem("Any other problem, such as 408 `body_timeout` or 500 `internal_error`."));
    }

    static void addProblemsTo(Operation operation, String path) {
        var problems = new TreeMap<>(Map.of(
                "400", "Invalid", "401", "Unauthorized", "403", "Forbidden", "503", "Unavailable", "default", "Other"));
        if (path.contains("{")) {
            problems.put("404", "NotFound");
        }
        if (operation.getRequestBody() != null) {
            problems.put("413", "TooLarge");
        }
        problems.forEach((status, name) -> operation
                .getResponses()
                .addAPIResponse(status, createAPIResponse().ref(name)));
    }

    private static APIResponse json(String schema, String description, String... headers) {
        return also(response(description, headers), APPLICATION_JSON, ref(schema));
    }

    private static APIResponse problem(String description, String... headers) {
        return also(response(description, headers), ProblemResponse.MEDIA_TYPE, ref("Problem"));
    }

    private static APIResponse orEvents(APIResponse response) {
        return also(response, SERVER_SENT_EVENTS, ref("EventStream"));
    }

    private static APIResponse response(String description, String... headers) {
        APIResponse response = createAPIResponse().description(description).content(createContent());
        List.of(headers).forEach(name -> response.addHeader(name, createHeader().schema(string())));
        return response;
    }

    private static APIResponse also(APIResponse response, String mediaType, Schema schema) {
        response.getContent().addMediaType(mediaType, createMediaType().schema(schema));
        return response;
    }
}
