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
import io.vertx.core.buffer.Buffer;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Builds a reply from the bytes of its event stream. An {@link IOException} means that the stream is malformed. */
final class ReplyAssembler {
    private final ReplyListener listener;
    private final SseSplitter events = new SseSplitter(this::event);
    private final EventJson json = new EventJson();
    private final List<StreamingBlock> blocks = new ArrayList<>();
    private final UsageMeter meter = new UsageMeter();

    private @Nullable String model;
    private @Nullable String stopReason;
    private @Nullable RawJson stopDetails;
    private @Nullable String container;
    private int lastHeardIndex;
    private boolean complete;
    private boolean abandoned;

    ReplyAssembler(ReplyListener listener) {
        this.listener = listener;
    }

    void feed(Buffer chunk) throws IOException {
        events.feed(chunk);
    }

    /** The listener hears no more, not even the rest of the chunk in hand. */
    void abandon() {
        abandoned = true;
    }

    boolean complete() {
        return complete;
    }

    Usage usage() {
        return meter.billed();
    }

    Reply reply() throws IOException {
        if (model == null) {
            throw new IOException("no message_start named the model");
        }
        String answeredBy = model;
        ArrayNode content = Json.array();
        var unreadable = new LinkedHashMap<String, String>();
        for (StreamingBlock block : blocks) {
            content.add(block.finish(unreadable));
            answeredBy = block.fallbackModel(answeredBy);
        }
        Keepable.require(content);
        return new Reply(
                answeredBy,
                new ReplyContent(RawJson.of(content)),
                stopReason,
                stopDetails,
                meter.billed(),
                meter.contextTokens(),
                container,
                unreadable.isEmpty() ? null : unreadable);
    }

    private void event(SseSplitter.Name name, byte[] data, int from, int to) throws IOException {
        if (complete || abandoned) {
            return;
        }
        json.open(data, from, to);
        switch (name) {
            case CONTENT_BLOCK_DELTA -> blockDelta();
            case CONTENT_BLOCK_START -> blockStart();
            case CONTENT_BLOCK_STOP -> blockStop();
            case MESSAGE_START, MESSAGE_DELTA -> messageFields();
            case MESSAGE_STOP -> {
                json.skip();
                json.close();
                complete = true;
            }
            case ERROR -> throw new ErrorEvent(ApiError.ofEvent(json.tree()));
        }
    }

    private void blockDelta() throws IOException {
        int index = -1;
        BlockDelta delta = null;
        for (String field; (field = json.nextField()) != null; ) {
            switch (field) {
                case "index" -> index = json.integer();
                case "delta" -> delta = BlockDelta.read(json);
                default -> json.skip();
            }
        }
        StreamingBlock block = block(index);
        if (delta == null) {
            throw new IOException("a content_block_delta has no delta");
        }
        announce(block, block.add(delta));
    }

    private void blockStart() throws IOException {
        int index = -1;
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
        int index = -1;
        for (String field; (field = json.nextField()) != null; ) {
            if (field.equals("index")) {
                index = json.integer();
            } else {
                json.skip();
            }
        }
        block(index).stop();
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
                case "model" -> model = json.text();
                case "content" -> wholeBlocks();
                case "stop_reason" -> stopReason = json.text();
                case "stop_details" -> stopDetails = json.raw();
                case "container" -> container = json.tree().path("id").textValue();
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
        int previous = blocks.isEmpty() ? -1 : blocks.get(blocks.size() - 1).index();
        if (block.index() <= previous) {
            throw new IOException("block " + block.index() + " starts out of order");
        }
        blocks.add(block);
        announce(block, block.openingWords());
    }

    private StreamingBlock block(int index) throws IOException {
        for (int i = Math.min(index, blocks.size() - 1); i >= 0; i--) {
            if (blocks.get(i).index() == index) {
                return blocks.get(i);
            }
        }
        throw new IOException("block " + index + " never started");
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

    /** The stream carried an {@code error} event. */
    static final class ErrorEvent extends IOException {
        private static final long serialVersionUID = 1;

        private final transient ApiError error;

        ErrorEvent(ApiError error) {
            super(error.code());
            this.error = error;
        }

        ApiError error() {
            return error;
        }
    }
}
