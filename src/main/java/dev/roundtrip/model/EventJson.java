package dev.roundtrip.model;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.util.BufferRecycler;
import com.fasterxml.jackson.core.util.RecyclerPool;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.roundtrip.json.Json;
import dev.roundtrip.json.RawJson;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import org.jspecify.annotations.Nullable;

/** A cursor over the JSON of one event after another. One parser serves a whole stream, as making one is costly. */
final class EventJson {
    /** Jackson's non-blocking parser would need no stream, but it reads -0 as 0. */
    private static final JsonFactory PARSERS = JsonFactory.builder()
            .disable(JsonFactory.Feature.CHARSET_DETECTION)
            .recyclerPool(new SmallBuffers())
            .build();

    private final Feed feed = new Feed();
    private final JsonParser parser;

    EventJson() {
        try {
            parser = PARSERS.createParser(feed);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Stands at the start of the event's object. */
    void open(byte[] data, int from, int to) throws IOException {
        feed.offer(data, from, to);
        // A token that needed none of these bytes was left over from the event before.
        if (parser.nextToken() != JsonToken.START_OBJECT || feed.next == from) {
            throw new IOException("an event's data is not one JSON object");
        }
    }

    /** Moves to the value of the object's next field and gives its name, or null at the object's end. */
    @Nullable
    String nextField() throws IOException {
        String name = parser.nextFieldName();
        if (name != null) {
            parser.nextToken();
        }
        return name;
    }

    boolean nextItem() throws IOException {
        return parser.nextToken() != JsonToken.END_ARRAY;
    }

    void expect(JsonToken token) throws IOException {
        if (!parser.hasToken(token)) {
            throw new IOException("'" + parser.currentName() + "' is " + parser.currentToken() + ", not " + token);
        }
    }

    boolean isNull() {
        return parser.hasToken(JsonToken.VALUE_NULL);
    }

    int integer() throws IOException {
        expect(JsonToken.VALUE_NUMBER_INT);
        return parser.getIntValue();
    }

    String text() throws IOException {
        expect(JsonToken.VALUE_STRING);
        return parser.getText();
    }

    String textOrNothing() throws IOException {
        skip();
        return parser.hasToken(JsonToken.VALUE_STRING) ? parser.getText() : "";
    }

    void skip() throws IOException {
        parser.skipChildren();
    }

    RawJson raw() throws IOException {
        return ReplayableJson.read(parser);
    }

    JsonNode tree() throws IOException {
        return ReplayableJson.tree(parser);
    }

    /** A string as a text node; any other value as the raw JSON that it came as, since a tree would reword numbers. */
    JsonNode verbatim() throws IOException {
        var nodes = Json.MAPPER.getNodeFactory();
        return parser.hasToken(JsonToken.VALUE_STRING) ? nodes.textNode(parser.getText()) : nodes.pojoNode(raw());
    }

    ObjectNode verbatimObject() throws IOException {
        expect(JsonToken.START_OBJECT);
        ObjectNode object = Json.object();
        for (String field; (field = nextField()) != null; ) {
            object.set(field, verbatim());
        }
        return object;
    }

    /** Hands the field names that it has learnt to later parsers, which then share one table. */
    void close() throws IOException {
        parser.close();
    }

    /** The current event's bytes. A parser that reads past them has met a broken event. */
    private static final class Feed extends InputStream {
        private byte[] data = {};
        private int next;
        private int end;

        void offer(byte[] event, int from, int to) {
            data = event;
            next = from;
            end = to;
        }

        @Override
        public int read() {
            return next < end ? Byte.toUnsignedInt(data[next++]) : -1;
        }

        @Override
        public int read(byte[] into, int offset, int most) {
            int count = Math.min(most, end - next);
            System.arraycopy(data, next, into, offset, count);
            next += count;
            return count > 0 ? count : -1;
        }
    }

    /** An open stream holds its parser's buffers, and the usual 8 KB are much more than an event needs. */
    private static final class SmallBuffers extends RecyclerPool.NonRecyclingPoolBase<BufferRecycler> {
        private static final long serialVersionUID = 1;

        @Override
        public BufferRecycler acquirePooled() {
            return new BufferRecycler() {
                @Override
                protected int byteBufferLength(int kind) {
                    return 1024;
                }
            };
        }
    }
}
