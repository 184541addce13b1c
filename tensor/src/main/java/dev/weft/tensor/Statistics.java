package dev.weft.tensor;

import dev.weft.tensor.internal.reductions.Means;
import dev.weft.tensor.internal.statistics.Histograms;
import dev.weft.tensor.internal.statistics.Quantiles;
import dev.weft.tensor.internal.statistics.StatisticsOps;

/**
 * Means, spreads, quantiles and histograms. Integers give f64, and any NaN gives NaN, except in
 * histograms. {@link SkippingNaN} leaves NaNs out. Where a method takes axes, giving none means all
 * of them. The axes that are combined are removed from the result's shape.
 */
public final class Statistics {
  private Statistics() {}

  /** The mean, which is NaN for no elements. */
  public static Tensor mean(Tensor x, int... axes) {
    return new Tensor(Means.mean(x.value, axes));
  }

  /** The mean with weights that broadcast to the shape of {@code x}. */
  public static Tensor weightedMean(Tensor x, Tensor weights, int... axes) {
    return new Tensor(StatisticsOps.weightedMean(x.value, weights.value, axes));
  }

  /** The mean squared distance from the mean, computed in two passes. */
  public static Tensor variance(Tensor x, int... axes) {
    return new Tensor(StatisticsOps.variance(x.value, axes));
  }

  /** Like {@link #variance}, divided by one less than the number of elements. */
  public static Tensor sampleVariance(Tensor x, int... axes) {
    return new Tensor(StatisticsOps.sampleVariance(x.value, axes));
  }

  /** The weighted mean of the squared distances from the weighted mean. The weights are real. */
  public static Tensor weightedVariance(Tensor x, Tensor weights, int... axes) {
    return new Tensor(StatisticsOps.weightedVariance(x.value, weights.value, axes));
  }

  /** The square root of {@link #variance}. */
  public static Tensor standardDeviation(Tensor x, int... axes) {
    return new Tensor(StatisticsOps.standardDeviation(x.value, axes));
  }

  /** The square root of {@link #sampleVariance}. */
  public static Tensor sampleStandardDeviation(Tensor x, int... axes) {
    return new Tensor(StatisticsOps.sampleStandardDeviation(x.value, axes));
  }

  /** The middle element, or the mean of the two in the middle. */
  public static Tensor median(Tensor x, int... axes) {
    return quantile(x, 0.5, axes);
  }

  /**
   * The value at a fraction from 0 to 1 of the sorted elements, interpolated linearly.
   *
   * @throws IllegalArgumentException if the fraction is outside that range, or the axes have no
   *     element
   */
  public static Tensor quantile(Tensor x, double fraction, int... axes) {
    return new Tensor(Quantiles.OF_ALL.one(x.value, fraction, axes));
  }

  /** Each fraction's {@link #quantile}, from one sort. They lie along a new first axis. */
  public static Tensor quantiles(Tensor x, double[] fractions, int... axes) {
    return new Tensor(Quantiles.OF_ALL.several(x.value, fractions, axes));
  }

  /**
   * How often each integer from 0 up occurs, as a vector of i64. It waits for the device to find
   * the greatest, so a graph cannot record it. A {@link #histogram} does not wait.
   *
   * @param minLength the least length of the result, which otherwise ends at the greatest element
   * @throws IllegalArgumentException if an element is negative, or is 2^31 - 1 or more
   */
  public static Tensor bincount(Tensor x, int minLength) {
    return new Tensor(Histograms.bincount(x.value, null, minLength));
  }

  /**
   * Like {@link #bincount(Tensor, int)}, with the sum of the weights in place of each count.
   *
   * @param weights in the shape of {@code x}. They are added in f64 and in no fixed order, and the
   *     result has their type, or f64 for integers. They can have a gradient
   */
  public static Tensor bincount(Tensor x, Tensor weights, int minLength) {
    return new Tensor(Histograms.bincount(x.value, weights.value, minLength));
  }

  /**
   * {@link #histogram(Tensor, Tensor)} with the edges {@code Tensors.linspace(device, low, high,
   * bins + 1)}, and no search among them.
   *
   * @throws IllegalArgumentException if there is no bin, or the range is empty or not finite
   */
  public static Tensor histogram(Tensor x, int bins, double low, double high) {
    return new Tensor(Histograms.even(x.value, null, bins, low, high));
  }

  /** Bins of equal width, with weights as in {@link #bincount(Tensor, Tensor, int)}. */
  public static Tensor histogram(Tensor x, Tensor weights, int bins, double low, double high) {
    return new Tensor(Histograms.even(x.value, weights.value, bins, low, high));
  }

  /**
   * A vector of the i64 counts of all elements between each edge and the next. A bin has its lower
   * edge, and the last has its upper one too. Numbers are compared as f64. Those outside all bins,
   * and NaNs, are not counted.
   *
   * @param edges a vector of at least two. An edge that is NaN or below the one before it is a
   *     kernel's fault: reading the result throws {@link IllegalArgumentException}
   */
  public static Tensor histogram(Tensor x, Tensor edges) {
    return new Tensor(Histograms.between(x.value, null, edges.value));
  }

  /** Bins between edges, with weights as in {@link #bincount(Tensor, Tensor, int)}. */
  public static Tensor histogram(Tensor x, Tensor weights, Tensor edges) {
    return new Tensor(Histograms.between(x.value, weights.value, edges.value));
  }

  /**
   * The sample covariances {@code [batch..., variables, variables]}.
   *
   * @param variables {@code [batch..., variables, observations]}
   */
  public static Tensor covariance(Tensor variables) {
    return new Tensor(StatisticsOps.covariance(variables.value));
  }

  /** Pearson's correlation coefficients, with the shapes of {@link #covariance}. */
  public static Tensor correlation(Tensor variables) {
    return new Tensor(StatisticsOps.correlation(variables.value));
  }
}
