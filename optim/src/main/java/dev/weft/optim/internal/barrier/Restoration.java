package dev.weft.optim.internal.barrier;

import dev.weft.F64Array;
import dev.weft.Scope;
import dev.weft.optim.SolutionStatus;
import dev.weft.optim.internal.model.ElasticProblem;
import dev.weft.optim.internal.model.Vectors;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Takes over when the line search fails, and lowers the infeasibility alone until the filter
 * accepts a point. If it reaches a minimum first, the problem is infeasible near there.
 */
final class Restoration {
  /** The share of the infeasibility that may be left. */
  private static final double PROGRESS = 0.9;

  /** Each further restoration for one barrier problem aims at a smaller share, down to this. */
  private static final double LEAST_GOAL = 1e-3;

  private final BarrierMethod outer;
  private final Iterate outerIterate;
  private final int rows;
  private final double goal;
  private boolean acceptable;

  Restoration(BarrierMethod outer) {
    this.outer = outer;
    goal = Math.max(LEAST_GOAL, Math.pow(PROGRESS, Math.pow(4, outer.restorations++)));
    outerIterate = outer.at;
    rows = outerIterate.size - outerIterate.n;
  }

  /** Moves the outer iterate to where it ends. Null if the solve can go on from there. */
  @Nullable SolutionStatus run() {
    outer.run.restorations++;
    outer.search.filter.add(Filter.Entry.below(outerIterate.point.value, outer.mu));
    outerIterate.trial.unknowns.copyFrom(outerIterate.point.unknowns);
    outerIterate.trial.evaluate();
    int before = outer.run.iterations;
    SolutionStatus status;
    try (var _ = Scope.open()) {
      double mu = Math.max(outer.mu, outer.errors.primal());
      Box box =
          Box.of(
              outerIterate.device,
              widen(outerIterate.box.lower(), Vectors.filled(rows, Double.NEGATIVE_INFINITY)),
              widen(outerIterate.box.upper(), Vectors.filled(rows, Double.POSITIVE_INFINITY)));
      Iterate inner =
          new Iterate(
              new ElasticProblem(outerIterate.problem, outer.errors.primal()), box, start());
      BarrierMethod method = new BarrierMethod(outer.run, outer.original, inner, mu, this);
      status = method.solve();
      outer.violationCurvesDown = !acceptable && method.isAtSaddle(status);
    }
    boolean feasible = violation() <= outer.run.settings.feasibilityTolerance();
    if (outerIterate.trial.value.isFinite()) {
      outerIterate.restart(outer.mu);
      // With multipliers of zero, the next step would not see the constraints' curvature.
      outer.estimateMultipliers();
    }
    if (status == SolutionStatus.STOPPED || status == SolutionStatus.ITERATION_LIMIT) return status;
    if (acceptable) return null;
    if (status != SolutionStatus.OPTIMAL && status != SolutionStatus.ACCEPTABLE) return status;
    if (!feasible) return SolutionStatus.INFEASIBLE;
    // Only the filter objects to this point.
    outer.search.filter.clear();
    return outer.run.iterations > before ? null : SolutionStatus.STALLED;
  }

  /** Makes the inner iterate the outer one's trial, and judges it. */
  boolean isDone(Iterate inner) {
    F64Array from = inner.point.unknowns;
    F64Array to = outerIterate.trial.unknowns;
    outerIterate.device.forEach(
        outerIterate.size, i -> to.set(i, from.get(i < outerIterate.n ? i : i + rows)));
    outerIterate.trial.evaluate();
    double share =
        outerIterate.trial.value.infeasibility() / outerIterate.point.value.infeasibility();
    acceptable =
        share <= PROGRESS && outer.search.filter.allows(outerIterate.trial.value, outer.mu);
    return acceptable && share <= goal;
  }

  Point candidate() {
    return outerIterate.trial;
  }

  /** The candidate's largest residual, in the user's units. */
  double violation() {
    double[] residuals = outerIterate.trial.residuals.toArray();
    Arrays.setAll(residuals, j -> Math.abs(residuals[j]) / outer.original.rowScales[j]);
    return Arrays.stream(residuals).max().orElse(0);
  }

  /** The elastic variables take up the residuals, so the restoration starts feasible. */
  private InitialPoint start() {
    return new InitialPoint(
        widen(outerIterate.point.unknowns, outerIterate.point.residuals.toArray()),
        new double[rows],
        capped(widen(outerIterate.lowerDuals, new double[rows])),
        capped(widen(outerIterate.upperDuals, new double[rows])));
  }

  /** The elastic variables go between the problem's own and the slacks. */
  private double[] widen(F64Array outerVector, double[] elastic) {
    double[] all = outerVector.toArray();
    return Vectors.concat(
        Arrays.copyOf(all, outerIterate.n),
        elastic,
        Arrays.copyOfRange(all, outerIterate.n, all.length));
  }

  private static double[] capped(double[] duals) {
    return Arrays.stream(duals).map(z -> Math.min(z, ElasticProblem.PRICE)).toArray();
  }
}
