package dev.roundtrip.tool.openapi;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.roundtrip.agent.Endpoint;
import dev.roundtrip.json.Spelling;
import dev.roundtrip.json.Subschemas;
import dev.roundtrip.tool.schema.Dialect;
import dev.roundtrip.tool.schema.References;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/** An OpenAPI 3.0 or 3.1 document. Its methods throw {@link IllegalArgumentException} with the cause. */
public final class Document {
    private static final List<String> METHODS = List.of("get", "head", "post", "put", "patch", "delete", "options");

    private final References references;
    private final Dialect dialect;
    private final Map<String, OperationSite> places = new LinkedHashMap<>();

    /** The item holds the operation, and the parameters that it shares with others. */
    record OperationSite(String method, String path, JsonNode item, JsonNode operation) {}

    /** Reads a file or a URL, and blocks meanwhile. */
    public Document(String location) {
        JsonNode root = DocumentText.parse(location);
        dialect = dialect(root);
        Switches.makeBoolean(root);
        references = new References(root);
        Subtypes.listInClosedParents(root.at("/components/schemas"));
        root.path("paths").forEachEntry((path, declared) -> {
            JsonNode item = declared.has("$ref")
                    ? Subschemas.resolve(root, declared.get("$ref").asText())
                    : declared;
            for (String method : METHODS) {
                if (item.has(method)) {
                    // Some documents add a #fragment to put two operations on one path.
                    var place = new OperationSite(
                            method.toUpperCase(Locale.ROOT), path.replaceFirst("#.*", ""), item, item.get(method));
                    places.put(place.method() + " " + path, place);
                    place.operation()
                            .optional("operationId")
                            .ifPresent(id -> places.merge(id.asText(), place, Document::ambiguous));
                }
            }
        });
    }

    /** Each operation goes by {@code METHOD /path}, and by its {@code operationId} if it has one. */
    public Set<String> keys() {
        return places.keySet();
    }

    /**
     * The operation that goes by this key.
     *
     * @param pinned parameters, and fields written {@code body.name}, that the input leaves out
     * @param endpoint its headers and its URL's query are sent anyway, so the input leaves them out too
     */
    public Operation operation(String key, Set<String> pinned, Endpoint endpoint) {
        OperationSite place = places.get(key);
        if (place == null) {
            throw new IllegalArgumentException("the document has no such operation; " + Spelling.hint(key, keys()));
        }
        if (place.operation().isMissingNode()) {
            throw new IllegalArgumentException(
                    "several operations have this id; name one as " + place.method() + " " + place.path());
        }
        return new OperationReader(references, dialect, place, pinned, endpoint).read();
    }

    private static OperationSite ambiguous(OperationSite first, OperationSite second) {
        return new OperationSite(first.method(), first.path(), first.item(), MissingNode.getInstance());
    }

    private static Dialect dialect(JsonNode root) {
        String version = root.path("openapi").asText();
        if (!version.matches("3(\\.[01](\\..*)?)?")) {
            throw new IllegalArgumentException("not an OpenAPI 3.0 or 3.1 document: "
                    + (root.has("swagger")
                            ? "it is Swagger 2; convert it first"
                            : version.isEmpty() ? "it has no key openapi" : "its version is " + version));
        }
        return version.startsWith("3.1") ? Dialect.OPENAPI_3_1 : Dialect.OPENAPI_3_0;
    }
}
