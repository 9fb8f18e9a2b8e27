package dev.roundtrip.api;

import dev.roundtrip.json.Json;
import io.smallrye.mutiny.Uni;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;

/** JSON responses. They are serialised here, on the event loop, while the session cannot change. */
public final class Responses {
    private Responses() {}

    public static Response ok(Object body) {
        return json(200, body).build();
    }

    static Uni<Response> okNow(Object body) {
        return Uni.createFrom().item(ok(body));
    }

    static Response.ResponseBuilder json(int status, Object body) {
        return Response.status(status).type(MediaType.APPLICATION_JSON_TYPE).entity(Json.bytes(body));
    }

    /** For a request whose response has been written directly. */
    public static Response alreadySent() {
        return Response.ok().build();
    }
}
