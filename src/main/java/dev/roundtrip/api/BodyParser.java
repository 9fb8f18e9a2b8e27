package dev.roundtrip.api;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectReader;
import dev.roundtrip.conversation.UserContent;
import dev.roundtrip.json.Json;
import dev.roundtrip.problem.Problem;
import java.io.IOException;
import java.util.regex.Pattern;

/** Parses the bytes of a request body into a JSON tree, within limits on its size and depth. */
final class BodyParser {
    /** Leaves room for the stored entry, and the model request, that wrap a value. */
    private static final int MAX_DEPTH = 100;

    /** A tree of tiny values takes thirty times the size of its text. */
    private static final int MAX_TOKENS = 500_000;

    /** The part of Jackson's message that names its settings or quotes the input, which may hold a credential. */
    private static final Pattern PARSER_ASIDE = Pattern.compile(
            "(?s)((?<=token) '| \\((start marker|for \\w+ starting|not recognized|bound as)|: enable `).*");

    private static final ObjectReader READER = Json.STRICT.with(JsonFactory.builder()
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxNestingDepth(MAX_DEPTH)
                    .maxTokenCount(MAX_TOKENS)
                    .maxStringLength(Integer.MAX_VALUE)
                    .build())
            .build());

    private BodyParser() {}

    /** An empty body reads as an empty object. */
    static JsonNode parse(byte[] bytes) {
        if (bytes.length == 0) {
            return Json.object();
        }
        try {
            JsonNode json = READER.readTree(bytes);
            Json.requireModest(json);
            if (UserContent.hasLoneSurrogate(json)) {
                throw Problem.invalid(
                        "malformed_json", "The body holds a lone surrogate, which is half of a character.");
            }
            return json;
        } catch (StreamConstraintsException e) {
            String cause = e.getOriginalMessage().replaceFirst(", from `.*`", "");
            throw Problem.invalid("too_complex", "The body is beyond a limit: " + cause + ".");
        } catch (JsonProcessingException e) {
            String cause =
                    PARSER_ASIDE.matcher(String.valueOf(e.getOriginalMessage())).replaceFirst("");
            JsonLocation at = e.getLocation();
            String where = at == null ? "" : " at line " + at.getLineNr() + ", column " + at.getColumnNr();
            throw Problem.invalid("malformed_json", "The body is not valid JSON" + where + ": " + cause);
        } catch (IOException | NumberFormatException e) {
            throw Problem.invalid("malformed_json", "The body is not valid JSON: " + e.getMessage());
        } catch (IllegalArgumentException e) {
            throw Problem.invalid("too_complex", "The body is beyond a limit: " + e.getMessage() + ".");
        }
    }
}
