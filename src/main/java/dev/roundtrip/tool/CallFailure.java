package dev.roundtrip.tool;

/** A call got no usable answer. The message holds no address and none of the server's words, so anyone may see it. */
public final class CallFailure extends RuntimeException {
    private static final long serialVersionUID = 1;

    public CallFailure(String cause) {
        super(cause, null, false, false);
    }
}
