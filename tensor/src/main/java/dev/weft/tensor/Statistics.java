package dev.weft.tensor;

/**
 * Means, spreads and quantiles. Integers give f64, and any NaN gives NaN. Where a method takes
 * axes, giving none means all of them.
 */
public final class Statistics {
  private Statistics() {}

  /** The mean, which is NaN for no elements. */
  public static Tensor mean(Tensor x, int... axes) {
    ScalarType type = x.type().fractional();
    return Results.scoped(() -> x.as(type.widened()).sum(axes).divide(count(x, axes)).as(type));
  }

  /** The mean with weights that broadcast to the shape of {@code x}. */
  public static Tensor weightedMean(Tensor x, Tensor weights, int... axes) {
    ScalarType type = x.type().promote(weights.type()).fractional();
    return Results.scoped(
        () -> {
          Tensor each = weights.as(type.widened(), x.shape());
          return x.multiply(each).sum(axes).divide(each.sum(axes)).as(type);
        });
  }

  /** The mean squared distance from the mean, computed in two passes. */
  public static Tensor variance(Tensor x, int... axes) {
    return spread(x, axes, 0, false);
  }

  /** Like {@link #variance}, divided by one less than the number of elements. */
  public static Tensor sampleVariance(Tensor x, int... axes) {
    return spread(x, axes, 1, false);
  }

  /** The weighted mean of the squared distances from the weighted mean. The weights are real. */
  public static Tensor weightedVariance(Tensor x, Tensor weights, int... axes) {
    Takes.REALS.require("A weight", weights);
    ScalarType type = x.type().promote(weights.type()).fractional();
    return Results.scoped(
        () -> {
          Tensor centre = weightedMean(x.as(type.widened()), weights, axes);
          Tensor squares = squared(x.subtract(Views.restored(centre, x, axes)));
          return weightedMean(squares, weights, axes).as(type.real());
        });
  }

  /** The square root of {@link #variance}. */
  public static Tensor standardDeviation(Tensor x, int... axes) {
    return spread(x, axes, 0, true);
  }

  /** The square root of {@link #sampleVariance}. */
  public static Tensor sampleStandardDeviation(Tensor x, int... axes) {
    return spread(x, axes, 1, true);
  }

  /** The middle element, or the mean of the two in the middle. */
  public static Tensor median(Tensor x, int... axes) {
    return quantile(x, 0.5, axes);
  }

  /** The value at a fraction from 0 to 1 of the sorted elements, interpolated linearly. */
  public static Tensor quantile(Tensor x, double fraction, int... axes) {
    if (!(fraction >= 0 && fraction <= 1))
      throw new IllegalArgumentException("The fraction " + fraction + " is not from 0 to 1");
    int[] reduced = Extents.axes(x, axes);
    Reductions.requireElements(x, reduced);
    ScalarType type = x.type().fractional();
    return Results.scoped(
        () -> {
          Tensor sorted = Sorting.sort(Views.gatheredLast(x, reduced), -1).as(type.widened());
          double place = fraction * (double) (sorted.extent(-1) - 1);
          long below = (long) place;
          double weight = place - (double) below;
          Tensor value = column(sorted, below);
          if (weight > 0) value = between(value, column(sorted, below + 1), weight);
          Tensor greatest = column(sorted, -1);
          return Elementwise.where(Elementwise.isNaN(greatest), greatest, value).as(type).eval();
        });
  }

  /** The sample covariances of variables, which are the rows of a matrix. */
  public static Tensor covariance(Tensor variables) {
    Extents.requireMatrices("covariance", variables);
    ScalarType type = variables.type().fractional();
    return Results.scoped(
        () -> {
          Tensor centred = centred(variables, new int[] {-1}).eval();
          long degrees = Math.max(0, variables.extent(-1) - 1);
          return centred.matmul(LinearAlgebra.adjoint(centred)).divide(degrees).as(type);
        });
  }

  /** Pearson's coefficients of variables, which are the rows of a matrix. */
  public static Tensor correlation(Tensor variables) {
    ScalarType type = variables.type().fractional();
    return Results.scoped(
        () -> {
          Tensor covariance = covariance(variables.as(type.widened()));
          Tensor deviations = Elementwise.real(Shapes.diagonal(covariance, 0)).sqrt();
          Tensor ratio =
              covariance.divide(deviations.expandDims(-1)).divide(deviations.expandDims(-2));
          return (type.isComplex() ? ratio : Elementwise.clamp(ratio, -1, 1)).as(type);
        });
  }

  private static Tensor spread(Tensor x, int[] axes, int lost, boolean root) {
    return Results.scoped(
        () -> {
          long degrees = Math.max(0, count(x, axes) - lost);
          Tensor variance = squared(centred(x, axes)).sum(axes).divide(degrees);
          return (root ? variance.sqrt() : variance).as(x.type().fractional().real());
        });
  }

  private static Tensor centred(Tensor x, int[] axes) {
    Tensor wide = x.as(x.type().fractional().widened());
    return wide.subtract(Views.restored(mean(wide, axes).eval(), x, axes));
  }

  /** The square of the magnitude. The caller has a scope. */
  static Tensor squared(Tensor x) {
    if (!x.type().isComplex()) return x.multiply(x);
    return squared(Elementwise.real(x)).add(squared(Elementwise.imaginary(x)));
  }

  /** The clamp undoes rounding, which could take the result past two equal ends. */
  private static Tensor between(Tensor low, Tensor high, double weight) {
    return Elementwise.clamp(low.multiply(1 - weight).add(high.multiply(weight)), low, high);
  }

  private static Tensor column(Tensor x, long position) {
    return x.get(Index.ellipsis(), Index.at(position));
  }

  private static long count(Tensor x, int[] axes) {
    return Extents.size(Extents.pick(x.shape(), Extents.axes(x, axes)));
  }
}
