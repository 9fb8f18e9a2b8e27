package dev.roundtrip.agent;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.roundtrip.json.AnswerSchema;
import dev.roundtrip.json.Schema;
import dev.roundtrip.json.SchemaKeywords;
import dev.roundtrip.json.StrictLimits;
import dev.roundtrip.json.Yaml;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;

/** Reads one agent file. */
final class AgentReader {
    private static final String DEFAULT_MODEL = "claude-opus-5-5";
    private static final int DEFAULT_MAX_TOKENS = 16_000;
    private static final int DEFAULT_CONCURRENCY = 200;
    private static final long DEFAULT_COMPACT_AT = 150_000;
    private static final int MAX_RESULT_BYTES = 32 << 20;

    private static final List<String> KEYS = List.of(
            "name",
            "description",
            "model",
            "system",
            "max_tokens",
            "request",
            "betas",
            "tenants",
            "vars",
            "limits",
            "concurrency",
            "context",
            "retention",
            "output_schema",
            "prices",
            "examples",
            "tools");
    private static final List<String> SET_BESIDE_REQUEST = List.of("model", "system", "max_tokens", "tools", "betas");
    private static final List<String> SET_BY_THE_LOOP = List.of("messages", "stream", "thread", "compaction");
    private static final List<String> SAMPLING = List.of("temperature", "top_p", "top_k");
    private static final String FIRST_VERSION_WITHOUT_SAMPLING = "2026-10-21";

    private final Environment environment;

    AgentReader(Environment environment) {
        this.environment = environment;
    }

    Agent read(Yaml yaml) {
        YamlValues.given(yaml.only(KEYS), List.of("max_tokens", "concurrency"));
        YamlValues.given(yaml.get("context"), List.of("compact_at"));
        List<String> vars = Names.distinct(yaml.get("vars"), Names.VAR::read);
        ObjectNode request = request(yaml.get("request"));
        var tools = new ToolReader(new EndpointReader(environment, vars, null));
        return new Agent(
                Names.AGENT.read(yaml.get("name")),
                yaml.get("description").orNull(Yaml::text),
                yaml.get("model").or(DEFAULT_MODEL, YamlValues::literal),
                yaml.get("system").orNull(Yaml::text),
                yaml.get("max_tokens").or(DEFAULT_MAX_TOKENS, Yaml::positiveInt),
                request,
                Names.distinct(yaml.get("betas"), Names.BETA::read),
                tenants(yaml),
                vars,
                limits(yaml.get("limits")),
                yaml.get("concurrency").or(DEFAULT_CONCURRENCY, Yaml::positiveInt),
                yaml.get("context")
                        .only("compact_at")
                        .get("compact_at")
                        .or(apiCompacts(request) ? Long.MAX_VALUE : DEFAULT_COMPACT_AT, Yaml::positiveLong),
                yaml.get("retention").orNull(Yaml::duration),
                yaml.get("output_schema").orNull(AgentReader::outputSchema),
                yaml.get("prices").orNull(AgentReader::prices),
                yaml.get("examples").list(Yaml::text),
                yaml.get("tools").list(tools::read));
    }

    private static Schema outputSchema(Yaml yaml) {
        SchemaKeywords.check(yaml);
        return yaml.checked(() -> {
            Schema schema = AnswerSchema.of(yaml.object());
            new StrictLimits().addSchema(schema.source());
            return schema;
        });
    }

    /** An empty list reads like "nobody", so it must not stand for everybody. */
    private static List<String> tenants(Yaml agent) {
        List<String> tenants = Names.distinct(agent.get("tenants"), YamlValues::literal);
        if (tenants.isEmpty() && agent.fields().containsKey("tenants")) {
            throw agent.get("tenants").error("is empty; name a tenant, or leave the key out");
        }
        return tenants;
    }

    private ObjectNode request(Yaml yaml) {
        for (Map.Entry<String, Yaml> field : yaml.fields().entrySet()) {
            String key = field.getKey();
            if (SET_BESIDE_REQUEST.contains(key)) {
                throw field.getValue().error("belongs at the top of the file, beside request");
            }
            if (SET_BY_THE_LOOP.contains(key) || (key.equals("container") && namesOne(field.getValue()))) {
                throw field.getValue().error("is managed by the loop, and cannot be set");
            }
            if (SAMPLING.contains(key) && apiVersion().compareTo(FIRST_VERSION_WITHOUT_SAMPLING) >= 0) {
                throw field.getValue()
                        .error("is refused by API version " + apiVersion() + "; steer with output_config.effort");
            }
        }
        YamlValues.given(yaml, List.of("cache_control"));
        Yaml format = yaml.has("output_format")
                ? yaml.get("output_format")
                : yaml.get("output_config").get("format");
        if (format.present()) {
            throw format.error("is managed by the loop; set output_schema at the top of the file");
        }
        if (List.of("any", "tool")
                .contains(yaml.get("tool_choice").get("type").json().asText())) {
            throw yaml.get("tool_choice").error("would force a tool call in every reply, so no turn could end");
        }
        return yaml.object().removeNulls();
    }

    /** The file may give a container skills, but not an id: the session decides which container is used. */
    private static boolean namesOne(Yaml container) {
        return !container.json().isObject() || container.has("id");
    }

    private String apiVersion() {
        return environment.variables().apply("roundtrip.model.api-version").orElse(FIRST_VERSION_WITHOUT_SAMPLING);
    }

    private static boolean apiCompacts(ObjectNode request) {
        return request.path("context_management")
                .path("edits")
                .valueStream()
                .anyMatch(edit -> edit.path("type").asText().startsWith("compact_"));
    }

    private static Limits limits(Yaml yaml) {
        yaml.only(
                "model_calls",
                "tokens",
                "duration",
                "wait",
                "tool_failures",
                "parallel_tools",
                "result_bytes",
                "batch_bytes");
        YamlValues.given(yaml, yaml.fields().keySet());
        Limits usual = Limits.DEFAULT;
        int resultBytes = yaml.get("result_bytes").or(usual.resultBytes(), AgentReader::bytes);
        return new Limits(
                yaml.get("model_calls").or(usual.modelCalls(), Yaml::positiveInt),
                yaml.get("tokens").or(usual.tokens(), Yaml::positiveLong),
                yaml.get("duration").or(usual.duration(), Yaml::duration),
                yaml.get("wait").or(usual.waiting(), Yaml::duration),
                yaml.get("tool_failures").or(usual.toolFailures(), Yaml::positiveInt),
                yaml.get("parallel_tools").or(usual.parallelTools(), Yaml::positiveInt),
                resultBytes,
                yaml.get("batch_bytes").or(Math.max(usual.batchBytes(), resultBytes), AgentReader::bytes));
    }

    private static int bytes(Yaml yaml) {
        return (int) yaml.whole(1, MAX_RESULT_BYTES);
    }

    private static Prices prices(Yaml yaml) {
        yaml.only("input", "output", "cache_read", "cache_write");
        return new Prices(
                price(yaml.get("input")),
                price(yaml.get("output")),
                price(yaml.get("cache_read")),
                price(yaml.get("cache_write")));
    }

    private static BigDecimal price(Yaml yaml) {
        if (yaml.decimal().signum() < 0) {
            throw yaml.error("cannot be negative");
        }
        return yaml.decimal();
    }
}
