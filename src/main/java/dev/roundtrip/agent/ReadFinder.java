package dev.roundtrip.agent;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.google.api.expr.v1alpha1.Constant;
import com.google.api.expr.v1alpha1.Expr;
import dev.roundtrip.agent.Read.PathStep;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Finds what a CEL expression reads, by following each value through its syntax tree. */
final class ReadFinder {
    private final Set<Read> reads = new LinkedHashSet<>();

    /** Something that an expression may stand for. What a function computes is not followed. */
    private sealed interface Value {}

    private record ReadValue(Read read) implements Value {}

    private record ConstantValue(JsonNode json) implements Value {}

    private record ListOf(Value item) implements Value {}

    private ReadFinder() {}

    static List<Read> in(Expr expression) {
        var finder = new ReadFinder();
        finder.walk(expression, Map.of());
        return List.copyOf(finder.reads);
    }

    /** The scope holds the variables of the macros around the expression. */
    private List<Value> walk(Expr expr, Map<String, List<Value>> scope) {
        return switch (expr.getExprKindCase()) {
            case CONST_EXPR -> literal(expr.getConstExpr());
            case IDENT_EXPR -> {
                String name = expr.getIdentExpr().getName();
                yield scope.getOrDefault(name, List.of(new ReadValue(new Read(name, List.of(), null))));
            }
            case SELECT_EXPR ->
                step(
                        walk(expr.getSelectExpr().getOperand(), scope),
                        PathStep.field(expr.getSelectExpr().getField()));
            case LIST_EXPR ->
                listOf(expr.getListExpr().getElementsList().stream()
                        .flatMap(item -> walk(item, scope).stream())
                        .toList());
            case STRUCT_EXPR -> {
                for (Expr.CreateStruct.Entry entry : expr.getStructExpr().getEntriesList()) {
                    walk(entry.getMapKey(), scope);
                    walk(entry.getValue(), scope);
                }
                yield List.of();
            }
            case COMPREHENSION_EXPR -> macro(expr.getComprehensionExpr(), scope);
            case CALL_EXPR -> call(expr.getCallExpr(), scope);
            case EXPRKIND_NOT_SET -> List.of();
        };
    }

    /** The step of {@code filter} and {@code map} adds to a list, which is their result. */
    private List<Value> macro(Expr.Comprehension macro, Map<String, List<Value>> outer) {
        var scope = new HashMap<>(outer);
        scope.put(macro.getIterVar(), step(walk(macro.getIterRange(), outer), PathStep.EACH));
        scope.put(macro.getAccuVar(), List.of());
        scope.put(macro.getAccuVar(), walk(macro.getLoopStep(), scope));
        return walk(macro.getResult(), scope);
    }

    private List<Value> call(Expr.Call call, Map<String, List<Value>> scope) {
        walk(call.getTarget(), scope);
        List<List<Value>> args =
                call.getArgsList().stream().map(arg -> walk(arg, scope)).toList();
        switch (call.getFunction()) {
            case "_==_", "_!=_" -> compare(args.get(0), args.get(1), true);
            case "_<_", "_<=_", "_>_", "_>=_" -> compare(args.get(0), args.get(1), false);
            case "@in" -> compare(args.get(0), step(args.get(1), PathStep.EACH), true);
            case SameKindComparisons.HAS -> index(args.get(0), args.get(1));
            default -> {}
        }
        return switch (call.getFunction()) {
            case "_[_]" -> index(args.get(0), args.get(1));
            case "_?_:_" -> either(args.get(1), args.get(2));
            case "_+_" -> listOf(step(either(args.get(0), args.get(1)), PathStep.EACH));
            case "dyn" -> args.get(0);
            default -> List.of();
        };
    }

    private List<Value> index(List<Value> owners, List<Value> keys) {
        List<String> names =
                literals(keys).filter(JsonNode::isTextual).map(JsonNode::asText).toList();
        return names.isEmpty()
                ? step(owners, PathStep.INDEX)
                : names.stream()
                        .flatMap(name -> step(owners, PathStep.field(name)).stream())
                        .toList();
    }

    private List<Value> step(List<Value> owners, PathStep step) {
        var inner = new ArrayList<Value>();
        for (Value owner : owners) {
            if (owner instanceof ReadValue place) {
                Read read = place.read().then(step);
                reads.add(read);
                inner.add(new ReadValue(read));
            } else if (owner instanceof ListOf list) {
                inner.add(list.item());
            }
        }
        return inner;
    }

    private void compare(List<Value> left, List<Value> right, boolean equality) {
        noteComparison(left, right, equality);
        noteComparison(right, left, equality);
    }

    /** Notes a comparison with a constant, unless the side may be one of several paths: it need not fit them all. */
    private void noteComparison(List<Value> side, List<Value> other, boolean equality) {
        if (side.size() == 1 && side.get(0) instanceof ReadValue place) {
            literals(other)
                    .forEach(constant -> reads.add(place.read().compared(new Read.Comparison(constant, equality))));
        }
    }

    private static Stream<JsonNode> literals(List<Value> values) {
        return values.stream().filter(ConstantValue.class::isInstance).map(value -> ((ConstantValue) value).json());
    }

    private static List<Value> either(List<Value> first, List<Value> second) {
        return Stream.concat(first.stream(), second.stream()).distinct().toList();
    }

    private static List<Value> listOf(List<Value> items) {
        return items.stream().<Value>map(ListOf::new).toList();
    }

    /** Null is left out, since any value may be tested for it. */
    private static List<Value> literal(Constant constant) {
        JsonNodeFactory json = JsonNodeFactory.instance;
        return switch (constant.getConstantKindCase()) {
            case STRING_VALUE -> List.of(new ConstantValue(json.textNode(constant.getStringValue())));
            case BOOL_VALUE -> List.of(new ConstantValue(json.booleanNode(constant.getBoolValue())));
            case INT64_VALUE -> List.of(new ConstantValue(json.numberNode(constant.getInt64Value())));
            case DOUBLE_VALUE ->
                List.of(new ConstantValue(json.numberNode(BigDecimal.valueOf(constant.getDoubleValue()))));
            default -> List.of();
        };
    }
}
