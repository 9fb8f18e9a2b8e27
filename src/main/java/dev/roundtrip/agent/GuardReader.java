package dev.roundtrip.agent;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.roundtrip.json.Json;
import dev.roundtrip.json.Shape;
import dev.roundtrip.json.Yaml;
import java.time.Duration;
import java.util.List;

/** Reads an item of a tool's {@code guards}. What it reads of the input is checked once the tools are known. */
record GuardReader(EndpointReader endpoints) {
    private static final List<String> KEYS = List.of("when", "deny", "ask", "http", "timeout");
    private static final Duration TIMEOUT = Duration.ofSeconds(10);

    Guard read(Yaml yaml) {
        YamlValues.given(yaml.only(KEYS), KEYS);
        return yaml.has("http") ? remote(yaml) : rule(yaml);
    }

    private Guard remote(Yaml yaml) {
        for (String key : List.of("when", "deny", "ask")) {
            if (yaml.has(key)) {
                throw yaml.get(key).error("cannot stand beside http: the policy service decides on every call");
            }
        }
        Yaml http = yaml.get("http").only("url", "headers");
        return new Guard.Remote(http, endpoints.read(http), yaml.get("timeout").or(TIMEOUT, Yaml::duration));
    }

    private Guard rule(Yaml yaml) {
        boolean denies = yaml.only("when", "deny", "ask").has("deny");
        if (denies == yaml.has("ask")) {
            throw yaml.error("a guard needs exactly one of deny and ask, with a reason");
        }
        Yaml when = yaml.get("when");
        Condition condition = when.checked(() -> new Condition(YamlValues.literal(when)));
        for (Read read : condition.reads()) {
            if (read.variable().equals("vars")) {
                read.check(vars(), when);
            }
        }
        return new Guard.Rule(
                when, condition, denies, yaml.get(denies ? "deny" : "ask").text());
    }

    private Shape vars() {
        ObjectNode schema = Json.object().put("type", "object").put("additionalProperties", false);
        for (String name : endpoints.vars()) {
            schema.withObjectProperty("properties")
                    .putObject(name)
                    .putArray("type")
                    .add("string")
                    .add("number")
                    .add("boolean");
        }
        return Shape.of(List.of(schema));
    }
}
