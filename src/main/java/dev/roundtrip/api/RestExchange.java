package dev.roundtrip.api;

import dev.roundtrip.api.sse.EventFormat;
import dev.roundtrip.api.sse.EventStream;
import dev.roundtrip.security.Authentication;
import dev.roundtrip.security.Caller;
import dev.roundtrip.service.EventFeed;
import io.smallrye.mutiny.Uni;
import io.vertx.ext.web.RoutingContext;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.MediaType;
import java.util.List;
import java.util.Locale;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.eclipse.microprofile.openapi.annotations.parameters.Parameter;
import org.jboss.resteasy.reactive.RestHeader;
import org.jboss.resteasy.reactive.RestResponse;
import org.jspecify.annotations.Nullable;

/** What a resource needs of a request besides its declared parameters: its caller, and the means to stream a reply. */
public record RestExchange(
        @Parameter(hidden = true) @RestHeader("Accept") List<String> accept,
        @Context RoutingContext http) {
    private static final Pattern TRACE = Pattern.compile("[0-9a-f]{2}-[0-9a-f]{32}-[0-9a-f]{16}-[0-9a-f]{2}");

    public Caller caller() {
        return Authentication.callerOf(http);
    }

    /** Writes the feed as server-sent events. The response that it gives is empty, since all has been sent by then. */
    public <T> Uni<RestResponse<T>> stream(EventFeed feed, EventFormat format) {
        return EventStream.send(http.request(), feed, format)
                .map(ended -> RestResponse.ResponseBuilder.<T>ok()
                        .type(MediaType.SERVER_SENT_EVENTS)
                        .build());
    }

    /** Says that the request no longer holds this much of its body, which makes room for other uploads. */
    public void releaseBody(long bytes) {
        Uploads.release(http, bytes);
    }

    /** The W3C standard asks that a malformed {@code traceparent} be ignored. */
    public static @Nullable String validTrace(@Nullable String traceparent) {
        return traceparent != null && TRACE.matcher(traceparent).matches() ? traceparent : null;
    }

    /** Sets a header of a streamed response, which cannot be done through a {@link RestResponse}. */
    void setLocation(String path) {
        http.response().putHeader("Location", path);
    }

    /** If both types are accepted, the first one wins. Generated clients list all types, but can read only JSON. */
    boolean prefers(String mediaType, String other) {
        String accepted = accepted();
        int place = accepted.indexOf(mediaType);
        return place >= 0 && !accepted.substring(0, place).contains(other);
    }

    /** Some clients accept both JSON and plain text by default, and expect JSON. */
    RestResponse<?> jsonOrText(Record json, Supplier<String> text) {
        return accepted().contains(MediaType.TEXT_PLAIN) && !accepted().contains(MediaType.APPLICATION_JSON)
                ? RestResponse.ok(text.get(), MediaType.TEXT_PLAIN_TYPE.withCharset("utf-8"))
                : RestResponse.ok(json);
    }

    private String accepted() {
        return String.join(",", accept).toLowerCase(Locale.ROOT);
    }
}
