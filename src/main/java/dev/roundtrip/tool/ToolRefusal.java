package dev.roundtrip.tool;

/** How a {@link JavaTool} says that it declined a call and changed nothing. The model gets the message as an error. */
public final class ToolRefusal extends RuntimeException {
    private static final long serialVersionUID = 1;

    public ToolRefusal(String message) {
        super(message);
    }
}
