package dev.weft.tensor.internal.nn;

import dev.weft.tensor.internal.elements.BinaryOp;
import dev.weft.tensor.internal.elements.ElementType;
import dev.weft.tensor.internal.ops.Checks;
import dev.weft.tensor.internal.ops.Results;
import dev.weft.tensor.internal.ops.Value;
import dev.weft.tensor.internal.ops.Views;
import dev.weft.tensor.internal.reductions.Means;
import dev.weft.tensor.internal.reductions.Norms;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Layer and RMS norms. */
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
    return Results.scoped(
        () -> {
          Value y = x.as(working);
          if (centred) y = y.subtract(Views.restored(Means.mean(y, axes), x, axes));
          // The root of the mean square fits the type, where the squares may not.
          Value root = Norms.euclidean(y, axes, (double) Means.count(x, axes));
          Value size = root.apply(BinaryOp.HYPOT, root.scalar(Math.sqrt(epsilon)));
          y = y.divide(Views.restored(size, x, axes)).multiply(weight.as(working));
          return (bias == null ? y : y.add(bias.as(working))).as(x.type());
        });
  }
}
