package dev.roundtrip.tool.schema;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.roundtrip.json.Json;

/** A schema of draft 2020-12 whose references all lead to its own {@code $defs}. */
public record ImportedSchema(ObjectNode json) {
    private static final int MAX_BYTES = 256 << 10;

    public ImportedSchema {
        if (Json.bytes(json).length > MAX_BYTES) {
            throw tooLarge();
        }
    }

    static IllegalArgumentException tooLarge() {
        return new IllegalArgumentException("its input schema is larger than " + (MAX_BYTES >> 10) + " KB");
    }
}
