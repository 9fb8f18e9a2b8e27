package dev.roundtrip.tool.openapi;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.roundtrip.json.Json;
import dev.roundtrip.tool.schema.References;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * The content type in which an operation's body is sent.
 *
 * @param encodings how the fields of a form are written, by name
 */
record BodyFormat(Encoding kind, String type, JsonNode schema, JsonNode encodings) {
    private static final String JSON = "(application|text)/([\\w.-]+\\+json|json|x-amz-json-[\\d.]+)";
    private static final String FORM = "application/x-www-form-urlencoded";
    private static final String ANY = "(\\*|application)/\\*(\\+json)?";
    /** Text in a format of its own, which a model can write if the document asks for no structure. */
    private static final String FORMATTED_TEXT =
            "application/([\\w.-]+[+-])?(xml|yaml|ndjson|jsonl|jwt|graphql|sql|text)";

    private static final List<String> PREFERENCE =
            List.of("application/json", JSON, FORM, "text/[\\w.+-]+", ANY, FORMATTED_TEXT);
    private static final Pattern PARAMETER = Pattern.compile("; *([\\w.-]+)=([\\w.+-]+|\"[ !#-~]*\")");

    enum Encoding {
        JSON,
        FORM,
        TEXT
    }

    /** Picks among the types that a body offers. Throws {@link IllegalArgumentException} if none can be sent. */
    static BodyFormat choose(JsonNode content, References references) {
        return PREFERENCE.stream()
                .flatMap(known -> content.propertyStream()
                        .filter(offer -> essence(offer.getKey()).matches(known)))
                .flatMap(offer -> of(offer.getKey(), offer.getValue(), references).stream())
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("a body of "
                        + content.propertyStream().map(Map.Entry::getKey).collect(Collectors.joining(" or "))
                        + " is not supported"));
    }

    static boolean isJson(String type) {
        return essence(type).matches(JSON);
    }

    /** The names are those that a field of a form must not pose as. */
    byte[] write(JsonNode body, FieldNames names) {
        return switch (kind) {
            case JSON -> Json.bytes(body);
            case FORM -> form(body, names).getBytes(UTF_8);
            case TEXT -> body.asText().getBytes(UTF_8);
        };
    }

    private String form(JsonNode body, FieldNames names) {
        if (!body.isObject()) {
            throw new IllegalArgumentException("body must be an object");
        }
        return body.propertyStream()
                .flatMap(field ->
                        names.pairs(Parameter.inForm(field.getKey(), encodings.path(field.getKey())), field.getValue()))
                .collect(Collectors.joining("&"));
    }

    private static Optional<BodyFormat> of(String offered, JsonNode media, References references) {
        String essence = essence(offered);
        JsonNode schema = media.path("schema");
        JsonNode target = references.follow(schema);
        String valueType = target.path("type").asText();
        boolean text = valueType.equals("string");
        boolean unusable =
                (essence.matches(ANY) && target.path("format").asText().equals("binary"))
                        || (essence.equals(FORM) && valueType.equals("array"))
                        || (essence.matches(FORMATTED_TEXT) && !text && !target.isEmpty());
        if (unusable) {
            return Optional.empty();
        }
        Encoding kind = essence.matches(JSON) || essence.matches(ANY)
                ? Encoding.JSON
                : essence.equals(FORM) && !text ? Encoding.FORM : Encoding.TEXT;
        return Optional.of(new BodyFormat(
                kind,
                essence.matches(ANY) ? "application/json" : essence + parameters(offered),
                kind == Encoding.TEXT && !text ? Json.object().put("type", "string") : schema,
                media.path("encoding")));
    }

    private static String essence(String type) {
        return type.split("[;,]", 2)[0].strip().toLowerCase(Locale.ROOT);
    }

    /** The well-formed ones. A body is always written in UTF-8. */
    private static String parameters(String type) {
        return PARAMETER
                .matcher(type)
                .results()
                .map(found -> found.group(1).equalsIgnoreCase("charset") ? ";charset=utf-8" : found.group())
                .collect(Collectors.joining());
    }
}
