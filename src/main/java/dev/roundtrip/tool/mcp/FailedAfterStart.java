package dev.roundtrip.tool.mcp;

/** A later request of a call got an error. Whatever that error says, the tool had begun its work. */
final class FailedAfterStart extends RuntimeException {
    private static final long serialVersionUID = 1;

    final ErrorAnswer answer;

    FailedAfterStart(ErrorAnswer answer) {
        super(answer.getMessage(), null, false, false);
        this.answer = answer;
    }
}
