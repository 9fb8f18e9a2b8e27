package dev.roundtrip.json;

import com.fasterxml.jackson.databind.JsonNode;
import com.networknt.schema.Error;
import com.networknt.schema.ExecutionContext;
import com.networknt.schema.OutputFormat;
import com.networknt.schema.SchemaLocation;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SchemaRegistryConfig;
import com.networknt.schema.SpecificationVersion;
import com.networknt.schema.dialect.Dialect;
import com.networknt.schema.keyword.AnnotationKeyword;
import com.networknt.schema.path.PathType;
import com.networknt.schema.regex.RegularExpression;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * A compiled JSON Schema: draft 2020-12, unless {@code $schema} names another. It never loads anything that a
 * reference names outside itself, and checking a value takes bounded work whoever wrote the schema.
 */
public final class Schema {
    private static final int MAX_VIOLATIONS = 10;
    private static final int MAX_VIOLATION_LENGTH = 400;

    private static final SchemaRegistryConfig CONFIG = SchemaRegistryConfig.builder()
            .locale(Locale.ENGLISH)
            .pathType(PathType.JSON_PATH)
            .preloadSchema(false)
            .regularExpressionFactory(Schema::regex)
            .build();
    private static final SchemaRegistry META_SCHEMAS = SchemaRegistry.withDefaultDialect(
            SpecificationVersion.DRAFT_2020_12, registry -> registry.schemaRegistryConfig(CONFIG));
    private static final Map<String, Dialect> DIALECTS = new ConcurrentHashMap<>();
    private static final SchemaRegistry REGISTRY = SchemaRegistry.withDefaultDialect(
            SpecificationVersion.DRAFT_2020_12,
            registry -> registry.schemaRegistryConfig(CONFIG)
                    .dialectRegistry((id, owner) -> ignoringUnknownKeywords(id))
                    .schemaLoader(loader -> loader.fetchRemoteResources(false).allow(iri -> false)));
    private static final ThreadLocal<Budget> BUDGET = ThreadLocal.withInitial(Budget::new);

    private final JsonNode source;
    private final com.networknt.schema.Schema compiled;

    /** Throws {@link IllegalArgumentException}, with the cause as its message, if this is no usable schema. */
    public Schema(JsonNode source) {
        this.source = source;
        List<String> faults = check(META_SCHEMAS.getSchema(SchemaLocation.of(dialect(source))), source);
        if (!faults.isEmpty()) {
            throw new IllegalArgumentException("not a valid JSON Schema: " + String.join("; ", faults));
        }
        try {
            Subschemas.visit(source, schema -> requireSound(source, schema));
            compiled = REGISTRY.getSchema(source);
            compiled.initializeValidators();

            validate(compiled, Json.object());
        } catch (RuntimeException e) {
            throw new IllegalArgumentException("not a usable JSON Schema: " + shortened(rootCause(e)), e);
        } catch (StackOverflowError e) {
            throw new IllegalArgumentException("not a usable JSON Schema: its references nest too deeply", e);
        }
    }

    public JsonNode source() {
        return source;
    }

    /** The first few things that are wrong with the value, each with its path; empty if it fits. */
    public List<String> violations(JsonNode value) {
        return check(compiled, value);
    }

    /** The library would log these faults, and meets some only when a value leads it there. */
    private static void requireSound(JsonNode root, JsonNode schema) {
        String reference = schema.path("$ref").asText("#");
        boolean anchor = !reference.startsWith("#/")
                && reference.startsWith("#")
                && root.findValuesAsText("$anchor").contains(reference.substring(1));
        if (!anchor && Subschemas.resolve(root, reference).isMissingNode()) {
            throw new IllegalArgumentException(
                    "the reference " + reference + " does not lead to a part of this schema");
        }
        schema.optional("pattern").ifPresent(pattern -> regex(pattern.asText()));
        schema.path("patternProperties").fieldNames().forEachRemaining(Schema::regex);
    }

    private static List<String> check(com.networknt.schema.Schema schema, JsonNode value) {
        try {
            Json.requireModest(value);
            List<Error> errors = validate(schema, value);
            return errors.isEmpty() ? List.of() : describe(errors);
        } catch (RuntimeException e) {
            return List.of("$: cannot be checked: " + shortened(rootCause(e)));
        }
    }

    private static List<Error> validate(com.networknt.schema.Schema schema, JsonNode value) {
        Budget budget = BUDGET.get().refilled();
        var context = new ExecutionContext(schema.createExecutionContext().getExecutionConfig()) {
            @Override
            public void evaluationPathAddLast(String keyword) {
                budget.spendOnKeyword(getEvaluationSchema().size());
                super.evaluationPathAddLast(keyword);
            }
        };
        return schema.validate(context, value, OutputFormat.DEFAULT);
    }

    private static List<String> describe(List<Error> errors) {
        var lines = new ArrayList<>(errors.stream()
                .limit(MAX_VIOLATIONS)
                .map(error -> shortened(error.getInstanceLocation() + ": " + cause(error)))
                .distinct()
                .toList());
        if (errors.size() > MAX_VIOLATIONS) {
            lines.add("and " + (errors.size() - MAX_VIOLATIONS) + " more");
        }
        return lines;
    }

    private static String cause(Error error) {
        return "false".equals(error.getKeyword()) ? "cannot be set; leave it out" : error.getMessage();
    }

    private static String dialect(JsonNode source) {
        if (!source.has("$schema")) {
            return SpecificationVersion.DRAFT_2020_12.getDialectId();
        }
        String named = source.path("$schema").asText();
        return SpecificationVersion.fromDialectId(named)
                .or(() -> SpecificationVersion.fromDialectId(named + "#"))
                .orElseThrow(() -> new IllegalArgumentException("$schema names an unknown draft: " + shortened(named)))
                .getDialectId();
    }

    /** The library would log each unknown keyword, and remember it for good. */
    private static Dialect ignoringUnknownKeywords(String id) {
        return DIALECTS.computeIfAbsent(
                dialect(Json.object().put("$schema", id)),
                known -> Dialect.builder(META_SCHEMAS.getDialect(known))
                        .unknownKeywordFactory((keyword, context) -> new AnnotationKeyword(keyword))
                        .build());
    }

    private static RegularExpression regex(String source) {
        var pattern = new LinearPattern(source);
        return text -> {
            BUDGET.get().spend(pattern.cost(text));
            return pattern.foundIn(text);
        };
    }

    private static String rootCause(Throwable failure) {
        return failure.getCause() == null ? String.valueOf(failure.getMessage()) : rootCause(failure.getCause());
    }

    private static String shortened(String text) {
        return text.codePointCount(0, text.length()) <= MAX_VIOLATION_LENGTH
                ? text
                : text.substring(0, text.offsetByCodePoints(0, MAX_VIOLATION_LENGTH)) + "...";
    }

    /** The work that one check may take, in steps of a pattern. */
    private static final class Budget {
        private static final long STEPS = 30_000_000;
        private static final int STEPS_PER_KEYWORD = 100;
        private static final int MAX_NESTED_SCHEMAS = 400;

        private long left;

        Budget refilled() {
            left = STEPS;
            return this;
        }

        void spendOnKeyword(int nestedSchemas) {
            if (nestedSchemas > MAX_NESTED_SCHEMAS) {
                throw new IllegalArgumentException("the schema refers to itself without end");
            }
            spend(STEPS_PER_KEYWORD);
        }

        void spend(long steps) {
            left -= steps;
            if (left < 0) {
                throw new IllegalArgumentException("the check takes too many steps");
            }
        }
    }
}
