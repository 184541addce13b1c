package dev.weft.tensor.internal.statistics;

import static dev.weft.tensor.internal.elements.ElementType.F64;
import static dev.weft.tensor.internal.ops.ElementwiseOps.orZero;

import dev.weft.DType;
import dev.weft.KernelMath;
import dev.weft.tensor.internal.ops.Results;
import dev.weft.tensor.internal.ops.UserFunctions;
import dev.weft.tensor.internal.ops.Value;
import dev.weft.tensor.internal.ops.Views;
import dev.weft.tensor.internal.ops.WithIndices;
import dev.weft.tensor.internal.reductions.Means;
import dev.weft.tensor.internal.reductions.Norms;
import dev.weft.tensor.internal.reductions.ReductionOps;

/** Means, spreads and positions of extremes, as if each NaN were absent. */
public final class NanStatistics {
  /** The key of a NaN, which is above that of infinity. */
  private static final long ABSENT = Long.MAX_VALUE;

  private NanStatistics() {}

  public static Value mean(Value x, int[] axes) {
    if (x.type().isExact()) return Means.mean(x, axes);
    return Results.scoped(
        () -> {
          Value present = x.isNaN().not();
          return wideMean(orZero(present, x), present, present.sum(axes), axes).as(x.type());
        });
  }

  /**
   * A variance or a deviation.
   *
   * @param lost the degrees of freedom that the mean takes
   * @param root whether it is a deviation rather than a variance
   */
  public static Value spread(Value x, int[] axes, int lost, boolean root) {
    if (x.type().isExact()) return StatisticsOps.spread(x, axes, lost, root);
    return Results.scoped(
        () -> {
          Value present = x.isNaN().not();
          Value count = present.sum(axes);
          Value filled = orZero(present, x);
          // Halves, as a whole distance from the mean can overflow.
          Value mean = Views.restored(wideMean(filled, present, count, axes), x, axes);
          Value half =
              orZero(present, filled.as(mean.type()).multiply(0.5).subtract(mean.divide(2)));
          if (x.type().real() == F64) {
            // A second round takes out the rounding error of the first mean.
            Value error = Views.restored(wideMean(half, present, count, axes), x, axes);
            half = orZero(present, half.subtract(error));
          }
          double all = (double) Means.count(x, axes);
          Value share = count.subtract(lost).maximum(0).divide(all);
          Value result =
              root
                  ? Norms.euclidean(half, axes, all / 4).divide(share.sqrt())
                  : Norms.sumOfSquares(half, axes, all / 4).divide(share);
          return result.as(x.type().real());
        });
  }

  /** In f64 or complex128, where sums of narrower numbers cannot overflow. */
  private static Value wideMean(Value filled, Value present, Value count, int[] axes) {
    return filled.type().real() == F64
        ? StatisticsOps.weightedMean(filled, present, axes)
        : filled.as(filled.type().promote(F64)).sum(axes).divide(count);
  }

  public static Value bestPosition(Value x, int axis, boolean greatest) {
    if (!x.type().isFloatingPoint())
      return greatest ? ReductionOps.argMax(x, axis) : ReductionOps.argMin(x, axis);
    long flip = greatest ? -1 : 0;
    return Results.scoped(
        () -> {
          Value keys =
              UserFunctions.map(
                  x, DType.F64, DType.I64, v -> Double.isNaN(v) ? ABSENT : key(v) ^ flip);
          WithIndices best = ReductionOps.minWithIndex(keys, axis);
          return UserFunctions.combine(
                  best.values(), best.indices(), DType.I64, DType.I64, NanStatistics::found)
              .eval();
        });
  }

  private static long found(long key, long position) {
    if (key == ABSENT)
      throw new IllegalArgumentException("A line of only NaNs has no least or greatest element");
    return position;
  }

  /** An integer in the same order as the numbers. Adding zero makes -0.0 equal to 0.0. */
  private static long key(double value) {
    long bits = Double.doubleToRawLongBits(KernelMath.detach(value) + 0.0);
    return bits ^ (bits >> 63 >>> 1);
  }
}
