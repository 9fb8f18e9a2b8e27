package dev.roundtrip.agent;

import com.google.api.expr.v1alpha1.Decl;
import com.google.api.expr.v1alpha1.Expr;
import java.util.List;
import java.util.function.BinaryOperator;
import java.util.function.LongPredicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.projectnessie.cel.EnvOption;
import org.projectnessie.cel.Library;
import org.projectnessie.cel.ProgramOption;
import org.projectnessie.cel.checker.Decls;
import org.projectnessie.cel.common.ErrorWithLocation;
import org.projectnessie.cel.common.types.BoolT;
import org.projectnessie.cel.common.types.Err;
import org.projectnessie.cel.common.types.IntT;
import org.projectnessie.cel.common.types.IteratorT;
import org.projectnessie.cel.common.types.ListT;
import org.projectnessie.cel.common.types.MapT;
import org.projectnessie.cel.common.types.NullT;
import org.projectnessie.cel.common.types.Types;
import org.projectnessie.cel.common.types.ref.Val;
import org.projectnessie.cel.common.types.traits.Comparer;
import org.projectnessie.cel.interpreter.Activation;
import org.projectnessie.cel.interpreter.Interpretable;
import org.projectnessie.cel.parser.ExprHelper;
import org.projectnessie.cel.parser.Macro;

/**
 * Replaces CEL's comparisons, which say that {@code ["admin"]} is not {@code "admin"}, though a tool may take it for
 * that. Values of different kinds give an error instead. As with any error in CEL, a wider expression still has an
 * answer if that is the same whichever way the comparison would have gone.
 */
final class SameKindComparisons implements Library {
    /** What {@code has(a.b)} becomes. CEL's own test says of a list that it has no such field. */
    static final String HAS = "@has";

    @Override
    public List<EnvOption> getCompileOptions() {
        return List.of(
                EnvOption.macros(new Macro("has", false, false, 1, (helper, target, args) -> has(helper, args.get(0)))),
                EnvOption.declarations(Decls.newFunction(
                        HAS, Decls.newOverload("has_field", List.of(Decls.Dyn, Decls.String), Decls.Bool))),
                EnvOption.declarations(Stream.of("_<_", "_<=_", "_>_", "_>=_")
                        .map(SameKindComparisons::betweenIntAndDouble)
                        .toList()));
    }

    /** CEL's checker refuses {@code double(input.amount) > 100}, although both sides are numbers. */
    private static Decl betweenIntAndDouble(String operator) {
        return Decls.newFunction(
                operator,
                Decls.newOverload("int" + operator + "double", List.of(Decls.Int, Decls.Double), Decls.Bool),
                Decls.newOverload("double" + operator + "int", List.of(Decls.Double, Decls.Int), Decls.Bool));
    }

    @Override
    public List<ProgramOption> getProgramOptions() {
        return List.of(ProgramOption.customDecorator(SameKindComparisons::replace));
    }

    private static Expr has(ExprHelper helper, Expr argument) {
        if (!argument.hasSelectExpr()) {
            throw new ErrorWithLocation(null, "has takes a field, as in has(input.tip)");
        }
        Expr.Select field = argument.getSelectExpr();
        return helper.globalCall(HAS, field.getOperand(), helper.literalString(field.getField()));
    }

    private static Interpretable replace(Interpretable step) {
        if (!(step instanceof Interpretable.InterpretableCall call) || call.args().length != 2) {
            return step;
        }
        Interpretable left = call.args()[0];
        Interpretable right = call.args()[1];
        BinaryOperator<Val> equality = isNullLiteral(left) || isNullLiteral(right)
                ? (a, b) -> Types.boolOf(a instanceof NullT && b instanceof NullT)
                : SameKindComparisons::equal;
        BinaryOperator<Val> operator = operator(call.function(), equality);
        return operator == null ? step : new CheckedComparison(call.id(), left, right, operator);
    }

    private static @Nullable BinaryOperator<Val> operator(String function, BinaryOperator<Val> equality) {
        return switch (function) {
            case "_==_" -> equality;
            case "_!=_" -> (a, b) -> not(equality.apply(a, b));
            case "_<_" -> (a, b) -> ordered(a, b, order -> order < 0);
            case "_<=_" -> (a, b) -> ordered(a, b, order -> order <= 0);
            case "_>_" -> (a, b) -> ordered(a, b, order -> order > 0);
            case "_>=_" -> (a, b) -> ordered(a, b, order -> order >= 0);
            case "@in" -> (a, b) -> b instanceof MapT map ? hasKey(map, a) : hasItem(b, a, equality);
            case HAS -> (a, b) -> a instanceof MapT map ? map.contains(b) : Err.newErr("%s has no fields", kind(a));
            default -> null;
        };
    }

    private record CheckedComparison(
            @Override long id, Interpretable left, Interpretable right, BinaryOperator<Val> operator)
            implements Interpretable {
        @Override
        public Val eval(Activation facts) {
            Val a = left.eval(facts);
            Val b = right.eval(facts);
            return Err.isError(a) ? a : Err.isError(b) ? b : operator.apply(a, b);
        }
    }

    private static Val equal(Val a, Val b) {
        if (!kind(a).equals(kind(b))) {
            return mismatch(a, b);
        }
        if (a instanceof ListT list && b instanceof ListT other) {
            IteratorT others = other.iterator();
            return list.size().intValue() == other.size().intValue()
                    ? not(any(list.iterator(), item -> not(equal(item, others.next()))))
                    : BoolT.False;
        }
        if (a instanceof MapT map && b instanceof MapT other) {
            UnaryOperator<Val> differs =
                    key -> other.find(key) == null ? BoolT.True : not(equal(map.find(key), other.find(key)));
            return map.size().intValue() == other.size().intValue() ? not(any(map.iterator(), differs)) : BoolT.False;
        }
        return a.equal(b);
    }

    private static Val ordered(Val a, Val b, LongPredicate test) {
        Val order = kind(a).equals(kind(b)) && a instanceof Comparer comparer ? comparer.compare(b) : mismatch(a, b);
        return order instanceof IntT ? Types.boolOf(test.test(order.intValue())) : order;
    }

    /** A null in the list tests for null, as in {@code input.env in [null, 'test']}. */
    private static Val hasItem(Val container, Val sought, BinaryOperator<Val> equality) {
        if (!(container instanceof ListT list)) {
            return Err.newErr("nothing is in %s", kind(container));
        }
        return any(
                list.iterator(),
                item -> item instanceof NullT ? Types.boolOf(sought instanceof NullT) : equality.apply(sought, item));
    }

    private static Val hasKey(MapT map, Val sought) {
        Val comparable =
                any(map.iterator(), key -> kind(key).equals(kind(sought)) ? BoolT.True : mismatch(sought, key));
        return Err.isError(comparable) ? comparable : map.contains(sought);
    }

    /** True if the test is true for any value, or else an error if it gave one, or else false. */
    private static Val any(IteratorT values, UnaryOperator<Val> test) {
        Val answer = BoolT.False;
        while (values.hasNext().booleanValue()) {
            Val one = test.apply(values.next());
            if (Err.isError(one)) {
                answer = one;
            } else if (one.booleanValue()) {
                return one;
            }
        }
        return answer;
    }

    private static Val not(Val answer) {
        return answer instanceof BoolT bool ? bool.negate() : answer;
    }

    private static Val mismatch(Val a, Val b) {
        return Err.newErr("%s cannot be compared with %s", kind(a), kind(b));
    }

    private static String kind(Val value) {
        return switch (value.type().typeEnum()) {
            case Int, Uint, Double -> "a number";
            case Null -> "null";
            case String -> "a string";
            case Bool -> "a boolean";
            case List -> "a list";
            case Map -> "an object";
            default -> value.type().typeName();
        };
    }

    private static boolean isNullLiteral(Interpretable step) {
        return step instanceof Interpretable.InterpretableConst constant && constant.value() instanceof NullT;
    }
}
