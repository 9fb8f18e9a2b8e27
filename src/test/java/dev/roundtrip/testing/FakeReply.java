package dev.roundtrip.testing;

import com.fasterxml.jackson.databind.node.TextNode;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * One reply of {@link FakeModel}. Blocks, holds and faults happen in the order in which they are added. JSON is given
 * as text, and sent digit for digit.
 */
public final class FakeReply {
    public static final String REQUEST_ID = "req_fake";

    private final List<Consumer<Playback>> beforeHeaders = new ArrayList<>();
    private final List<Consumer<Playback>> steps = new ArrayList<>();
    private final Map<String, String> headers = new LinkedHashMap<>(Map.of("request-id", REQUEST_ID));
    private final int status;
    private final boolean streamed;
    private String stopReason = "end_turn";
    private boolean stopGiven;
    private String stopFields = "";
    private String inputUsage = inputUsage(10, 0, 0);
    private long outputTokens = 5;
    private Duration gap = Duration.ZERO;

    private FakeReply(int status, String contentType, boolean streamed) {
        this.status = status;
        this.streamed = streamed;
        headers.put("content-type", contentType);
    }

    /** A stream. It stops with {@code tool_use} if it has a call, else {@code end_turn}, and uses 10 + 5 tokens. */
    public static FakeReply reply() {
        return new FakeReply(200, "text/event-stream; charset=utf-8", true);
    }

    /** An HTTP error in the API's shape. */
    public static FakeReply error(int status, String type, String message) {
        return http(status, "application/json", "{\"type\":\"error\"," + errorFields(type, message) + "}");
    }

    /** An HTTP error with an {@code error_code}, and the paths of the blocks at fault. */
    public static FakeReply coded(int status, String code, String message, String... paths) {
        String type = switch (status) {
            case 403 -> "permission_error";
            case 429 -> "rate_limit_error";
            default -> status < 500 ? "invalid_request_error" : "api_error";
        };
        String details = """
                {"error_code":%s,"paths":%s}""".formatted(
                        quote(code), Stream.of(paths).map(FakeReply::quote).toList());
        return http(status, "application/json", """
                {"type":"error","error":{"type":"%s","message":%s,"details":%s}}""".formatted(type, quote(message), details));
    }

    /** Any response at all. */
    public static FakeReply http(int status, String contentType, String body) {
        return new FakeReply(status, contentType, false).raw(body);
    }

    public FakeReply header(String name, String value) {
        headers.put(name, value);
        return this;
    }

    /** One text block, with a delta for each piece. */
    public FakeReply text(String... pieces) {
        return heldText(List.of(pieces), null, List.of());
    }

    /** One text block that waits at the gate between its two runs of deltas. */
    public FakeReply heldText(List<String> before, Gate gate, List<String> after) {
        return step(out -> {
            int index = start(out, "{\"type\":\"text\",\"text\":\"\"}");
            before.forEach(piece -> delta(out, index, "text_delta", "text", piece));
            if (gate != null) {
                out.hold(gate);
            }
            after.forEach(piece -> delta(out, index, "text_delta", "text", piece));
            stopBlock(out, index);
        });
    }

    /** A thinking block, signed for the conversation that it answers. */
    public FakeReply thinking(String... pieces) {
        return step(out -> {
            int index = start(out, "{\"type\":\"thinking\",\"thinking\":\"\",\"signature\":\"\"}");
            List.of(pieces).forEach(piece -> delta(out, index, "thinking_delta", "thinking", piece));
            delta(out, index, "signature_delta", "signature", ApiRules.sign(out.request, String.join("", pieces)));
            stopBlock(out, index);
        });
    }

    /** A call with a fresh id each time it is sent. The input need not be valid JSON. */
    public FakeReply tool(String name, String input) {
        return call(FakeReply::freshId, name, input, true);
    }

    public FakeReply tool(String id, String name, String input) {
        return call(() -> id, name, input, true);
    }

    /** A call that {@code max_tokens} cuts off. */
    public FakeReply cutTool(String name, String partialInput) {
        return call(FakeReply::freshId, name, partialInput, false).stop("max_tokens");
    }

    /** A block that arrives whole, on one line. */
    public FakeReply block(String json) {
        return step(out -> stopBlock(out, start(out, json)));
    }

    /** Any stop reason, or null. */
    public FakeReply stop(String reason) {
        stopReason = reason;
        stopGiven = true;
        return this;
    }

    /** A further field beside the stop reason, such as {@code stop_details} or {@code container}. */
    public FakeReply stopField(String name, String json) {
        stopFields += "," + quote(name) + ":" + json;
        return this;
    }

    public FakeReply usage(long input, long output) {
        return usage(input, output, 0, 0);
    }

    public FakeReply usage(long input, long output, long cacheRead, long cacheCreation) {
        inputUsage = inputUsage(input, cacheRead, cacheCreation);
        outputTokens = output;
        return this;
    }

    /** The reply uses nothing but writes to the prompt cache, in both lifetimes. */
    public FakeReply cacheWrites(long forFiveMinutes, long forAnHour) {
        usage(0, 0, 0, forFiveMinutes + forAnHour);
        inputUsage += """
                ,"cache_creation":{"ephemeral_5m_input_tokens":%d,"ephemeral_1h_input_tokens":%d}""".formatted(forFiveMinutes, forAnHour);
        return this;
    }

    /** Waits this long before each delta. */
    public FakeReply paced(Duration gap) {
        this.gap = gap;
        return this;
    }

    public FakeReply holdHeaders(Gate gate) {
        beforeHeaders.add(out -> out.hold(gate));
        return this;
    }

    public FakeReply delayHeaders(Duration time) {
        beforeHeaders.add(out -> out.sleep(time));
        return this;
    }

    public FakeReply hold(Gate gate) {
        return step(out -> out.hold(gate));
    }

    public FakeReply delay(Duration time) {
        return step(out -> out.sleep(time));
    }

    /** Stays open and silent from here on. */
    public FakeReply stall() {
        return hold(new Gate());
    }

    /** Sends nothing but pings from here on. */
    public FakeReply pings(Duration every) {
        return step(out -> out.pingForever(every));
    }

    /** Ends the stream with an {@code error} event. */
    public FakeReply errorEvent(String type, String message) {
        return step(out -> out.event("error", errorFields(type, message))).endEarly();
    }

    /** Ends the response in good order, but with no {@code message_stop}. */
    public FakeReply endEarly() {
        return step(Playback::end);
    }

    /** Drops the connection. */
    public FakeReply cut() {
        return step(Playback::cut);
    }

    /** Writes this text as a chunk of its own. */
    public FakeReply raw(String text) {
        return step(out -> out.write(text));
    }

    boolean pauses() {
        return "pause_turn".equals(stopReason) || "compaction".equals(stopReason);
    }

    void play(Playback out) {
        out.response.setStatusCode(status).setChunked(true).headers().addAll(headers);
        beforeHeaders.forEach(step -> step.accept(out));
        if (streamed) {
            out.event("message_start", """
                    "message":{"id":"msg_fake","type":"message","role":"assistant","model":%s,"content":[],\
                    "stop_reason":null,"usage":{%s,"output_tokens":%d}}""".formatted(out.request.get("model"), inputUsage, Math.min(1, outputTokens)));
        }
        steps.forEach(step -> step.accept(out));
        if (streamed) {
            out.event("message_delta", """
                    "delta":{"stop_reason":%s%s},"usage":{"output_tokens":%d}""".formatted(quote(stopReason), stopFields, outputTokens));
            out.event("message_stop", "");
        }
        out.end();
    }

    private FakeReply call(Supplier<String> id, String name, String input, boolean whole) {
        stopReason = stopGiven ? stopReason : "tool_use";
        return step(out -> {
            int index = start(out, """
                    {"type":"tool_use","id":%s,"name":%s,"input":{}}""".formatted(quote(id.get()), quote(name)));
            int half = input.offsetByCodePoints(0, input.codePointCount(0, input.length()) / 2);
            delta(out, index, "input_json_delta", "partial_json", input.substring(0, half));
            delta(out, index, "input_json_delta", "partial_json", input.substring(half));
            if (whole) {
                stopBlock(out, index);
            }
        });
    }

    private FakeReply step(Consumer<Playback> step) {
        steps.add(step);
        return this;
    }

    private static int start(Playback out, String block) {
        int index = out.nextBlock();
        out.event("content_block_start", "\"index\":" + index + ",\"content_block\":" + block);
        return index;
    }

    private void delta(Playback out, int index, String type, String field, String piece) {
        out.sleep(gap);
        out.event("content_block_delta", """
                "index":%d,"delta":{"type":"%s","%s":%s}""".formatted(index, type, field, quote(piece)));
    }

    private static void stopBlock(Playback out, int index) {
        out.event("content_block_stop", "\"index\":" + index);
    }

    private static String inputUsage(long input, long cacheRead, long cacheCreation) {
        return """
                "input_tokens":%d,"cache_read_input_tokens":%d,"cache_creation_input_tokens":%d""".formatted(input, cacheRead, cacheCreation);
    }

    private static String errorFields(String type, String message) {
        return """
                "error":{"type":%s,"message":%s},"request_id":"%s\"""".formatted(quote(type), quote(message), REQUEST_ID);
    }

    private static String freshId() {
        return "toolu_" + UUID.randomUUID().toString().replace("-", "");
    }

    private static String quote(String text) {
        return text == null ? "null" : TextNode.valueOf(text).toString();
    }
}
