package dev.roundtrip.tool.openapi;

import com.fasterxml.jackson.databind.JsonNode;
import dev.roundtrip.agent.Escape;
import dev.roundtrip.tool.schema.ImportedSchema;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One operation, and how an input becomes its request. The input has a field for each parameter, and {@code body}.
 * Methods that take one throw {@link IllegalArgumentException} for a value that does not fit its place.
 *
 * @param id the {@code operationId}, or else the method and the path
 * @param omitted optional parts that cannot be sent
 */
public record Operation(
        String id,
        String method,
        PathTemplate template,
        String description,
        ImportedSchema inputSchema,
        List<Parameter> parameters,
        @Nullable BodyFormat bodyFormat,
        FieldNames names,
        List<String> omitted) {
    public static final String BODY = "body";

    @SuppressWarnings("ArrayRecordComponent") // never compared
    public record EncodedBody(String type, byte[] bytes) {}

    public String path(JsonNode input) {
        return fill(template.path(), input, Escape.PATH);
    }

    /** Escaped {@code name=value} pairs. */
    public List<String> query(JsonNode input) {
        return Stream.concat(
                        template.query().stream().map(pair -> fill(pair, input, Escape.QUERY)),
                        in("query").flatMap(parameter -> names.pairs(parameter, input.path(parameter.field()))))
                .toList();
    }

    public Map<String, String> headers(JsonNode input) {
        var headers = new LinkedHashMap<String, String>();
        in("header")
                .filter(parameter -> input.hasNonNull(parameter.field()))
                .forEach(parameter ->
                        headers.put(parameter.name(), parameter.text(input.get(parameter.field()), Escape.HEADER)));
        return headers;
    }

    /** Only JSON can write a null. */
    public Optional<EncodedBody> body(JsonNode input) {
        JsonNode body = input.path(BODY);
        return bodyFormat == null
                        || body.isMissingNode()
                        || (body.isNull() && bodyFormat.kind() != BodyFormat.Encoding.JSON)
                ? Optional.empty()
                : Optional.of(new EncodedBody(bodyFormat.type(), bodyFormat.write(body, names)));
    }

    private String fill(String part, JsonNode input, Escape place) {
        return PathTemplate.fill(part, name -> {
            Parameter parameter = in("path")
                    .filter(each -> each.name().equals(name))
                    .findFirst()
                    .orElseThrow();
            return parameter.text(input.path(parameter.field()), place);
        });
    }

    private Stream<Parameter> in(String place) {
        return parameters.stream().filter(parameter -> parameter.in().equals(place));
    }
}
