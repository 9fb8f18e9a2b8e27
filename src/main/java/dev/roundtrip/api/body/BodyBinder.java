package dev.roundtrip.api.body;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.exc.InvalidNullException;
import com.fasterxml.jackson.databind.exc.MismatchedInputException;
import com.fasterxml.jackson.databind.exc.PropertyBindingException;
import com.fasterxml.jackson.databind.node.ArrayNode;
import dev.roundtrip.problem.Problem;
import java.io.UncheckedIOException;
import java.util.Collection;
import java.util.List;

/** Binds JSON from a caller to a record, and turns each refusal into a {@link Problem} that names the field. */
public final class BodyBinder {
    private BodyBinder() {}

    /** The path says where the JSON lies in the body, and is empty for the body itself. */
    public static <T> T bind(JsonNode json, Class<T> type, String path) {
        if (!json.isObject()) {
            throw Problem.invalid(
                    "wrong_type", (path.isEmpty() ? "The body" : "`" + path + "`") + " must be a JSON object.");
        }
        try {
            return StrictJackson.MAPPER.treeToValue(json, type);
        } catch (JsonMappingException e) {
            throw refusal(e, path);
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static RuntimeException refusal(JsonMappingException e, String start) {
        String path = start;
        for (JsonMappingException.Reference step : e.getPath()) {
            path = step.getFieldName() == null ? path + "[" + step.getIndex() + "]" : within(path, step.getFieldName());
        }
        if (e.getCause() instanceof BadField bad) {
            return Problem.invalid(bad.code, "`" + within(path, bad.field) + "` " + bad.getMessage());
        }
        if (e.getCause() instanceof RuntimeException problemOrBug) {
            return problemOrBug;
        }
        if (e instanceof PropertyBindingException unknown) {
            List<String> known = unknown.getKnownPropertyIds().stream()
                    .map(String::valueOf)
                    .sorted()
                    .toList();
            return Problem.invalid("unknown_field", "There is no field `" + path + "`. The fields are: " + known + ".");
        }
        if (e instanceof InvalidNullException && !path.endsWith("]")) {
            return Problem.invalid("missing_field", "`" + path + "` is required.");
        }
        return Problem.invalid("wrong_type", "`" + path + "` must be " + expected(e) + ".");
    }

    private static String within(String path, String field) {
        return path.isEmpty() || field.isEmpty() ? path + field : path + "." + field;
    }

    private static String expected(JsonMappingException e) {
        // The only other cause is a number that does not fit in an int.
        Class<?> type = e instanceof MismatchedInputException mismatch ? mismatch.getTargetType() : Integer.class;
        if (type == Integer.class) {
            return "a whole number within its limits";
        }
        if (type == Boolean.class || type == boolean.class) {
            return "true or false";
        }
        return type != null && (Collection.class.isAssignableFrom(type) || type == ArrayNode.class)
                ? "an array"
                : "a JSON object";
    }
}
