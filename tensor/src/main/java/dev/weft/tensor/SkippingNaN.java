package dev.weft.tensor;

import dev.weft.tensor.internal.statistics.NanStatistics;
import dev.weft.tensor.internal.statistics.Quantiles;

/**
 * {@link Statistics}, and the positions of extremes, as if each NaN were absent. Types, axes and
 * gradients are those of the functions of the same names. A line with too few numbers gives NaN.
 * {@link Reductions#reduceSkippingNaN} has sums, products and the extremes themselves.
 */
public final class SkippingNaN {
  private SkippingNaN() {}

  /** The mean of the numbers. */
  public static Tensor mean(Tensor x, int... axes) {
    return new Tensor(NanStatistics.mean(x.value, axes));
  }

  /** The mean squared distance of the numbers from their mean. */
  public static Tensor variance(Tensor x, int... axes) {
    return new Tensor(NanStatistics.spread(x.value, axes, 0, false));
  }

  /** Like {@link #variance}, divided by one less than the count of the numbers. */
  public static Tensor sampleVariance(Tensor x, int... axes) {
    return new Tensor(NanStatistics.spread(x.value, axes, 1, false));
  }

  /** The square root of {@link #variance}. */
  public static Tensor standardDeviation(Tensor x, int... axes) {
    return new Tensor(NanStatistics.spread(x.value, axes, 0, true));
  }

  /** The square root of {@link #sampleVariance}. */
  public static Tensor sampleStandardDeviation(Tensor x, int... axes) {
    return new Tensor(NanStatistics.spread(x.value, axes, 1, true));
  }

  /** The middle number, or the mean of the two in the middle. */
  public static Tensor median(Tensor x, int... axes) {
    return quantile(x, 0.5, axes);
  }

  /** {@link Statistics#quantile} of the numbers. */
  public static Tensor quantile(Tensor x, double fraction, int... axes) {
    return new Tensor(Quantiles.SKIPPING_NAN.one(x.value, fraction, axes));
  }

  /** {@link Statistics#quantiles} of the numbers. */
  public static Tensor quantiles(Tensor x, double[] fractions, int... axes) {
    return new Tensor(Quantiles.SKIPPING_NAN.several(x.value, fractions, axes));
  }

  /** {@link #argMin(Tensor, int)} among all elements, in row-major order. */
  public static Tensor argMin(Tensor x) {
    try (Tensor all = x.flatten()) {
      return argMin(all, 0);
    }
  }

  /**
   * The i64 position of the first least number in each line along an axis. A line of only NaNs is a
   * kernel's fault: reading the result throws {@link IllegalArgumentException}.
   */
  public static Tensor argMin(Tensor x, int axis) {
    return new Tensor(NanStatistics.bestPosition(x.value, axis, false));
  }

  /** {@link #argMax(Tensor, int)} among all elements, in row-major order. */
  public static Tensor argMax(Tensor x) {
    try (Tensor all = x.flatten()) {
      return argMax(all, 0);
    }
  }

  /** Like {@link #argMin(Tensor, int)}, for the first greatest number. */
  public static Tensor argMax(Tensor x, int axis) {
    return new Tensor(NanStatistics.bestPosition(x.value, axis, true));
  }
}
