package dev.roundtrip.model.script;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;

/** What the scripted model says and calls in one reply. */
record ScriptedAnswer(String text, List<ScriptedCall> calls) {
    record ScriptedCall(String tool, JsonNode input) {}

    static ScriptedAnswer saying(String text) {
        return new ScriptedAnswer(text, List.of());
    }
}
