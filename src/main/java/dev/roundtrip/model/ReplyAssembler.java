package dev.roundtrip.model;

import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.roundtrip.conversation.Reply;
import dev.roundtrip.conversation.ReplyContent;
import dev.roundtrip.conversation.Usage;
import dev.roundtrip.json.Json;
import dev.roundtrip.json.RawJson;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Builds a reply from its events. An {@link IOException} means that the stream is malformed. */
final class ReplyAssembler {
    private final ReplyListener listener;
    private final EventJson json = new EventJson();
    private final List<StreamingBlock> blocks = new ArrayList<>();
    private final UsageMeter meter = new UsageMeter();

    private String model;
    private @Nullable String stopReason;
    private @Nullable RawJson stopDetails;
    private @Nullable String container;
    private int lastHeardIndex;
    private boolean started;
    private boolean stopAnnounced;
    private boolean complete;
    private boolean abandoned;

    /** The model's name is used if the reply gives none. */
    ReplyAssembler(String model, ReplyListener listener) {
        this.model = model;
        this.listener = listener;
    }

    /** Stops calling the listener, even for the rest of the current chunk. */
    void abandon() {
        abandoned = true;
    }

    boolean complete() {
        return complete;
    }

    boolean wantsMore() {
        return !complete && !abandoned;
    }

    /** Whether a {@code message_delta} has given the stop reason, which comes after all the content. */
    boolean stopAnnounced() {
        return stopAnnounced;
    }

    Usage usage() {
        return meter.billed();
    }

    Reply reply() throws IOException {
        if (!started) {
            throw new IOException("it has no message_start");
        }
        String answeredBy = model;
        ArrayNode finished = Json.array();
        var unreadable = new LinkedHashMap<String, String>();
        if ("stop_sequence".equals(stopReason) && !blocks.isEmpty()) {
            blocks.get(blocks.size() - 1).interrupt();
        }
        for (StreamingBlock block : blocks) {
            finished.add(block.finish(unreadable));
            answeredBy = block.fallbackModel(answeredBy);
        }
        ReplayableJson.require(finished);
        var content = new ReplyContent(RawJson.of(finished));
        return new Reply(
                answeredBy,
                content,
                StopReasons.meaning(stopReason, content),
                stopDetails,
                meter.billed(),
                meter.contextTokens(),
                container,
                unreadable.isEmpty() ? null : unreadable);
    }

    /** Takes one event of the API's stream, or with {@code MESSAGE} a reply that comes whole. */
    void event(ApiEvent name, byte[] data, int from, int to) throws IOException {
        json.open(data, from, to);
        switch (name) {
            case CONTENT_BLOCK_DELTA -> blockDelta();
            case CONTENT_BLOCK_START -> blockStart();
            case CONTENT_BLOCK_STOP -> blockStop();
            case MESSAGE_START -> messageStart();
            case MESSAGE_DELTA -> {
                messageFields();
                stopAnnounced = stopReason != null;
            }
            case MESSAGE -> {
                messageStart();
                stop();
            }
            default -> {
                json.skip();
                stop();
            }
        }
    }

    void stop() throws IOException {
        json.close();
        complete = true;
    }

    private void messageStart() throws IOException {
        if (!blocks.isEmpty()) {
            throw new IOException("a second reply starts inside the first");
        }
        started = true;
        messageFields();
    }

    private void blockDelta() throws IOException {
        int index = lastIndex();
        BlockDelta delta = null;
        for (String field; (field = json.nextField()) != null; ) {
            switch (field) {
                case "index" -> index = json.integer();
                case "delta" -> delta = BlockDelta.read(json);
                default -> json.skip();
            }
        }
        StreamingBlock block = block(index);
        if (block == null) {
            throw new IOException("block " + index + " never started");
        }
        if (delta == null) {
            throw new IOException("a content_block_delta has no delta");
        }
        announce(block, block.add(delta));
    }

    private void blockStart() throws IOException {
        int index = lastIndex() + 1;
        ObjectNode fields = null;
        for (String field; (field = json.nextField()) != null; ) {
            switch (field) {
                case "index" -> index = json.integer();
                case "content_block" -> fields = json.verbatimObject();
                default -> json.skip();
            }
        }
        if (fields == null) {
            throw new IOException("a content_block_start has no block");
        }
        begin(new StreamingBlock(index, fields));
    }

    private void blockStop() throws IOException {
        int index = lastIndex();
        for (String field; (field = json.nextField()) != null; ) {
            if (field.equals("index")) {
                index = json.integer();
            } else {
                json.skip();
            }
        }
        StreamingBlock block = block(index);
        if (block != null) {
            block.stop();
        }
    }

    /** {@code message_start} and {@code message_delta} hold the same fields, at different depths. */
    private void messageFields() throws IOException {
        for (String field; (field = json.nextField()) != null; ) {
            if (json.isNull()) {
                continue;
            }
            switch (field) {
                case "message", "delta" -> {
                    json.expect(JsonToken.START_OBJECT);
                    messageFields();
                }
                case "model" -> {
                    String named = json.text();
                    model = named.isEmpty() ? model : named;
                }
                case "content" -> wholeBlocks();
                case "stop_reason" -> {
                    String given = json.text();
                    stopReason = given.isEmpty() ? stopReason : given;
                }
                case "stop_details" -> stopDetails = json.raw();
                case "container" -> container = json.tree().path("id").textValue();
                case "error" -> throw new NoReply(ApiError.ofEvent("{\"error\":" + json.raw() + "}"));
                case "usage" -> used(json.tree());
                default -> json.skip();
            }
        }
    }

    private void wholeBlocks() throws IOException {
        json.expect(JsonToken.START_ARRAY);
        while (json.nextItem()) {
            var block = new StreamingBlock(blocks.size(), json.verbatimObject());
            begin(block);
            block.stop();
        }
    }

    private void begin(StreamingBlock block) throws IOException {
        if (block.index() <= lastIndex()) {
            throw new IOException("block " + block.index() + " starts out of order");
        }
        blocks.add(block);
        announce(block, block.openingWords());
    }

    /** An event with no index belongs to the newest block. */
    private int lastIndex() {
        return blocks.isEmpty() ? -1 : blocks.get(blocks.size() - 1).index();
    }

    private @Nullable StreamingBlock block(int index) {
        for (int i = Math.min(index, blocks.size() - 1); i >= 0; i--) {
            if (blocks.get(i).index() == index) {
                return blocks.get(i);
            }
        }
        return null;
    }

    private void announce(StreamingBlock block, String words) throws IOException {
        if (words.isEmpty() || abandoned) {
            return;
        }
        if (block.index() < lastHeardIndex) {
            throw new IOException("the text of block " + block.index() + " comes after a later block's");
        }
        lastHeardIndex = block.index();
        listener.delta(block.isThinking(), words);
    }

    private void used(JsonNode usage) {
        meter.update(usage);
        if (!abandoned) {
            listener.used(meter.billed());
        }
    }
}
