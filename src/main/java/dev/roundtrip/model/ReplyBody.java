package dev.roundtrip.model;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.roundtrip.model.ModelOutcome.FailureKind;
import dev.roundtrip.outbound.SseParser;
import io.vertx.core.buffer.Buffer;
import java.io.IOException;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * Finds the events in the body of a 200, however a gateway frames them. The body's first character tells a stream from
 * one JSON value, since gateways give either the other's content type.
 */
final class ReplyBody implements SseParser.EventHandler {
    private static final String DONE = "[DONE]";

    private final ReplyAssembler assembler;
    private final @Nullable String contentType;
    private final SseParser events = new SseParser(this);

    /** The body so far, if it is JSON. */
    private @Nullable Buffer whole;

    private String lastName = "";
    private @Nullable ApiEvent lastEvent;
    private boolean begun;
    private boolean understood;

    ReplyBody(ReplyAssembler assembler, @Nullable String contentType) {
        this.assembler = assembler;
        this.contentType = contentType;
    }

    void feed(Buffer chunk) throws IOException {
        for (int i = 0; !begun && i < chunk.length(); i++) {
            byte first = chunk.getByte(i);
            begun = !Character.isWhitespace(first);
            whole = first == '{' || first == '[' ? Buffer.buffer() : null;
        }
        if (whole == null) {
            events.feed(chunk);
        } else {
            whole.appendBuffer(chunk);
        }
    }

    /** Called when the response ends without an error. The reply may still be incomplete. */
    void end() throws IOException {
        try {
            if (whole == null) {
                events.end();
            } else {
                take(ApiEvent.MESSAGE, whole.getBytes(), 0, whole.length());
            }
        } catch (NoReply e) {
            throw e;
        } catch (IOException cutInsideAnEvent) {
            return;
        }
        boolean stream = whole == null
                && String.valueOf(contentType).toLowerCase(Locale.ROOT).startsWith("text/event-stream");
        if (begun && !understood && !stream) {
            throw foreign("answered with " + contentType + " that holds no reply of the Messages API");
        }
    }

    @Override
    public void event(String name, byte[] data, int from, int to) throws IOException {
        // Nearly every event is a delta like the one before, and looking its name up showed in the profile.
        if (!name.equals(lastName)) {
            lastName = name;
            lastEvent = ApiEvent.named(name);
        }
        take(lastEvent, data, from, to);
    }

    /** A gateway that fails in mid-stream may write its error as it would a body. */
    @Override
    public void otherLine(byte[] line, int from, int to) throws IOException {
        take(line[from] == '{' ? ApiEvent.MESSAGE : null, line, from, to);
    }

    private void take(@Nullable ApiEvent name, byte[] data, int from, int to) throws IOException {
        if (name == null || !assembler.wantsMore()) {
            return;
        }
        if (name == ApiEvent.MESSAGE) {
            unnamed(data, from, to);
            return;
        }
        understood = true;
        if (name == ApiEvent.ERROR) {
            throw new NoReply(ApiError.ofEvent(text(data, from, to)));
        } else if (name == ApiEvent.MESSAGE_STOP && !text(data, from, to).startsWith("{")) {
            assembler.stop();
        } else {
            assembler.event(name, data, from, to);
        }
    }

    /** Tells the kind of an event without a name from its data. */
    private void unnamed(byte[] data, int from, int to) throws IOException {
        String text = text(data, from, to);
        JsonNode json = ErrorBody.parse(text);
        ApiEvent name = ApiEvent.named(json.path("type").asText(json.has("stop_reason") ? "message" : ""));
        if (text.equals(DONE)) {
            // Gateways also write this after a stream that broke off.
            if (assembler.stopAnnounced()) {
                assembler.stop();
            }
        } else if (ErrorBody.isError(json)) {
            throw new NoReply(ApiError.ofEvent(text));
        } else if (json.has("choices")) {
            throw foreign("speaks the Chat Completions API, not the Messages API");
        } else if (name != null) {
            understood = true;
            assembler.event(name, data, from, to);
        } else if (json.isMissingNode() && text.startsWith("{")) {
            throw new IOException("an event's data is not JSON");
        }
    }

    private static String text(byte[] data, int from, int to) {
        return new String(data, from, to - from, UTF_8).strip();
    }

    private static NoReply foreign(String fault) {
        String message = "The model's endpoint " + fault + ". Check ANTHROPIC_BASE_URL.";
        return new NoReply(ApiError.own(FailureKind.FATAL, "model_bad_response", message));
    }
}
