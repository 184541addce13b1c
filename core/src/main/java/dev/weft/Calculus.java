package dev.weft;

import dev.weft.internal.lang.Intrinsics;
import dev.weft.internal.lang.Partials;
import dev.weft.internal.lang.Transparent;
import java.util.function.DoubleUnaryOperator;
import java.util.function.ToDoubleFunction;

/**
 * Exact derivatives of a function inside a kernel, which the compiler derives from its code. Calls
 * can be nested for higher orders, and a {@link Tape} or {@link Tangents} can differentiate the
 * kernel in turn.
 *
 * {@snippet :
 * device.forEach(x.length(), i -> curvature.set(i, Calculus.secondDerivative(t -> t * Math.sin(t), x.get(i))));
 * }
 *
 * <p>The function may have branches, loops, calls and local arrays, and may read whatever the
 * kernel can. It may not store what depends on its argument where other threads could see it.
 * Outside a kernel, these methods throw {@link UnsupportedOperationException}.
 */
@Transparent
public final class Calculus {
  private Calculus() {}

  /** The slope of f at x. */
  public static double derivative(DoubleUnaryOperator f, double x) {
    OfNumber function = new OfNumber(f, x, new double[2]);
    Intrinsics.differentiate(function, 1);
    return function.found[0];
  }

  /** The slope of f's slope at x. */
  public static double secondDerivative(DoubleUnaryOperator f, double x) {
    OfNumber function = new OfNumber(f, x, new double[2]);
    Intrinsics.differentiate(function, 2);
    return function.found[1];
  }

  /**
   * The slope of f along each element of x.
   *
   * @param x at most 64 numbers, in an array that the kernel made
   */
  public static double[] gradient(ToDoubleFunction<double[]> f, double... x) {
    OfVector function = new OfVector(f, x, new double[x.length], new double[0]);
    Intrinsics.differentiate(function, 1);
    return function.gradient;
  }

  /**
   * The second derivatives of f, with that along elements i and j at {@code i * x.length + j}.
   *
   * @param x at most 64 numbers, in an array that the kernel made
   */
  public static double[] hessian(ToDoubleFunction<double[]> f, double... x) {
    OfVector function = new OfVector(f, x, new double[x.length], new double[x.length * x.length]);
    Intrinsics.differentiate(function, 2);
    return function.hessian;
  }

  @Transparent
  @SuppressWarnings("ArrayRecordComponent") // It takes the results.
  private record OfNumber(DoubleUnaryOperator f, double x, double[] found) implements Partials {
    @Override
    public double value() {
      return f.applyAsDouble(Intrinsics.variable(this, Intrinsics.variableNumber(this, 0), x));
    }

    @Override
    public void first(int variable, double derivative) {
      found[0] = derivative;
    }

    @Override
    public void second(int pair, int row, int column, double derivative) {
      found[1] = derivative;
    }
  }

  @Transparent
  @SuppressWarnings("ArrayRecordComponent") // They take the results.
  private record OfVector(
      ToDoubleFunction<double[]> f, double[] x, double[] gradient, double[] hessian)
      implements Partials {
    @Override
    public double value() {
      double[] variables = new double[x.length];
      for (int i = 0; i < variables.length; i++)
        variables[i] = Intrinsics.variable(this, Intrinsics.variableNumber(this, i), x[i]);
      return f.applyAsDouble(variables);
    }

    @Override
    public void first(int variable, double derivative) {
      gradient[variable] = derivative;
    }

    @Override
    public void second(int pair, int row, int column, double derivative) {
      hessian[row * x.length + column] = derivative;
      hessian[column * x.length + row] = derivative;
    }
  }
}
