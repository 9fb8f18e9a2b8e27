package dev.roundtrip.conversation;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;

/** What a tool call did. */
public enum CallOutcome {
    OK,
    /** The tool refused the call. */
    ERROR,
    /** The call was denied, or provably never sent. */
    NOT_RUN,
    /** The call may or may not have taken effect. */
    UNKNOWN;

    private final String word = name().toLowerCase(Locale.ROOT);

    @JsonValue
    public String word() {
        return word;
    }

    /** The {@code is_error} of the call's {@code tool_result}. */
    public boolean isError() {
        return this != OK;
    }
}
