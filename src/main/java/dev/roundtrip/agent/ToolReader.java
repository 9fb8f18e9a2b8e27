package dev.roundtrip.agent;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.roundtrip.json.Schema;
import dev.roundtrip.json.SchemaKeywords;
import dev.roundtrip.json.Shape;
import dev.roundtrip.json.Spelling;
import dev.roundtrip.json.Yaml;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the items of an agent's {@code tools}. */
record ToolReader(EndpointReader endpoints) {
    private static final List<String> KINDS = List.of("http", "java", "client", "server", "openapi", "mcp");
    private static final List<String> OPTIONS = List.of("repeatable", "after_unknown", "serial", "timeout", "guards");
    private static final List<String> API_FIELDS =
            List.of("strict", "allowed_callers", "defer_loading", "input_examples", "eager_input_streaming");
    /** Anthropic defines these tools, but their calls come back to whoever made the request. */
    private static final Pattern NOT_RUN_BY_ANTHROPIC =
            Pattern.compile("(bash|browser|computer|custom|memory|text_editor|wait)(_toolset)?(_[\\d-]+|_latest)?");

    ToolSource read(Yaml yaml) {
        return switch (kind(yaml)) {
            case "http" -> http(yaml.only(keys("http", "name", "description", "input_schema", "async")));
            case "java" -> {
                yaml.only(keys("java", "name", "description", "input_schema"));
                yield new ToolSource.Java(
                        yaml,
                        declaration(yaml, yaml.get(yaml.has("name") ? "name" : "java")),
                        yaml.get("java").text());
            }
            case "client" -> client(yaml.only(keys("client", "name", "description", "input_schema")));
            case "server" -> server(yaml.only("server").get("server"));
            case "openapi" -> openApi(yaml.only(keys("openapi", "overrides", "async")));
            default -> mcp(yaml.only(keys("mcp", "overrides")));
        };
    }

    private static String kind(Yaml yaml) {
        List<String> kinds = KINDS.stream().filter(yaml::has).toList();
        if (kinds.size() != 1) {
            yaml.only(keys(Stream.concat(
                            KINDS.stream(), Stream.of("name", "description", "input_schema", "async", "overrides"))
                    .toArray(String[]::new)));
            throw yaml.error("a tool needs exactly one of " + String.join(", ", KINDS));
        }
        return kinds.get(0);
    }

    private static List<String> keys(String... own) {
        return Stream.of(List.of(own), OPTIONS, API_FIELDS)
                .flatMap(List::stream)
                .toList();
    }

    private ToolSource http(Yaml yaml) {
        ToolSource.Declaration tool = declaration(yaml, yaml.get("name"));
        Yaml properties = yaml.get("input_schema").get("properties");
        EndpointReader reader =
                endpoints.over(properties.orNull(declared -> declared.fields().keySet()));
        Endpoint endpoint = reader.read(yaml.get("http").only("method", "url", "headers"));
        Shape input = Shape.of(List.of(tool.schema().source()));
        endpoint.reads().forEach(read -> read.check(input, yaml.get("http")));
        return new ToolSource.Http(yaml, tool, endpoint);
    }

    private ToolSource client(Yaml yaml) {
        if (!yaml.get("client").bool()) {
            throw yaml.get("client").error("must be true, or left out");
        }
        if (yaml.has("timeout")) {
            throw yaml.get("timeout").error("a client tool waits as long as limits.wait allows");
        }
        if (yaml.has("after_unknown")) {
            throw yaml.get("after_unknown").error("has no effect on a client tool, whose calls are never held back");
        }
        return new ToolSource.Client(yaml, declaration(yaml, yaml.get("name")));
    }

    private static ToolSource server(Yaml yaml) {
        Matcher type = NOT_RUN_BY_ANTHROPIC.matcher(yaml.get("type").text());
        if (type.matches()) {
            throw yaml.get("type")
                    .error("Anthropic does not run " + type.group() + ", so nothing would answer its calls; "
                            + (type.group(1).equals("wait")
                                    ? "leave it out, and give a slow tool async: true"
                                    : "declare a tool of your own, with name, description, input_schema and one of http, java"
                                            + " or client: true, or take one from an mcp server"));
        }
        yaml.get("name").orNull(Names.TOOL::read);
        return new ToolSource.Server(yaml, yaml.object());
    }

    private ToolSource openApi(Yaml yaml) {
        Yaml source = yaml.get("openapi").only("spec", "url", "headers", "include");
        if (source.get("include").items().isEmpty()) {
            throw source.get("include").error("is required: list the operations that the model may call");
        }
        Endpoint endpoint = endpoints.over(List.of()).read(source);
        return new ToolSource.OpenApi(
                yaml,
                spec(source.get("spec")),
                endpoint,
                selection(yaml, source, keys("name", "description", "async", "parameters")));
    }

    private @Nullable String spec(Yaml yaml) {
        String spec = yaml.checked(endpoints.template(yaml, Escape.NONE)::constant);
        if (endpoints.environment().checking() && (yaml.text().contains("${") || isUrl(spec))) {
            return null;
        }
        return isUrl(spec)
                ? spec
                : yaml.checked(() -> Path.of(yaml.file()).resolveSibling(spec).toString());
    }

    private static boolean isUrl(String spec) {
        return spec.matches("(?i)https?://.*");
    }

    private ToolSource mcp(Yaml yaml) {
        Yaml source = yaml.get("mcp").only("url", "headers", "discovery_headers", "include");
        EndpointReader reader = endpoints.over(List.of());
        Endpoint endpoint = reader.read(source);
        source.get("url").checked(endpoint.url()::constant);
        var headers = new TreeMap<String, Template>(String.CASE_INSENSITIVE_ORDER);
        headers.putAll(endpoint.headers());
        headers.values().removeIf(value -> value.slots().findAny().isPresent());
        reader.headers(source.get("discovery_headers")).forEach((name, value) -> {
            source.get("discovery_headers").get(name).checked(value::constant);
            headers.put(name, value);
        });
        Endpoint discovery = EndpointReader.endpoint(endpoint.method(), endpoint.url(), headers);
        return new ToolSource.Mcp(yaml, endpoint, discovery, selection(yaml, source, keys("name", "description")));
    }

    private ToolSource.Selection selection(Yaml yaml, Yaml source, List<String> overrideKeys) {
        List<String> include = Names.distinct(source.get("include"), Yaml::text);
        if (include.isEmpty() && source.fields().containsKey("include")) {
            throw source.get("include").error("is empty; leave it out to take every tool");
        }
        ToolOptions shared = options(yaml, ToolOptions.DEFAULT);
        var overrides = new LinkedHashMap<String, ToolOptions>();
        yaml.get("overrides").fields().forEach((name, override) -> {
            if (!include.isEmpty() && !include.contains(name)) {
                throw override.error("is not in include; " + Spelling.hint(name, include));
            }
            overrides.put(name, options(override.only(overrideKeys), shared));
        });
        return new ToolSource.Selection(include, shared, overrides);
    }

    private ToolSource.Declaration declaration(Yaml yaml, Yaml name) {
        Schema schema = inputSchema(yaml.get("input_schema"));
        return new ToolSource.Declaration(Names.TOOL.read(name), schema, options(yaml, ToolOptions.DEFAULT));
    }

    private static Schema inputSchema(Yaml yaml) {
        if (!yaml.present()) {
            return new Schema(yaml.object().put("type", "object"));
        }
        if (!yaml.get("type").json().asText().equals("object")) {
            throw yaml.get("type").error("must be object");
        }
        for (String keyword : List.of("oneOf", "anyOf", "allOf")) {
            if (yaml.has(keyword)) {
                throw yaml.get(keyword)
                        .error("the Messages API refuses this at the root of a schema; put it in a property");
            }
        }
        yaml.get("properties").fields().forEach(Names.PROPERTY::require);
        SchemaKeywords.check(yaml);
        return yaml.checked(() -> new Schema(yaml.json()));
    }

    /** A tool has the guards that it inherits as well as its own. */
    private ToolOptions options(Yaml yaml, ToolOptions inherited) {
        YamlValues.given(yaml, List.of("guards", "timeout"));
        var guards = new ArrayList<>(inherited.guards());
        guards.addAll(yaml.get("guards").list(new GuardReader(endpoints)::read));
        ObjectNode fields = inherited.fields().deepCopy();
        fields.setAll(yaml.object().retain(API_FIELDS).removeNulls());
        yaml.get("input_examples").items();
        yaml.get("allowed_callers").list(Yaml::text);
        Stream.of("strict", "defer_loading", "eager_input_streaming")
                .forEach(key -> yaml.get(key).orNull(Yaml::bool));
        Map<String, Template> pinned = new LinkedHashMap<>();
        yaml.get("parameters")
                .fields()
                .forEach((name, value) ->
                        pinned.put(name, endpoints.over(List.of()).template(value, Escape.NONE)));
        return new ToolOptions(
                yaml,
                yaml.get("name").orNull(Names.TOOL::read),
                yaml.get("description").orNull(Yaml::text),
                yaml.has("repeatable") ? Boolean.valueOf(yaml.get("repeatable").bool()) : inherited.repeatable(),
                yaml.get("serial").or(inherited.serial(), Yaml::bool),
                yaml.get("async").or(inherited.async(), Yaml::bool),
                yaml.get("after_unknown").or(inherited.afterUnknown(), ToolReader::askOrDeny),
                yaml.get("timeout").or(inherited.timeout(), Yaml::duration),
                List.copyOf(guards),
                fields,
                pinned);
    }

    private static Yaml askOrDeny(Yaml yaml) {
        if (!List.of("ask", "deny").contains(yaml.text())) {
            throw yaml.error("must be ask or deny");
        }
        return yaml;
    }
}
