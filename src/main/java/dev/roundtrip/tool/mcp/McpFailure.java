package dev.roundtrip.tool.mcp;

/** The server's answer cannot be used. The message holds none of the server's words, so anyone may see it. */
public final class McpFailure extends RuntimeException {
    private static final long serialVersionUID = 1;

    McpFailure(String cause) {
        super(cause, null, false, false);
    }
}
