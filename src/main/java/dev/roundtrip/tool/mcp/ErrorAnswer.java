package dev.roundtrip.tool.mcp;

import java.net.URI;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The server answered a request with a JSON-RPC error, or with anything else in place of a result. */
final class ErrorAnswer extends RuntimeException {
    private static final long serialVersionUID = 1;
    private static final int HEADER_MISMATCH = -32020;
    private static final int UNSUPPORTED_REVISION = -32022;
    /** A timeout and an internal error. */
    private static final Set<Integer> FAULTS = Set.of(-32001, -32603);

    private static final Set<Integer> BUSY = Set.of(408, 429, 502, 503, 504);

    private final String method;
    final int status;
    /** Null unless the answer is a JSON-RPC error. */
    final @Nullable Integer code;
    /** The JSON-RPC error's message, or else the body. */
    final String text;

    private final boolean namesRequest;
    /** Where a redirect points. */
    final @Nullable URI location;

    /** @param namesRequest the error has the request's JSON-RPC id */
    ErrorAnswer(
            String method,
            int status,
            @Nullable Integer code,
            String text,
            boolean namesRequest,
            @Nullable URI location) {
        super("it answered HTTP " + status + detail(status, code), null, false, false);
        this.method = method;
        this.status = status;
        this.code = code;
        this.text = text;
        this.namesRequest = namesRequest;
        this.location = location;
    }

    /** The other redirects allow a client to turn a POST into a GET. */
    boolean asksToRepeatElsewhere() {
        return status == 307 || status == 308;
    }

    /** Matches how the official SDKs report an unknown session. Any other 404 may come from the tool itself. */
    boolean saysSessionEnded() {
        return status == 404 && !namesRequest && text.toLowerCase(Locale.ROOT).contains("session");
    }

    boolean saysHeadersMismatch() {
        return status == 400 && Objects.equals(code, HEADER_MISMATCH);
    }

    boolean saysRevisionUnsupported() {
        return status == 400 && Objects.equals(code, UNSUPPORTED_REVISION);
    }

    /** A timeout or internal error can follow a call that acted, except under 404, where it means a lost session. */
    boolean mayBeRefusal() {
        boolean fault = code != null && FAULTS.contains(code) && status != 404;
        return asksToRepeatElsewhere() || (status / 100 == 4 && !fault);
    }

    boolean saysLoginRefused() {
        return status == 401 || status == 403;
    }

    boolean saysBusy() {
        return BUSY.contains(status);
    }

    /** Whether the two differ in nothing but the name of the method, which some servers quote. */
    boolean isSameAs(ErrorAnswer other) {
        return status == other.status
                && Objects.equals(code, other.code)
                && text.replace(method, other.method).equals(other.text);
    }

    private static String detail(int status, @Nullable Integer code) {
        if (code != null) {
            return " with MCP error " + code;
        }
        return status / 100 == 2 ? " without a result" : "";
    }
}
