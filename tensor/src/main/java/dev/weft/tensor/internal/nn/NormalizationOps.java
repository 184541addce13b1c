package dev.weft.tensor.internal.nn;

import static dev.weft.tensor.internal.elements.ElementType.F32;
import static dev.weft.tensor.internal.elements.ElementType.F64;

import dev.weft.tensor.internal.elements.ElementType;
import dev.weft.tensor.internal.elements.UnaryOp;
import dev.weft.tensor.internal.ops.Checks;
import dev.weft.tensor.internal.ops.Results;
import dev.weft.tensor.internal.ops.Value;
import dev.weft.tensor.internal.ops.Views;
import dev.weft.tensor.internal.reductions.Means;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Layer and RMS norms, in plain operations that a scheduler can fuse. */
public final class NormalizationOps {
  private NormalizationOps() {}

  public static Value normalize(
      Value x, boolean centred, Value weight, @Nullable Value bias, double epsilon) {
    int first = x.rank() - weight.rank();
    if (!x.type().isFloatingPoint() || !weight.type().isFloatingPoint())
      throw Checks.mismatch("A norm takes real floats", x, weight);
    if (first < 0
        || weight.rank() == 0
        || !Arrays.equals(weight.shape(), Arrays.copyOfRange(x.shape(), first, x.rank())))
      throw Checks.mismatch("The weight must have the shape of the last axes", x, weight);
    if (bias != null
        && !(bias.type().isFloatingPoint() && Arrays.equals(bias.shape(), weight.shape())))
      throw Checks.mismatch("The bias must be real floats in the weight's shape", weight, bias);
    if (!(epsilon >= 0 && Double.isFinite(epsilon)))
      throw new IllegalArgumentException("Epsilon must be finite and not negative, not " + epsilon);
    int[] axes = IntStream.range(first, x.rank()).toArray();
    ElementType working = x.type().widened();
    ElementType sums = working == x.type() ? F64 : F32;
    return Results.scoped(
        () -> {
          Value y = x.as(working);
          if (centred) y = y.subtract(mean(y.as(sums), axes).as(working));
          Value wide = y.as(sums);
          Value scale = mean(wide.multiply(wide), axes).add(epsilon).apply(UnaryOp.RSQRT);
          y = y.multiply(scale.as(working)).multiply(weight.as(working));
          return (bias == null ? y : y.add(bias.as(working))).as(x.type());
        });
  }

  private static Value mean(Value x, int[] axes) {
    return Views.restored(x.sum(axes).divide(Means.count(x, axes)), x, axes);
  }
}
