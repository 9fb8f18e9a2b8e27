package dev.roundtrip.model;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.JsonNode;
import dev.roundtrip.conversation.UserContent;
import dev.roundtrip.json.Json;
import dev.roundtrip.json.RawJson;
import java.io.IOException;

/** Reads JSON from the model, and refuses what a session could not load again or the API would reject on replay. */
final class ReplayableJson {
    private ReplayableJson() {}

    /** The value at the parser's current token, with each number as it is written there. */
    static RawJson read(JsonParser parser) throws IOException {
        RawJson value = RawJson.read(parser);
        try (JsonParser copy = Json.MAPPER.createParser(value.bytes())) {
            tree(copy);
        }
        return value;
    }

    static JsonNode tree(JsonParser parser) throws IOException {
        try {
            JsonNode value = Json.MAPPER.readTree(parser);
            require(value);
            return value;
        } catch (NumberFormatException e) {
            throw new IOException("a number is out of range", e);
        }
    }

    static void require(JsonNode value) throws IOException {
        try {
            Json.requireModest(value);
        } catch (IllegalArgumentException e) {
            throw new IOException(e.getMessage(), e);
        }
        if (UserContent.hasLoneSurrogate(value)) {
            throw new IOException("it holds a lone surrogate (half a character)");
        }
    }
}
