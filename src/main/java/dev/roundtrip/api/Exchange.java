package dev.roundtrip.api;

import dev.roundtrip.log.SessionKey;
import dev.roundtrip.log.Turn;
import dev.roundtrip.security.Caller;
import dev.roundtrip.security.Scope;
import dev.roundtrip.stream.Event;
import dev.roundtrip.stream.EventId;
import io.vertx.ext.web.RoutingContext;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** One request: who sent it, and what its headers ask for. */
public record Exchange(RoutingContext http, Caller caller) {
    static final long LONGEST_WAIT_MILLIS = 3_600_000;

    private static final Pattern WAIT = Pattern.compile("(?:^|[,;\\s])wait\\s*=\\s*\"?(\\d{1,9})");
    private static final Pattern TRACEPARENT = Pattern.compile("[0-9a-f]{2}-[0-9a-f]{32}-[0-9a-f]{16}-[0-9a-f]{2}");

    public static Exchange of(RoutingContext http) {
        return new Exchange(http, Caller.of(http));
    }

    /** The key of a session that the caller may use in this way. */
    public SessionKey session(String id, Scope scope) {
        caller.require(scope, id);
        return SessionKey.of(caller.tenant(), id);
    }

    /** The same, for what no browser token may do even in its own session. */
    SessionKey sessionOfService(String id, Scope scope) {
        SessionKey key = session(id, scope);
        caller.require(scope);
        return key;
    }

    Turn visible(Turn turn) {
        return caller.browser() ? turn.forBrowser() : turn;
    }

    Optional<Event> visible(Event event) {
        return caller.browser() ? event.forBrowser() : Optional.of(event);
    }

    @Nullable
    String header(String name) {
        return http.request().getHeader(name);
    }

    @Nullable
    String parameter(String name) {
        return http.queryParams().get(name);
    }

    boolean accepts(String mediaType) {
        return list("Accept").contains(mediaType);
    }

    /** Of two that are both accepted, the first wins: generated clients list all types, and can read only JSON. */
    boolean prefers(String mediaType, String other) {
        String accepted = list("Accept");
        int place = accepted.indexOf(mediaType);
        return place >= 0 && !accepted.substring(0, place).contains(other);
    }

    boolean prefersAsync() {
        return list("Prefer").contains("respond-async");
    }

    /** From {@code Prefer: wait=N}. No wait outlasts the caller's token. */
    long waitMillis(long otherwise) {
        Matcher wait = WAIT.matcher(list("Prefer"));
        long asked = wait.find() ? Math.min(1000 * Long.parseLong(wait.group(1)), LONGEST_WAIT_MILLIS) : otherwise;
        return Math.min(asked, Math.max(0, caller.expiresAt() - System.currentTimeMillis()));
    }

    /** The header wins, since an {@code EventSource} that reconnects sends it with the URL that it began with. */
    EventId resumeAfter(EventId otherwise) {
        String id = header("Last-Event-ID");
        id = id == null || id.isEmpty() ? parameter("after") : id;
        return id == null || id.isEmpty() ? otherwise : EventId.parse(id);
    }

    public @Nullable String traceparent() {
        String given = header("traceparent");
        return given != null && TRACEPARENT.matcher(given).matches() ? given : null;
    }

    private String list(String header) {
        return String.join(",", http.request().headers().getAll(header)).toLowerCase(Locale.ROOT);
    }
}
