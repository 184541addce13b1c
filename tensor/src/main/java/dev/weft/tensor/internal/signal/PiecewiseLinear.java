package dev.weft.tensor.internal.signal;

import static dev.weft.tensor.internal.ops.ElementwiseOps.where;

import dev.weft.tensor.internal.elements.Domain;
import dev.weft.tensor.internal.elements.ElementType;
import dev.weft.tensor.internal.ops.Checks;
import dev.weft.tensor.internal.ops.IndexOps;
import dev.weft.tensor.internal.ops.Results;
import dev.weft.tensor.internal.ops.Value;
import dev.weft.tensor.internal.sorting.SortOps;

/** Linear interpolation between points at any distances. */
public final class PiecewiseLinear {
  private PiecewiseLinear() {}

  public static Value at(Value x, Value points, Value values) {
    Checks.requireSameDevice(x, values);
    if (points.rank() != 1
        || points.size() == 0
        || values.rank() == 0
        || values.extent(-1) != points.size())
      throw Checks.mismatch(
          "The points must be a vector with elements, as long as the values' last axis",
          points,
          values);
    ElementType places =
        Checks.operandType(
            Domain.REALS, "Interpolation", x.type().promote(points.type()), x, points);
    ElementType type = places.promote(values.type()).fractional();
    return Results.scoped(
        () -> {
          long last = points.size() - 1;
          // In f64 no distance between narrower numbers overflows.
          Value at = x.as(ElementType.F64);
          Value left = SortOps.upperBound(points, x).subtract(1).minimum(last - 1).maximum(0);
          Value right = left.add(1).minimum(last);
          Value from = IndexOps.gather(points, left).as(at.type());
          Value to = IndexOps.gather(points, right).as(at.type());
          Value t = at.subtract(from).divide(to.subtract(from)).as(type.widened().real());
          Value first = IndexOps.take(values, left, -1).as(type.widened());
          Value second = IndexOps.take(values, right, -1).as(type.widened());
          Value inside = between(first, second, t);
          return where(at.greaterOrEqual(to), second, where(at.less(from), first, inside)).as(type);
        });
  }

  /** The plain form is exact for equal ends. The other takes huge and infinite ones. */
  private static Value between(Value first, Value second, Value t) {
    Value step = second.subtract(first);
    Value weighted = first.multiply(t.negate().add(1)).add(second.multiply(t));
    return where(
        step.isFinite(), first.add(step.multiply(t)), where(t.equalTo(0), first, weighted));
  }
}
