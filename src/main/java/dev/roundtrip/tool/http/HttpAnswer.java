package dev.roundtrip.tool.http;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.zip.Deflater;
import java.util.zip.GZIPInputStream;
import java.util.zip.Inflater;
import java.util.zip.InflaterInputStream;

/**
 * The response to an {@link OutgoingRequest}.
 *
 * @param contentType in lower case, and empty if none was given
 * @param cut reading stopped before the end of the body
 */
@SuppressWarnings("ArrayRecordComponent") // never compared
public record HttpAnswer(int status, String contentType, byte[] body, boolean cut) {
    public boolean succeeded() {
        return status / 100 == 2;
    }

    /** Reads no further than the limit, and fails if the compressed data ends before that in the middle of its stream. */
    HttpAnswer inflated(String encoding, int limit) throws IOException {
        var compressed = new ByteArrayInputStream(body);
        // Some servers leave out the zlib header that "deflate" calls for.
        var inflater = new Inflater((body[0] & 0x0F) != Deflater.DEFLATED);
        try (InputStream plain = encoding.equals("deflate")
                ? new InflaterInputStream(compressed, inflater)
                : new GZIPInputStream(compressed)) {
            byte[] start = plain.readNBytes(limit + 1);
            return new HttpAnswer(status, contentType, start, start.length > limit);
        } finally {
            // A stream does not free the native memory of an inflater that it was given.
            inflater.end();
        }
    }
}
