package dev.roundtrip.agent;

import com.fasterxml.jackson.databind.JsonNode;
import dev.roundtrip.json.KeyCase;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.projectnessie.cel.Ast;
import org.projectnessie.cel.Env;
import org.projectnessie.cel.EnvOption;
import org.projectnessie.cel.EvalOption;
import org.projectnessie.cel.Library;
import org.projectnessie.cel.Program;
import org.projectnessie.cel.ProgramOption;
import org.projectnessie.cel.checker.Decls;
import org.projectnessie.cel.common.types.BoolT;
import org.projectnessie.cel.common.types.Err;
import org.projectnessie.cel.common.types.NullT;
import org.projectnessie.cel.common.types.ref.Val;
import org.projectnessie.cel.extension.StringsLib;

/** A compiled CEL expression over {@code input}, {@code vars}, {@code tenant} and {@code tool}. */
public final class Condition {
    private static final Env CEL = Env.newEnv(
            Library.Lib(new StringsLib()),
            Library.Lib(new LinearMatches()),
            Library.Lib(new SameKindComparisons()),
            EnvOption.declarations(
                    Decls.newVar("input", Decls.newMapType(Decls.String, Decls.Dyn)),
                    Decls.newVar("vars", Decls.newMapType(Decls.String, Decls.Dyn)),
                    Decls.newVar("tenant", Decls.String),
                    Decls.newVar("tool", Decls.String)));
    private static final int DIGITS_A_DOUBLE_KEEPS = 15;
    private static final BigDecimal LONGEST = BigDecimal.valueOf(Long.MAX_VALUE);

    private final Program program;
    private final List<Read> reads;
    private final Set<String> inputFields;

    /** Throws {@link IllegalArgumentException} unless it is valid CEL that can give true or false. */
    Condition(String source) {
        Ast tree;
        try {
            tree = valid(CEL.check(valid(CEL.parse(source))));
            program = CEL.program(tree, ProgramOption.evalOptions(EvalOption.OptOptimize));
        } catch (RuntimeException e) {
            String cause = String.valueOf(e.getMessage()).lines().findFirst().orElse("");
            throw new IllegalArgumentException("not valid CEL: " + cause.replaceFirst(".*<input>:", "at "), e);
        }
        if (!List.of(Decls.Bool, Decls.Dyn).contains(tree.getResultType())) {
            throw new IllegalArgumentException("must give true or false");
        }
        reads = ReadFinder.in(tree.getExpr());
        inputFields = reads.stream()
                .filter(read -> read.variable().equals("input"))
                .flatMap(Read::fieldNames)
                .collect(Collectors.toSet());
    }

    List<Read> reads() {
        return reads;
    }

    /** Throws {@link IllegalArgumentException} if there is no answer, as when a field is missing. */
    public boolean holds(Facts facts) {
        // The schema may not declare a field that is read here.
        for (String key : facts.inputKeys) {
            KeyCase.mismatch(key, inputFields).ifPresent(mismatch -> {
                throw new IllegalArgumentException(mismatch);
            });
        }
        Val answer;
        try {
            answer = program.eval(facts.values).getVal();
        } catch (RuntimeException | StackOverflowError e) {
            throw new IllegalArgumentException(e.getMessage(), e);
        }
        if (answer instanceof BoolT) {
            return answer.booleanValue();
        }
        throw new IllegalArgumentException(Err.isError(answer) ? answer.toString() : "it gave neither true nor false");
    }

    private static Ast valid(Env.AstIssuesTuple result) {
        if (result.hasIssues()) {
            throw result.getIssues().err();
        }
        return result.getAst();
    }

    /** What conditions are evaluated over. */
    public static final class Facts {
        private final Map<String, Object> values;
        private final Set<String> inputKeys = new HashSet<>();

        /** Throws {@link IllegalArgumentException} for a value that a tool could read otherwise than CEL does. */
        public Facts(JsonNode input, JsonNode vars, String tenant, String tool) {
            values = Map.of("input", value(input), "vars", value(vars), "tenant", tenant, "tool", tool);
            noteKeys(input);
        }

        private void noteKeys(JsonNode json) {
            json.fieldNames().forEachRemaining(inputKeys::add);
            json.forEach(this::noteKeys);
        }

        private static Object value(JsonNode json) {
            return switch (json.getNodeType()) {
                case OBJECT -> object(json);
                case ARRAY -> json.valueStream().map(Facts::value).toList();
                case NUMBER -> number(json.decimalValue());
                case BOOLEAN -> json.booleanValue();
                case STRING -> json.textValue();
                default -> NullT.NullValue;
            };
        }

        /** Some JSON readers ignore the case of keys, and would take {@code Amount} for {@code amount}. */
        private static Map<String, Object> object(JsonNode json) {
            var fields = new HashMap<String, Object>();
            var keys = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
            for (var field : json.properties()) {
                if (!keys.add(field.getKey())) {
                    throw new IllegalArgumentException(
                            "the key " + field.getKey() + " is given twice, in different case");
                }
                fields.put(field.getKey(), value(field.getValue()));
            }
            return fields;
        }

        /** Equal numbers become the same CEL value however they are written, and unequal ones never do. */
        private static Number number(BigDecimal written) {
            BigDecimal exact = written.stripTrailingZeros();
            if (exact.scale() <= 0 && exact.abs().compareTo(LONGEST) <= 0) {
                return Long.valueOf(exact.longValueExact());
            }
            double rounded = exact.doubleValue();
            boolean normal = Double.isFinite(rounded) && Math.abs(rounded) >= Double.MIN_NORMAL;
            if (normal
                    && (exact.precision() <= DIGITS_A_DOUBLE_KEEPS
                            || BigDecimal.valueOf(rounded).compareTo(exact) == 0)) {
                return Double.valueOf(rounded);
            }
            throw new IllegalArgumentException("a number is too large or has too many digits to compare");
        }
    }
}
