package dev.roundtrip.model;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.roundtrip.json.Json;
import java.io.IOException;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The JSON of an error, in the API's shape or in a gateway's. A text that it lacks is empty.
 *
 * @param status the HTTP status that the body itself names, or 0
 */
record ErrorBody(
        String type,
        String message,
        int status,
        ErrorDetails details,
        @Nullable String requestId) {
    private static final List<String> ENVELOPES = List.of("error", "errors", "detail");
    private static final Pattern NAME = Pattern.compile("(?!None$|\\d+$)[\\w.-]{1,64}");
    private static final Pattern STATUS = Pattern.compile("[45]\\d\\d");

    /** The first JSON value in the text, or a missing node. */
    static JsonNode parse(String text) {
        try {
            return Json.MAPPER.readTree(text);
        } catch (IOException | NumberFormatException notJson) {
            return MissingNode.getInstance();
        }
    }

    /** Whether JSON that came under a 200 reports an error. */
    static boolean isError(JsonNode json) {
        JsonNode body = first(json);
        return body.path("type").asText().equals("error")
                || ENVELOPES.stream().map(body::path).anyMatch(ErrorBody::hasContent)
                || body.path("object").asText().equals("error")
                || (!body.has("type") && !text(body, "message", "Message").isEmpty());
    }

    /** A gateway often passes the API's own error on as text inside its own, and that one says more. */
    static ErrorBody of(JsonNode json) {
        ErrorBody outer = read(json);
        JsonNode raw = innermost(json).at("/metadata/raw");
        if (hasContent(raw)) {
            ErrorBody inner = read(raw.isTextual() ? parse(raw.asText()) : raw);
            return inner.message.isEmpty()
                    ? outer.saying(outer.message + ": " + (raw.isTextual() ? raw.asText() : raw))
                    : inner.within(outer);
        }
        // The API's own refusals may quote the request, and JSON in a request is no error.
        boolean own = json.path("type").asText().equals("error") && !outer.type.equals("api_error");
        int brace = outer.message.indexOf('{');
        JsonNode quoted = own || brace < 0 ? MissingNode.getInstance() : parse(outer.message.substring(brace));
        return quoted.path("error").isObject() ? read(quoted).within(outer) : outer;
    }

    /** It stands in for a message that the body lacks. */
    ErrorBody orSaying(String otherwise) {
        return message.isEmpty() ? saying(otherwise) : this;
    }

    private ErrorBody saying(String words) {
        return new ErrorBody(type, words, status, details, requestId);
    }

    private ErrorBody within(ErrorBody outer) {
        return new ErrorBody(
                type.isEmpty() ? outer.type : type,
                message.isEmpty() ? outer.message : message,
                status == 0 ? outer.status : status,
                details.equals(ErrorDetails.NONE) ? outer.details : details,
                requestId == null ? outer.requestId : requestId);
    }

    private static ErrorBody read(JsonNode json) {
        JsonNode error = innermost(json);
        JsonNode details = error.path("details");
        String code = name(details, "error_code");
        String type = name(error, "type");
        int status = Stream.of("code", "status", "status_code", "statusCode")
                .map(field -> error.path(field).asText())
                .filter(STATUS.asMatchPredicate())
                .mapToInt(Integer::parseInt)
                .findFirst()
                .orElse(0);
        List<String> paths = details.path("paths")
                .valueStream()
                .filter(JsonNode::isTextual)
                .map(JsonNode::asText)
                .toList();
        return new ErrorBody(
                type.equals("error") ? "" : type,
                text(error, "message", "Message", "msg", "error", "detail"),
                status,
                new ErrorDetails(code.isEmpty() ? name(error, "code") : code, paths),
                first(json).path("request_id").textValue());
    }

    private static JsonNode innermost(JsonNode json) {
        JsonNode outer = first(json);
        return ENVELOPES.stream()
                .map(outer::path)
                .filter(inner -> first(inner).isObject())
                .findFirst()
                .map(ErrorBody::innermost)
                .orElse(outer);
    }

    private static JsonNode first(JsonNode json) {
        return json.isArray() ? json.path(0) : json;
    }

    private static boolean hasContent(JsonNode value) {
        return value.isTextual() ? !value.asText().isBlank() : !value.isEmpty();
    }

    private static String name(JsonNode object, String field) {
        String name = text(object, field);
        return NAME.matcher(name).matches() ? name : "";
    }

    private static String text(JsonNode object, String... fields) {
        return Stream.of(fields)
                .map(object::path)
                .filter(value -> value.isTextual() && hasContent(value))
                .map(value -> value.asText().strip())
                .findFirst()
                .orElse("");
    }
}
