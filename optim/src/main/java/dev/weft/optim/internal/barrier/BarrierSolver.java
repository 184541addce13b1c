package dev.weft.optim.internal.barrier;

import dev.weft.F64Array;
import dev.weft.Scope;
import dev.weft.optim.SolutionStatus;
import dev.weft.optim.internal.model.Nlp;
import dev.weft.optim.internal.model.ScaledProblem;
import dev.weft.optim.internal.model.Shape;
import dev.weft.optim.internal.model.Vectors;
import java.util.Arrays;
import java.util.Random;
import org.jspecify.annotations.Nullable;

/**
 * A whole solve: it scales the problem, chooses a start, iterates, and undoes the scaling. From a
 * saddle point it starts once more.
 */
public final class BarrierSolver {
  /** How far inside its bounds a start is put, as a share of their size. */
  private static final double COLD_PUSH = 1e-2;

  private static final double WARM_PUSH = 1e-5;

  private BarrierSolver() {}

  public static Outcome solve(SolveContext run, Nlp problem) {
    Settings settings = run.settings;
    Shape shape = problem.shape();
    int n = shape.variableCount();
    Outcome earlier = settings.warmStart();
    if (earlier != null) earlier.checkFits(shape);
    double[] ones = Vectors.filled(n, 1);
    double relaxation = settings.feasibilityTolerance() / 10;
    double[] x =
        new RelaxedBounds(shape.variables.lower, shape.variables.upper, ones, relaxation)
            .pushInside(earlier == null ? shape.start : earlier.variables(), push(earlier));

    try (var _ = Scope.open()) {
      ScaledProblem scaled = new ScaledProblem(problem, x, settings.scaling());
      RelaxedBounds bounds =
          new RelaxedBounds(
              Vectors.concat(shape.variables.lower, shape.constraints.lower),
              Vectors.concat(shape.variables.upper, shape.constraints.upper),
              Vectors.concat(ones, scaled.rowScales),
              relaxation);
      BarrierMethod method = begin(run, scaled, bounds, x, earlier);
      SolutionStatus status = method.solve();
      if (run.iterations >= settings.maxIterations() || !method.isAtSaddle(status))
        return conclude(status, problem, method, bounds);

      run.iterations++;
      BarrierMethod second =
          begin(run, scaled, bounds, bounds.pushInside(nudged(method.at.point), COLD_PUSH), null);
      SolutionStatus secondStatus = second.solve();
      return switch (secondStatus) {
        case INFEASIBLE, NOT_FINITE, STALLED -> conclude(status, problem, method, bounds);
        default -> conclude(secondStatus, problem, second, bounds);
      };
    }
  }

  private static BarrierMethod begin(
      SolveContext run,
      ScaledProblem scaled,
      RelaxedBounds bounds,
      double[] x,
      @Nullable Outcome earlier) {
    double[] unknowns = bounds.pushInside(Vectors.concat(x, constraints(scaled, x)), push(earlier));
    double mu = run.settings.firstBarrier();
    InitialPoint start =
        earlier == null
            ? InitialPoint.cold(unknowns, unknowns.length - x.length, bounds)
            : InitialPoint.warm(unknowns, earlier, scaled, bounds, mu);
    Iterate at = new Iterate(scaled, Box.of(run.device, bounds.lower, bounds.upper), start);
    BarrierMethod method = new BarrierMethod(run, scaled, at, mu, null);
    if (earlier == null && at.point.value.isFinite()) method.estimateMultipliers();
    return method;
  }

  private static double push(@Nullable Outcome earlier) {
    return earlier == null ? COLD_PUSH : WARM_PUSH;
  }

  /** The variables, moved at random so that no symmetry is left. */
  private static double[] nudged(Point point) {
    Random random = new Random(1);
    return Arrays.stream(point.variables().toArray())
        .map(x -> x + random.nextDouble(-COLD_PUSH, COLD_PUSH) * Math.max(1, Math.abs(x)))
        .toArray();
  }

  /** Goes back to the user's units, and measures the violation on the problem as it was given. */
  private static Outcome conclude(
      SolutionStatus status, Nlp problem, BarrierMethod method, RelaxedBounds bounds) {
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
    Shape shape = problem.shape();
    double violation = Math.max(shape.variables.violation(x), shape.constraints.violation(values));
    F64Array objective = F64Array.zeros(problem.device(), 1);
    problem.objective(at.point.variables(), objective);
    return new Outcome(
        status, objective.get(0), violation, x, values, multipliers, ofBounds, method.run.totals());
  }

  private static double[] constraints(Nlp problem, double[] x) {
    F64Array values = F64Array.zeros(problem.device(), problem.shape().constraintCount());
    problem.constraints(F64Array.of(problem.device(), x), values);
    return values.toArray();
  }
}
