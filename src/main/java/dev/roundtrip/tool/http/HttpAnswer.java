package dev.roundtrip.tool.http;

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
}
