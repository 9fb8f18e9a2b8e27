package dev.roundtrip.model;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.vertx.core.buffer.Buffer;
import java.io.IOException;
import java.util.Arrays;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Splits server-sent events out of chunks. It works on bytes, so a chunk may end anywhere, even inside a character. */
final class SseSplitter {
    /** The events that matter, the most frequent first. All others are skipped unread. */
    enum Name {
        CONTENT_BLOCK_DELTA,
        CONTENT_BLOCK_START,
        CONTENT_BLOCK_STOP,
        MESSAGE_START,
        MESSAGE_DELTA,
        MESSAGE_STOP,
        ERROR,
        /** The name that the standard gives to an event that has none. */
        MESSAGE;

        static @Nullable Name of(String spelling) {
            byte[] bytes = spelling.getBytes(UTF_8);
            return of(bytes, 0, bytes.length);
        }

        private static @Nullable Name of(byte[] bytes, int from, int to) {
            for (int i = 0; i < NAMES.length; i++) {
                if (Arrays.equals(bytes, from, to, SPELLINGS[i], 0, SPELLINGS[i].length)) {
                    return NAMES[i];
                }
            }
            return null;
        }
    }

    interface Handler {
        /** The bytes are valid only during the call. */
        void event(Name name, byte[] data, int from, int to) throws IOException;
    }

    private static final Name[] NAMES = Name.values();
    private static final byte[][] SPELLINGS = Arrays.stream(NAMES)
            .map(name -> name.name().toLowerCase(Locale.ROOT).getBytes(US_ASCII))
            .toArray(byte[][]::new);
    private static final byte[] EVENT = "event:".getBytes(US_ASCII);
    private static final byte[] DATA = "data:".getBytes(US_ASCII);
    private static final byte[] BOM = "\uFEFF".getBytes(UTF_8);

    private final Handler handler;

    /** The unfinished event: its data so far, if any, and then the unfinished line from {@code lineStart}. */
    private byte[] bytes = new byte[1024];

    private int length;
    private int lineStart;
    private int dataStart;
    private int dataEnd;
    private boolean afterCr;
    private @Nullable Name name = Name.MESSAGE;

    SseSplitter(Handler handler) {
        this.handler = handler;
    }

    void feed(Buffer chunk) throws IOException {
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
    void end() throws IOException {
        line(lineStart, length);
        dispatch();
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
        } else if (startsWith(from, to, DATA)) {
            addData(from + DATA.length, to);
        } else if (startsWith(from, to, EVENT)) {
            name = name(from + EVENT.length, to);
        } else if (bytes[from] == '{') {
            // A gateway that fails in mid-stream may write its error as it would a body.
            handler.event(Name.MESSAGE, bytes, from, to);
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

    private @Nullable Name name(int from, int to) {
        int start = from;
        int end = to;
        while (start < end && bytes[start] == ' ') {
            start++;
        }
        while (start < end && bytes[end - 1] == ' ') {
            end--;
        }
        return start == end ? Name.MESSAGE : Name.of(bytes, start, end);
    }

    private void dispatch() throws IOException {
        if (name != null && (name != Name.MESSAGE || dataStart != dataEnd)) {
            handler.event(name, bytes, dataStart, dataEnd);
        }
        name = Name.MESSAGE;
        dataStart = dataEnd = 0;
    }

    private boolean startsWith(int from, int to, byte[] prefix) {
        return to - from >= prefix.length && Arrays.equals(bytes, from, from + prefix.length, prefix, 0, prefix.length);
    }

    /** Drops what has been handled, and grows if that is not enough. */
    private void makeRoom(int more) {
        boolean hasData = dataStart != dataEnd;
        int handled = hasData ? dataStart : lineStart;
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
