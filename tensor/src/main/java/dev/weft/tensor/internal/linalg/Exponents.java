package dev.weft.tensor.internal.linalg;

import static dev.weft.tensor.internal.elements.ElementType.I32;

import dev.weft.Fn;
import dev.weft.Fn2;
import dev.weft.tensor.internal.elements.ElementType;
import dev.weft.tensor.internal.kernels.batched.Magnitudes;
import dev.weft.tensor.internal.ops.Autograd;
import dev.weft.tensor.internal.ops.Checks;
import dev.weft.tensor.internal.ops.ElementwiseOps;
import dev.weft.tensor.internal.ops.Results;
import dev.weft.tensor.internal.ops.Value;
import dev.weft.tensor.internal.ops.Views;
import dev.weft.tensor.internal.schedule.Operation;

/**
 * Scales matrices by powers of two, which round nothing, so that LAPACK stays in range. The powers
 * are tensors of i32, since they need not fit a float themselves. The caller has a scope.
 */
final class Exponents {
  private Exponents() {}

  /** The binary exponent of each element's greater part. */
  static Value of(Value x) {
    ElementType type = x.type();
    Fn<Object, Object> exponent = element -> Magnitudes.exponent(type.boxes(), element);
    return Results.lazy(new Operation.Apply(exponent), I32, x.shape(), x);
  }

  /** The greatest along the axes, which are kept, or 0 where all the elements were zero. */
  static Value greatest(Value exponents, int... axes) {
    Value most = exponents.size() == 0 ? exponents.sum(axes).as(I32) : exponents.max(axes);
    return Views.restored(
        ElementwiseOps.orZero(most.greater(Magnitudes.NO_EXPONENT / 2), most), exponents, axes);
  }

  /** The elements times two to these powers, which broadcast to them. */
  static Value scaled(Value x, Value powers) {
    ElementType type = x.type();
    Fn2<Object, Object, Object> scale =
        (element, power) -> Magnitudes.scaled(type.boxes(), element, (Integer) power);
    long[] shape = Checks.broadcast(x, powers);
    Operation operation = new Operation.Combine(scale);
    return Autograd.refusing(
        Matrices.OPERATION,
        x,
        () -> Results.lazy(operation, type, shape, x.as(type, shape), powers.as(I32, shape)));
  }
}
