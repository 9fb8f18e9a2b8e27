package dev.roundtrip.outbound;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.vertx.core.buffer.Buffer;
import java.io.IOException;
import java.util.Arrays;

/** Parses server-sent events out of chunks. It works on bytes, so a chunk may end anywhere, even inside a character. */
public final class SseParser {
    /** The bytes that a handler is given are valid only during the call. */
    public interface EventHandler {
        void event(String name, byte[] data, int from, int to) throws IOException;

        /** Takes each line that is not blank and gives neither the event's name nor its data. */
        void otherLine(byte[] line, int from, int to) throws IOException;

        /** Follows the blank line that ends an event, even an event without data. */
        default void eventEnded() {}
    }

    /** The name that the standard gives to an event that has none. */
    private static final String UNNAMED = "message";

    private static final byte[] EVENT = "event:".getBytes(US_ASCII);
    private static final byte[] DATA = "data:".getBytes(US_ASCII);
    private static final byte[] BOM = "\uFEFF".getBytes(UTF_8);

    private final EventHandler handler;

    /** The unfinished event: its data so far, if any, and then the unfinished line from {@code lineStart}. */
    private byte[] bytes = new byte[1024];

    private int length;
    private int lineStart;
    private int dataStart;
    private int dataEnd;
    private boolean afterCr;
    private String name = UNNAMED;

    /** Most events have the name of the one before, and then it is not decoded again. */
    private byte[] lastNameBytes = {};

    private String lastName = UNNAMED;

    public SseParser(EventHandler handler) {
        this.handler = handler;
    }

    public void feed(Buffer chunk) throws IOException {
        makeRoom(chunk.length());
        chunk.getBytes(bytes, length);
        int next = length;
        length += chunk.length();
        while ((next = lineEnd(next)) < length) {
            boolean restOfCrLf = afterCr && next == lineStart && bytes[next] == '\n';
            afterCr = bytes[next] == '\r';
            if (!restOfCrLf) {
                line(lineStart, next);
            }
            lineStart = ++next;
        }
    }

    /** Hands over a last event that no blank line follows. */
    public void end() throws IOException {
        if (lineStart < length) {
            line(lineStart, length);
        }
        dispatch();
    }

    /** The size of the event that has not ended yet. */
    public int pendingBytes() {
        return length - (dataStart == dataEnd ? lineStart : dataStart);
    }

    private int lineEnd(int from) {
        byte[] text = bytes;
        int end = length;
        for (int i = from; i < end; i++) {
            if (text[i] == '\n' || text[i] == '\r') {
                return i;
            }
        }
        return end;
    }

    private void line(int start, int to) throws IOException {
        int from = startsWith(start, to, BOM) ? start + BOM.length : start;
        if (from == to) {
            dispatch();
            handler.eventEnded();
        } else if (startsWith(from, to, DATA)) {
            addData(from + DATA.length, to);
        } else if (startsWith(from, to, EVENT)) {
            name = name(from + EVENT.length, to);
        } else {
            handler.otherLine(bytes, from, to);
        }
    }

    private void addData(int from, int to) {
        if (dataStart == dataEnd) {
            dataStart = from;
            dataEnd = to;
        } else {
            bytes[dataEnd++] = '\n';
            System.arraycopy(bytes, from, bytes, dataEnd, to - from);
            dataEnd += to - from;
        }
    }

    private String name(int from, int to) {
        if (!Arrays.equals(bytes, from, to, lastNameBytes, 0, lastNameBytes.length)) {
            lastNameBytes = Arrays.copyOfRange(bytes, from, to);
            lastName = new String(lastNameBytes, UTF_8).strip();
        }
        return lastName.isEmpty() ? UNNAMED : lastName;
    }

    private void dispatch() throws IOException {
        if (dataStart != dataEnd || !name.equals(UNNAMED)) {
            handler.event(name, bytes, dataStart, dataEnd);
        }
        name = UNNAMED;
        dataStart = dataEnd = 0;
    }

    private boolean startsWith(int from, int to, byte[] prefix) {
        return to - from >= prefix.length && Arrays.equals(bytes, from, from + prefix.length, prefix, 0, prefix.length);
    }

    /** Drops what has been handled, and grows if that is not enough. */
    private void makeRoom(int more) {
        int handled = length - pendingBytes();
        if (handled > 0) {
            System.arraycopy(bytes, handled, bytes, 0, length - handled);
            length -= handled;
            lineStart -= handled;
            dataEnd -= dataStart;
            dataStart = 0;
        }
        if (length + more > bytes.length) {
            bytes = Arrays.copyOf(bytes, Math.max(length + more, 2 * bytes.length));
        }
    }
}
