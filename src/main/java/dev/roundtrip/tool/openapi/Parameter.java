package dev.roundtrip.tool.openapi;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.roundtrip.agent.Escape;
import dev.roundtrip.json.Json;
import dev.roundtrip.tool.http.ParameterStyle;
import java.util.List;
import java.util.stream.Stream;

/**
 * A value that an operation takes in its path, its query, a header or a form.
 *
 * @param field its name in the tool's input
 */
record Parameter(String name, String field, String in, ParameterStyle style, boolean explode, AsJson asJson) {
    /** How much of a value is written as JSON text, since a style has no other way to write it. */
    enum AsJson {
        WHOLE,
        OBJECTS,
        NESTED
    }

    static Parameter of(JsonNode declared, String field) {
        String in = declared.path("in").asText();
        ParameterStyle style =
                ParameterStyle.named(declared.path("style").asText(in.equals("query") ? "form" : "simple"));
        boolean explode = declared.path("explode").asBoolean(style == ParameterStyle.FORM);
        boolean json = declared.path("content").propertyStream().anyMatch(type -> BodyFormat.isJson(type.getKey()));
        return new Parameter(
                declared.path("name").asText(), field, in, style, explode, json ? AsJson.WHOLE : AsJson.NESTED);
    }

    /** A field of a form has a style only if its encoding gives a part of one. Otherwise its content type counts. */
    static Parameter inForm(String name, JsonNode encoding) {
        boolean styled = Stream.of("style", "explode", "allowReserved").anyMatch(encoding::has);
        ParameterStyle style = ParameterStyle.named(encoding.path("style").asText("form"));
        boolean explode = encoding.path("explode").asBoolean(style == ParameterStyle.FORM);
        boolean json = BodyFormat.isJson(encoding.path("contentType").asText());
        return new Parameter(
                name, name, "form", style, explode, styled ? AsJson.NESTED : json ? AsJson.WHOLE : AsJson.OBJECTS);
    }

    /** Escaped {@code name=value} pairs. */
    List<String> pairs(JsonNode value) {
        if (asJson == AsJson.NESTED && style == ParameterStyle.DEEP_OBJECT) {
            return style.pairs(name, value, explode);
        }
        if (asJson == AsJson.NESTED && explode && value.isObject()) {
            return value.propertyStream()
                    .flatMap(field -> style.pairs(field.getKey(), flat(field.getValue(), true), true).stream())
                    .toList();
        }
        return style.pairs(name, written(value), explode);
    }

    String text(JsonNode value, Escape place) {
        return style.text(name, written(value), explode, place);
    }

    private JsonNode written(JsonNode value) {
        return asJson == AsJson.WHOLE && !value.isMissingNode()
                ? TextNode.valueOf(value.toString())
                : flat(value, asJson == AsJson.OBJECTS);
    }

    /** The value with only scalars in it, and no nulls. */
    private static JsonNode flat(JsonNode value, boolean objectAsJson) {
        if (value.isArray()) {
            return Json.array()
                    .addAll(value.valueStream().map(Parameter::scalar).toList())
                    .removeNulls();
        }
        if (value.isObject() && !objectAsJson) {
            ObjectNode flat = Json.object();
            value.forEachEntry((key, field) -> flat.set(key, scalar(field)));
            return flat.removeNulls();
        }
        return scalar(value);
    }

    private static JsonNode scalar(JsonNode value) {
        return value.isContainerNode() ? TextNode.valueOf(value.toString()) : value;
    }
}
