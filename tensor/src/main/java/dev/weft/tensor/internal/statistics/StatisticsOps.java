package dev.weft.tensor.internal.statistics;

import static dev.weft.tensor.internal.elements.ElementType.F64;

import dev.weft.tensor.internal.elements.Domain;
import dev.weft.tensor.internal.elements.ElementType;
import dev.weft.tensor.internal.linalg.LinearAlgebraOps;
import dev.weft.tensor.internal.linalg.ProductOps;
import dev.weft.tensor.internal.linalg.ProductRules;
import dev.weft.tensor.internal.ops.Autograd;
import dev.weft.tensor.internal.ops.Checks;
import dev.weft.tensor.internal.ops.ElementwiseOps;
import dev.weft.tensor.internal.ops.Results;
import dev.weft.tensor.internal.ops.ShapeOps;
import dev.weft.tensor.internal.ops.Value;
import dev.weft.tensor.internal.ops.Views;
import dev.weft.tensor.internal.reductions.Means;
import dev.weft.tensor.internal.reductions.Norms;

/** Weighted means, spreads and covariances. */
public final class StatisticsOps {
  private static final int[] LAST = {-1};

  private StatisticsOps() {}

  public static Value weightedMean(Value x, Value weights, int... axes) {
    ElementType type = x.type().promote(weights.type()).fractional();
    return Results.scoped(
        () -> {
          Value shares = Means.shares(weights, x, axes);
          return x.multiply(shares).sum(axes).divide(shares.sum(axes)).as(type);
        });
  }

  public static Value variance(Value x, int... axes) {
    return spread(x, axes, 0, false);
  }

  public static Value sampleVariance(Value x, int... axes) {
    return spread(x, axes, 1, false);
  }

  public static Value weightedVariance(Value x, Value weights, int... axes) {
    Checks.require(Domain.REALS, "A weight", weights);
    ElementType type = x.type().promote(weights.type()).fractional();
    return Results.scoped(
        () -> {
          Value shares = Means.shares(weights, x, axes);
          Value total = shares.sum(axes);
          Value half = Means.shiftedIfLong(x, axes).as(type.promote(F64)).multiply(0.5);
          // The second round takes out the rounding error of the first mean.
          for (int round = 0; round < 2; round++)
            half =
                half.subtract(
                    Views.restored(half.multiply(shares).sum(axes).divide(total), x, axes));
          Value squares = half.multiply(shares).multiply(half.conjugate()).real();
          return squares.sum(axes).divide(total).multiply(4).as(type.real());
        });
  }

  public static Value standardDeviation(Value x, int... axes) {
    return spread(x, axes, 0, true);
  }

  public static Value sampleStandardDeviation(Value x, int... axes) {
    return spread(x, axes, 1, true);
  }

  public static Value covariance(Value variables) {
    Checks.requireMatrices("covariance", variables);
    ElementType type = variables.type().fractional();
    return Results.scoped(
        () -> {
          Value half = Means.halfCentred(variables, LAST);
          long degrees = Math.max(0, variables.extent(-1) - 1);
          Value result = Autograd.ignoring(half.device(), () -> products(half, degrees / 4.0));
          Autograd.addRule(result, rule -> ProductRules.gram(rule, half, degrees / 4.0));
          return result.as(type);
        });
  }

  public static Value correlation(Value variables) {
    Checks.requireMatrices("correlation", variables);
    ElementType type = variables.type().fractional();
    return Results.scoped(
        () -> {
          Value half = Means.halfCentred(variables, LAST);
          Value covariance = gram(half.divide(Means.magnitudes(half, LAST)));
          Value deviations = ShapeOps.diagonal(covariance, 0).real().sqrt();
          Value ratio =
              covariance.divide(deviations.expandDims(-1)).divide(deviations.expandDims(-2));
          return (type.isComplex() ? ratio : ElementwiseOps.clamp(ratio, -1, 1)).as(type);
        });
  }

  static Value spread(Value x, int[] axes, int lost, boolean root) {
    return Results.scoped(
        () -> {
          long degrees = Math.max(0, Means.count(x, axes) - lost);
          Value half = Means.halfCentred(x, axes);
          Value result =
              root
                  ? Norms.euclidean(half, axes, degrees / 4.0)
                  : Norms.sumOfSquares(half, axes, degrees / 4.0);
          return result.as(x.type().fractional().real());
        });
  }

  /** {@link #gram} over a divisor, from rows that are scaled to about 1. */
  private static Value products(Value rows, double divisor) {
    Value down = Means.magnitudes(rows, LAST);
    Value across = ShapeOps.swapAxes(down, -1, -2);
    Value scaled = gram(rows.divide(down)).divide(divisor);
    return scaled.multiply(down.minimum(across)).multiply(down.maximum(across));
  }

  /** The inner products of the rows. */
  private static Value gram(Value rows) {
    return ProductOps.matmul(rows.eval(), LinearAlgebraOps.adjoint(rows));
  }
}
