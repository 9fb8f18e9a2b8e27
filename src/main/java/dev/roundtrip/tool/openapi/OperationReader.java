package dev.roundtrip.tool.openapi;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.roundtrip.agent.Endpoint;
import dev.roundtrip.json.Json;
import dev.roundtrip.json.Spelling;
import dev.roundtrip.tool.schema.Dialect;
import dev.roundtrip.tool.schema.References;
import dev.roundtrip.tool.schema.SchemaImporter;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads one operation of a document. */
final class OperationReader {
    /** OpenAPI ignores the first three as parameters. Roundtrip or the connection sets the rest. */
    private static final Pattern RESERVED_HEADER = Pattern.compile(
            "(?i)accept|content-type|authorization|host|content-length|transfer-encoding|connection|accept-encoding|idempotency-key|traceparent");

    private static final Pattern HEADER_NAME = Pattern.compile("[\\w!#$%&'*+.^`|~-]+");
    private static final String IN_BODY = Operation.BODY + ".";

    private final References references;
    private final Document.OperationSite place;
    private final Set<String> pinned;
    private final Endpoint endpoint;
    private final SchemaImporter importer;
    private final ObjectNode input = Json.object().put("type", "object");
    private final ObjectNode properties = input.putObject("properties");
    private final Set<String> fields = new HashSet<>(Set.of(Operation.BODY));
    private final Set<String> presetQuery = new HashSet<>();
    private final List<Parameter> parameters = new ArrayList<>();
    private final List<String> omitted = new ArrayList<>();

    OperationReader(
            References references,
            Dialect dialect,
            Document.OperationSite place,
            Set<String> pinned,
            Endpoint endpoint) {
        this.references = references;
        this.place = place;
        this.pinned = pinned;
        this.endpoint = endpoint;
        this.importer = new SchemaImporter(references, dialect);
    }

    Operation read() {
        PathTemplate template = addParameters();
        BodyFormat body = addBody(references.follow(place.operation().path("requestBody")));
        fields.remove(Operation.BODY);
        pinned.stream().filter(name -> !fields.contains(name)).findFirst().ifPresent(name -> {
            throw new IllegalArgumentException(
                    "it has no parameter " + name + " to pin; " + Spelling.hint(name, fields));
        });
        String id = place.operation().path("operationId").asText("");
        return new Operation(
                id.isBlank() ? place.method().toLowerCase(Locale.ROOT) + " " + place.path() : id,
                place.method(),
                template,
                description(),
                importer.finish(input.put("additionalProperties", false)),
                List.copyOf(parameters),
                body,
                fieldNames(body),
                List.copyOf(omitted));
    }

    private String description() {
        String description = Stream.of("summary", "description")
                .map(key -> place.operation().path(key).asText(""))
                .filter(text -> !text.isBlank())
                .distinct()
                .collect(Collectors.joining("\n\n"));
        return description.isEmpty() ? place.method() + " " + place.path() : description;
    }

    private PathTemplate addParameters() {
        List<JsonNode> declared = declaredParameters();
        Set<String> inPath = namesIn("path", declared);
        Set<String> onlyInQuery = namesIn("query", declared);
        onlyInQuery.removeAll(inPath);
        var template = PathTemplate.of(place.path(), onlyInQuery);
        for (String name : inPath) {
            if (template.places().noneMatch(name::equals)) {
                throw new IllegalArgumentException("its path has no place for the path parameter " + name);
            }
        }
        presetQuery.addAll(endpoint.queryNames());
        template.queryNames().forEach(presetQuery::add);
        declared.forEach(this::addParameter);
        template.places()
                .filter(name -> !inPath.contains(name))
                .forEach(name -> addParameter(Json.object()
                        .put("name", name)
                        .put("in", "path")
                        .set("schema", Json.object().put("type", "string"))));
        return template;
    }

    /** The operation's own replace those of its path. The case of a header's name does not count. */
    private List<JsonNode> declaredParameters() {
        var byPlace = new LinkedHashMap<String, JsonNode>();
        Stream.of(place.item(), place.operation())
                .flatMap(owner -> owner.path("parameters").valueStream())
                .map(references::follow)
                .forEach(parameter -> {
                    String key = parameter.path("in").asText() + " "
                            + parameter.path("name").asText();
                    byPlace.put(key.startsWith("header ") ? key.toLowerCase(Locale.ROOT) : key, parameter);
                });
        return List.copyOf(byPlace.values());
    }

    private static Set<String> namesIn(String in, List<JsonNode> declared) {
        return declared.stream()
                .filter(parameter -> parameter.path("in").asText().equals(in))
                .map(parameter -> parameter.path("name").asText())
                .collect(Collectors.toCollection(HashSet::new));
    }

    private void addParameter(JsonNode declared) {
        String name = declared.path("name").asText();
        String in = declared.path("in").asText();
        boolean required = in.equals("path") || declared.path("required").asBoolean();
        if (preset(in, name)) {
            return;
        }
        if (!in.matches("path|query|header")
                || (in.equals("header") && !HEADER_NAME.matcher(name).matches())) {
            unsupported("the " + in + " parameter " + name, required);
            return;
        }
        String field = fields.contains(name) ? in + "_" + name : name;
        if (!fields.add(field) || (pinned.contains(name) && !pinned.contains(field))) {
            throw new IllegalArgumentException("it has two parameters named " + name + "; pin " + field + " as well");
        }
        parameters.add(Parameter.of(declared, field));
        if (!pinned.contains(field)) {
            JsonNode holder = declared.path("content").valueStream().findFirst().orElse(declared);
            addField(field, importer.copy(holder.path("schema"), Set.of()), declared, required);
        }
    }

    private boolean preset(String in, String name) {
        return switch (in) {
            case "query" -> presetQuery.contains(name);
            case "header" ->
                RESERVED_HEADER.matcher(name).matches() || endpoint.headers().containsKey(name);
            case "cookie" -> endpoint.headers().containsKey("Cookie");
            default -> false;
        };
    }

    /** Gives null if no body is sent. */
    private @Nullable BodyFormat addBody(JsonNode body) {
        boolean required = body.path("required").asBoolean();
        if (body.path("content").isEmpty()) {
            return null;
        }
        if (place.method().equals("GET") || place.method().equals("HEAD")) {
            unsupported("a body on " + place.method(), required);
            return null;
        }
        BodyFormat format = BodyFormat.choose(body.get("content"), references);
        importer.properties(format.schema()).forEach(property -> fields.add(IN_BODY + property));
        addField(Operation.BODY, importer.copy(references.unwrapped(format.schema()), pinnedInBody()), body, required);
        return format;
    }

    private void addField(String field, ObjectNode schema, JsonNode declared, boolean required) {
        JsonNode description = declared.path("description");
        properties.set(field, description.isTextual() ? schema.set("description", description) : schema);
        if (required) {
            input.withArrayProperty("required").add(field);
        }
    }

    private Set<String> pinnedInBody() {
        return pinned.stream()
                .filter(name -> name.startsWith(IN_BODY))
                .map(name -> name.substring(IN_BODY.length()))
                .collect(Collectors.toSet());
    }

    private FieldNames fieldNames(@Nullable BodyFormat body) {
        var others = new HashSet<>(presetQuery);
        others.addAll(pinnedInBody());
        parameters.stream()
                .filter(parameter -> parameter.in().equals("query") || pinned.contains(parameter.field()))
                .forEach(parameter -> others.add(parameter.name()));
        return new FieldNames(
                body != null && body.kind() == BodyFormat.Encoding.FORM ? importer.properties(body.schema()) : Set.of(),
                others);
    }

    private void unsupported(String part, boolean required) {
        if (required) {
            throw new IllegalArgumentException(part + " is not supported");
        }
        omitted.add(part);
    }
}
