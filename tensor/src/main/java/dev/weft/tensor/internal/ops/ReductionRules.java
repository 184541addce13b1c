package dev.weft.tensor.internal.ops;

import static dev.weft.tensor.internal.elements.ElementType.COMPLEX128;
import static dev.weft.tensor.internal.elements.ElementType.F64;
import static dev.weft.tensor.internal.ops.ElementwiseOps.chain;

import dev.weft.Fn2;
import dev.weft.Unchecked;
import dev.weft.tensor.Reduction;
import dev.weft.tensor.internal.elements.ElementType;
import dev.weft.tensor.internal.kernels.Accumulator;
import dev.weft.tensor.internal.kernels.ScaledProduct;
import dev.weft.tensor.internal.schedule.Operation;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** The gradient rules of operations whose results depend on whole lines. */
public final class ReductionRules {
  private ReductionRules() {}

  static void reduction(Rule rule, Value x, Reduction reduction, int[] axes, Value y) {
    if (!rule.needs(x)) return;
    long[] shape = x.shape();
    if (reduction == Reduction.SUM || x.size() == 0) rule.propagate(x, g -> spread(g, shape, axes));
    else if (x.type().isComplex()) rule.refuse("complex numbers", x);
    else if (reduction == Reduction.PRODUCT) product(rule, x, axes);
    else extreme(rule, x, axes, y);
  }

  /** The product of the other elements, which a division cannot give where one is zero. */
  private static void product(Rule rule, Value input, int[] axes) {
    Value x = rule.save(input);
    long[] shape = x.shape();
    rule.propagate(
        input,
        g -> {
          Value zero = x.equalTo(0);
          Value factors = ElementwiseOps.where(zero, x.scalar(1), x);
          Value own = zero.cast(ElementType.I64);
          Value noOtherZero = spread(own.sum(axes), shape, axes).equalTo(own);
          Value others = productsOfOthers(factors, axes);
          return chain(spread(g, shape, axes), ElementwiseOps.orZero(noOtherZero, others));
        });
  }

  /** For each real number, the f64 product of the others along the axes. None may be zero. */
  @Unchecked
  private static Value productsOfOthers(Value x, int[] axes) {
    ElementType type = x.type();
    Value totals =
        Reducer.fold(
            x,
            axes,
            COMPLEX128,
            new Accumulator<>(
                (element, _) -> ScaledProduct.factor(type, element),
                ScaledProduct.fold(type),
                ScaledProduct::packed));
    Fn2<Object, Object, Double> quotient =
        (total, element) -> ScaledProduct.without(type, total, element);
    Value each = Views.restored(totals, x, axes).broadcastTo(x.shape());
    return Results.lazy(new Operation.Combine(quotient), F64, x.shape(), each, x);
  }

  /** Equal winners share the gradient. */
  private static void extreme(Rule rule, Value input, int[] axes, Value result) {
    Value x = rule.save(input);
    Value y = rule.save(result);
    long[] shape = x.shape();
    rule.propagate(
        input,
        g -> {
          Value wins = x.equalTo(spread(y, shape, axes)).or(x.isNaN());
          Value each = g.divide(wins.cast(g.type().widened()).sum(axes));
          return ElementwiseOps.orZero(wins, spread(each, shape, axes));
        });
  }

  /**
   * Adds the rule of a reduction that the tape did not see. The caller has a scope.
   *
   * @param slopes saves what it needs, and gives the function from the elements to their slopes
   */
  public static void addAlong(
      Value result, Value x, int[] axes, Function<Rule, UnaryOperator<Value>> slopes) {
    long[] shape = x.shape();
    int[] reduced = Checks.axes(x, axes);
    Autograd.addRule(
        result,
        rule -> {
          if (x.type().isComplex()) rule.refuse("complex numbers", x);
          else if (rule.needs(x)) {
            Value saved = rule.save(x);
            UnaryOperator<Value> slope = slopes.apply(rule);
            rule.propagate(x, g -> chain(spread(g, shape, reduced), slope.apply(saved)));
          }
        });
  }

  /** Undoes a broadcast. */
  public static Value summedTo(long[] shape, Value g) {
    int added = g.rank() - shape.length;
    int[] axes =
        IntStream.range(0, g.rank())
            .filter(axis -> g.extent(axis) != (axis < added ? 1 : shape[axis - added]))
            .toArray();
    return (axes.length == 0 ? g : g.sum(axes)).reshape(shape);
  }

  /** Repeats the result of a reduction along the axes that it removed. */
  public static Value spread(Value reduced, long[] shape, int[] axes) {
    long[] kept = shape.clone();
    for (int axis : axes) kept[axis] = 1;
    return reduced.reshape(kept).broadcastTo(shape);
  }
}
