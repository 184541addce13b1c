package dev.weft.optim;

import dev.weft.Device;
import dev.weft.F64Array;
import dev.weft.Scope;
import dev.weft.optim.DerivativeMismatch.Derivative;
import dev.weft.optim.internal.model.Nlp;
import dev.weft.optim.internal.model.Shape;
import dev.weft.optim.internal.model.Vectors;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.BiConsumer;

/**
 * Compares a problem's derivatives with central differences. It finds entries that are wrong, and
 * those that are missing from the pattern. A shape without a Hessian has only its first derivatives
 * checked. It evaluates the problem twice for each variable, so use a small instance.
 */
public final class DerivativeChecker {
  private static final double STEP = 1e-5;
  private static final double TOLERANCE = 1e-5;

  /** Neither 0 nor 1, so that a Hessian which ignores it is found out. */
  private static final double WEIGHT = 0.75;

  private final Nlp problem;
  private final Shape shape;
  private final double[] multipliers;
  private final List<DerivativeMismatch> mismatches = new ArrayList<>();

  private DerivativeChecker(Nlp problem) {
    this.problem = problem;
    shape = problem.shape();
    multipliers = new Random(1).doubles(shape.constraintCount(), 0.5, 1.5).toArray();
  }

  /**
   * The derivatives that disagree at x by more than 1e-5, or that share of their size, and what
   * rounding explains. Choose an x inside the bounds and without zeros, which hide mistakes.
   *
   * @throws IllegalArgumentException unless x has an element for each variable
   */
  public static List<DerivativeMismatch> check(HostProblem problem, double... x) {
    return new DerivativeChecker(Evaluator.of(problem, Device.of("cpu"))).compareAt(x);
  }

  /** Likewise, for a problem that kernels evaluate. */
  public static List<DerivativeMismatch> check(DeviceProblem problem, double... x) {
    return new DerivativeChecker(Evaluator.of(problem, problem.device())).compareAt(x);
  }

  private List<DerivativeMismatch> compareAt(double[] x) {
    if (x.length != shape.variableCount())
      throw new IllegalArgumentException(
          "x has length " + x.length + ", not " + shape.variableCount());
    double[] gradient = evaluate(x, x.length, problem::gradient);
    double[] jacobian = evaluate(x, shape.jacobian.count(), problem::jacobian);
    double[] hessian =
        evaluate(
            x,
            shape.hessian.count(),
            (at, out) ->
                problem.hessian(at, WEIGHT, F64Array.of(problem.device(), multipliers), out));
    for (int column = 0; column < x.length; column++) {
      double[] ahead = x.clone();
      double[] behind = x.clone();
      ahead[column] += STEP * Math.max(1, Math.abs(x[column]));
      behind[column] -= STEP * Math.max(1, Math.abs(x[column]));
      double width = ahead[column] - behind[column];
      compare(
          Derivative.GRADIENT,
          column,
          new double[] {gradient[column]},
          objective(ahead),
          objective(behind),
          width);
      compare(
          Derivative.JACOBIAN,
          column,
          jacobianColumn(jacobian, column),
          constraints(ahead),
          constraints(behind),
          width);
      if (column < shape.estimated) continue;
      compare(
          Derivative.HESSIAN,
          column,
          hessianColumn(hessian, column),
          lagrangianGradient(ahead),
          lagrangianGradient(behind),
          width);
    }
    return List.copyOf(mismatches);
  }

  private void compare(
      Derivative kind, int column, double[] given, double[] ahead, double[] behind, double width) {
    for (int row = kind == Derivative.HESSIAN ? column : 0; row < given.length; row++) {
      double estimate = (ahead[row] - behind[row]) / width;
      double noise = 100 * Math.ulp(Math.abs(ahead[row]) + Math.abs(behind[row])) / width;
      double allowed = TOLERANCE * Math.max(1, Math.abs(estimate)) + noise;
      if (!(Math.abs(given[row] - estimate) <= allowed && Double.isFinite(estimate)))
        mismatches.add(new DerivativeMismatch(kind, row, column, given[row], estimate));
    }
  }

  private double[] jacobianColumn(double[] values, int column) {
    double[] dense = new double[shape.constraintCount()];
    for (int k = 0; k < values.length; k++) {
      if (shape.jacobian.columns[k] == column) dense[shape.jacobian.rows[k]] += values[k];
    }
    return dense;
  }

  private double[] hessianColumn(double[] values, int column) {
    double[] dense = new double[shape.variableCount()];
    for (int k = 0; k < values.length; k++) {
      if (shape.hessian.columns[k] == column) dense[shape.hessian.rows[k]] += values[k];
      else if (shape.hessian.rows[k] == column) dense[shape.hessian.columns[k]] += values[k];
    }
    return dense;
  }

  private double[] objective(double[] x) {
    return evaluate(x, 1, problem::objective);
  }

  private double[] constraints(double[] x) {
    return evaluate(x, shape.constraintCount(), problem::constraints);
  }

  private double[] lagrangianGradient(double[] x) {
    double[] sum =
        Arrays.stream(evaluate(x, x.length, problem::gradient)).map(g -> WEIGHT * g).toArray();
    double[] jacobian = evaluate(x, shape.jacobian.count(), problem::jacobian);
    for (int k = 0; k < jacobian.length; k++)
      sum[shape.jacobian.columns[k]] += multipliers[shape.jacobian.rows[k]] * jacobian[k];
    return sum;
  }

  /** The output starts as NaN, which shows up what a problem leaves unset. */
  private double[] evaluate(double[] x, int length, BiConsumer<F64Array, F64Array> function) {
    try (var _ = Scope.open()) {
      F64Array output = F64Array.of(problem.device(), Vectors.filled(length, Double.NaN));
      function.accept(F64Array.of(problem.device(), x), output);
      return output.toArray();
    }
  }
}
