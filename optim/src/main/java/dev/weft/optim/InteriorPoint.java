package dev.weft.optim;

import dev.weft.Device;
import dev.weft.F64Array;
import dev.weft.Scope;
import java.util.Arrays;

/**
 * Finds a local minimum of a sparse nonlinear program, by a primal-dual interior-point method with
 * a filter line search.
 *
 * {@snippet :
 * Solution solution = InteriorPoint.solve(problem, InteriorPointOptions.defaults());
 * if (solution.status() == SolutionStatus.OPTIMAL) use(solution.variables());
 * }
 *
 * <p>A problem that cannot be solved is no error: the solution's status says what happened.
 */
public final class InteriorPoint {
  /** How far inside its bounds a start is put, as a share of their size. */
  private static final double COLD_PUSH = 1e-2;

  private static final double WARM_PUSH = 1e-5;

  private InteriorPoint() {}

  /**
   * Solves a problem over Java arrays.
   *
   * @throws IllegalArgumentException if the mode needs an absent GPU, or a warm start has other
   *     sizes
   */
  public static Solution solve(HostProblem problem, InteriorPointOptions options) {
    Run run = new Run(options, Device.of("cpu"));
    return solve(run, Evaluator.of(problem, run.device));
  }

  /** Likewise, for a problem that kernels evaluate. */
  public static Solution solve(DeviceProblem problem, InteriorPointOptions options) {
    Run run = new Run(options, problem.device());
    return solve(run, Evaluator.of(problem, run.device));
  }

  private static Solution solve(Run run, DeviceProblem problem) {
    InteriorPointOptions options = run.options;
    ProblemShape shape = problem.shape();
    int n = shape.variableCount();
    Solution earlier = options.warmStart;
    if (earlier != null) earlier.checkFits(shape);
    double push = earlier == null ? COLD_PUSH : WARM_PUSH;
    double[] ones = Vectors.filled(n, 1);
    double relaxation = options.feasibilityTolerance / 10;
    double[] x =
        new RelaxedBounds(shape.variables.lower, shape.variables.upper, ones, relaxation)
            .pushInside(earlier == null ? shape.start : earlier.variables(), push);

    try (var _ = Scope.open()) {
      ScaledProblem scaled = new ScaledProblem(problem, x, options.scaling);
      RelaxedBounds bounds =
          new RelaxedBounds(
              Vectors.concat(shape.variables.lower, shape.constraints.lower),
              Vectors.concat(shape.variables.upper, shape.constraints.upper),
              Vectors.concat(ones, scaled.rowScales),
              relaxation);
      double[] unknowns = bounds.pushInside(Vectors.concat(x, constraints(scaled, x)), push);
      double mu = options.firstBarrier();
      Start start =
          earlier == null
              ? Start.cold(unknowns, shape.constraintCount(), bounds)
              : Start.warm(unknowns, earlier, scaled, bounds, mu);
      Iterate at = new Iterate(scaled, Box.of(run.device, bounds.lower, bounds.upper), start);
      BarrierMethod method = new BarrierMethod(run, scaled, at, mu, null);
      if (earlier == null && at.point.isFinite()) method.estimateMultipliers();
      return conclude(method.solve(), problem, method, bounds);
    }
  }

  /** Goes back to the user's units, and measures the violation on the problem as it was given. */
  private static Solution conclude(
      SolutionStatus status, DeviceProblem problem, BarrierMethod method, RelaxedBounds bounds) {
    Iterate at = method.at;
    ScaledProblem scaled = method.original;
    double[] x = at.point.variables().toArray();
    double[] values = constraints(problem, x);
    double[] multipliers =
        Arrays.stream(scaled.scaled(at.multipliers.toArray()))
            .map(m -> m / scaled.objectiveScale)
            .toArray();
    double[] lower = at.lowerDuals.toArray();
    double[] upper = at.upperDuals.toArray();
    double[] lagrangian = at.lagrangian.toArray();
    double[] ofBounds = new double[x.length];
    Arrays.setAll(
        ofBounds,
        i ->
            (bounds.lower[i] == bounds.upper[i] ? -lagrangian[i] : upper[i] - lower[i])
                / scaled.objectiveScale);
    ProblemShape shape = problem.shape();
    double violation = Math.max(shape.variables.violation(x), shape.constraints.violation(values));
    double objective = problem.objective(at.point.variables());
    return new Solution(status, objective, violation, x, values, multipliers, ofBounds, method.run);
  }

  private static double[] constraints(DeviceProblem problem, double[] x) {
    F64Array values = F64Array.zeros(problem.device(), problem.shape().constraintCount());
    problem.constraints(F64Array.of(problem.device(), x), values);
    return values.toArray();
  }
}
