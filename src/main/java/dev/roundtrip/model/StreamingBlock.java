package dev.roundtrip.model;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.io.JsonEOFException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.roundtrip.json.Json;
import dev.roundtrip.json.RawJson;
import java.io.IOException;
import java.util.Map;

/** A content block while it streams. Fields that no delta touches stay exactly as they came. */
final class StreamingBlock {
    private static final JsonFactory INPUTS = JsonFactory.builder()
            .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
            .build();
    /** An id is stored as a JSON key, and a very long key cannot be read back. */
    private static final int MAX_ID_LENGTH = 1000;

    private static final String CUT = "it was cut off";

    private final int index;
    private final ObjectNode fields;
    private final String type;
    private final boolean spoken;
    /** The type of the deltas that append to this block. Unless it is a call, they fill the field of its own name. */
    private final String appendedBy;

    private final StringBuilder appended = new StringBuilder();
    private boolean stopped;

    StreamingBlock(int index, ObjectNode fields) {
        this.index = index;
        this.fields = fields;
        this.type = fields.path("type").asText();
        this.spoken = type.equals("text") || type.equals("thinking");
        this.appendedBy = isCall() ? "input_json_delta" : type + "_delta";
    }

    int index() {
        return index;
    }

    boolean isThinking() {
        return type.equals("thinking");
    }

    /** The text or thinking that the block started with. */
    String openingWords() {
        return spoken ? opening() : "";
    }

    /** Returns the text or thinking that the delta adds. Deltas of unknown types change nothing. */
    String add(BlockDelta delta) throws IOException {
        if (delta.type().equals(appendedBy) && !delta.piece().isEmpty()) {
            appended.append(delta.piece());
            return spoken ? delta.piece() : "";
        }
        switch (delta.type()) {
            case "signature_delta" -> set(delta, "signature");
            case "compaction_delta" -> {
                set(delta, "content");
                set(delta, "encrypted_content");
            }
            case "citations_delta" -> citations().add(delta.field("citation"));
            case "text_delta", "input_json_delta" -> {
                // To skip it would lose part of the answer, or a call, from a reply that then passes for whole.
                if ((spoken || isCall()) && !delta.piece().isBlank()) {
                    throw new IOException("block " + index + " is " + type + " and gets a " + delta.type());
                }
            }
            default -> {}
        }
        return "";
    }

    void stop() {
        stopped = true;
    }

    /** The model was stopped inside this block, so an input that has not begun is not an empty one. */
    void interrupt() {
        stopped &= !source("input").equals("{}");
    }

    /** The finished block. A call whose input cannot be used is added to {@code unreadable}, with the reason. */
    ObjectNode finish(Map<String, String> unreadable) throws IOException {
        if (isCall()) {
            String id = fields.path("id").isTextual() ? fields.path("id").asText() : "";
            if (id.length() > MAX_ID_LENGTH) {
                if (!type.equals("tool_use")) {
                    throw new IOException("a call's id is over " + MAX_ID_LENGTH + " characters long");
                }
                // The turn gives a fresh id to a call that has none.
                id = "";
                fields.put("id", id);
            }
            try {
                fields.putPOJO("input", input());
            } catch (IOException e) {
                fields.putObject("input");
                // Jackson may quote half of a character, and the reason goes back to the API.
                unreadable.put(id, new String(reason(e).getBytes(UTF_8), UTF_8));
            }
        } else if (!appended.isEmpty()) {
            fields.put(type, appended.insert(0, opening()).toString());
        }
        return fields;
    }

    /** The model that answers from this block on. */
    String fallbackModel(String current) throws IOException {
        return type.equals("fallback")
                ? Json.MAPPER.readTree(source("to")).path("model").asText(current)
                : current;
    }

    private boolean isCall() {
        return type.endsWith("tool_use");
    }

    private String opening() {
        return fields.path(type).isTextual() ? fields.path(type).asText() : "";
    }

    private void set(BlockDelta delta, String field) {
        JsonNode value = delta.field(field);
        if (value != null) {
            fields.set(field, value);
        }
    }

    private ArrayNode citations() throws IOException {
        if (fields.get("citations") instanceof ArrayNode open) {
            return open;
        }
        RawJson[] first = Json.MAPPER.readValue(source("citations"), RawJson[].class);
        ArrayNode citations = fields.putArray("citations");
        for (int i = 0; first != null && i < first.length; i++) {
            citations.addPOJO(first[i]);
        }
        return citations;
    }

    private RawJson input() throws IOException {
        String streamed = appended.toString();
        if (streamed.isBlank() && !stopped) {
            throw new IOException(CUT);
        }
        String json = !streamed.isBlank() ? streamed : source("input").equals("null") ? "{}" : source("input");
        try (JsonParser parser = INPUTS.createParser(json)) {
            if (parser.nextToken() != JsonToken.START_OBJECT) {
                throw new IOException("it is not a JSON object");
            }
            RawJson input = ReplayableJson.read(parser);
            if (parser.nextToken() != null) {
                throw new IOException("more follows its closing brace");
            }
            return input;
        }
    }

    /** The JSON of a field that the block started with. */
    private String source(String field) {
        return fields.has(field) ? RawJson.of(fields.get(field)).toString() : "null";
    }

    private String reason(IOException e) {
        if (!(e instanceof JsonProcessingException invalid)) {
            return String.valueOf(e.getMessage());
        }
        return e instanceof JsonEOFException || !stopped
                ? CUT
                : "it is not valid JSON: " + invalid.getOriginalMessage();
    }
}
