package dev.weft.optim.internal.barrier;

import dev.weft.RecordArray;
import dev.weft.optim.SolutionStatus;
import dev.weft.optim.internal.model.ScaledProblem;
import dev.weft.optim.internal.model.Vectors;
import dev.weft.sparse.lu.LuStatus;
import org.jspecify.annotations.Nullable;

/**
 * Newton steps on a sequence of barrier problems, for the user's problem or for a restoration. An
 * ordinary iteration waits for its errors, for its linear solve, and for its line search.
 */
final class BarrierMethod {
  /** A barrier problem is done when its error is within this many times mu. */
  private static final double BARRIER_TOLERANCE = 10;

  /** An iterate this many times the tolerances from optimal is acceptable, if no better comes. */
  private static final double ACCEPTABLE = 100;

  private static final int ACCEPTABLE_ITERATIONS = 15;
  private static final double DIVERGED = 1e20;

  /** Limits in the user's units, so that scaling and huge multipliers cannot fake an optimum. */
  private static final double MAX_DUAL_ERROR = 1;

  private static final double MAX_COMPLEMENTARITY = 1e-4;

  final SolveContext run;
  final ScaledProblem original;
  final Iterate at;
  final LineSearch search;
  double mu;
  KktErrors errors = KktErrors.NONE;

  /** The restorations since mu last fell. */
  int restorations;

  /** Whether the last restoration ended at a saddle point. */
  boolean violationCurvesDown;

  private final NewtonSystem system;
  private final NewtonStep step;
  private final RecordArray<KktErrors> measured;
  private final Runnable differentiateAndMeasure;

  /** What it is solving for, if not for the user. */
  private final @Nullable Restoration restoration;

  private boolean hasStepped;
  private int acceptableInARow;
  private int tinyStepsInARow;

  BarrierMethod(
      SolveContext run,
      ScaledProblem original,
      Iterate at,
      double mu,
      @Nullable Restoration restoration) {
    this.run = run;
    this.original = original;
    this.at = at;
    this.mu = mu;
    this.restoration = restoration;
    system = new NewtonSystem(at, run);
    step = new NewtonStep(at);
    search = new LineSearch(at, system, step);
    measured = RecordArray.zeros(at.device, KktErrors.class, 1);
    differentiateAndMeasure =
        at.repeated(
            () -> {
              at.differentiate();
              at.measure(original.deviceRowScales, measured);
            });
  }

  void estimateMultipliers() {
    at.differentiate();
    system.estimateMultipliers(step);
  }

  /** A restoration that has done its job ends as optimal too. */
  SolutionStatus solve() {
    for (boolean moved = restoration == null; ; moved = true) {
      if (!at.point.value.isFinite()) return SolutionStatus.NOT_FINITE;
      if (moved && restoration != null && restoration.isDone(at)) return SolutionStatus.OPTIMAL;
      differentiateAndMeasure.run();
      errors = Vectors.read(measured);
      boolean wanted = !moved || report();
      if (!Double.isFinite(error(0))) return SolutionStatus.NOT_FINITE;
      if (isWithin(1)) return SolutionStatus.OPTIMAL;
      acceptableInARow = isWithin(ACCEPTABLE) ? acceptableInARow + 1 : 0;
      if (acceptableInARow >= ACCEPTABLE_ITERATIONS) return SolutionStatus.ACCEPTABLE;
      if (errors.magnitude() > DIVERGED) return SolutionStatus.DIVERGING;
      if (!wanted) return SolutionStatus.STOPPED;
      if (run.iterations >= run.settings.maxIterations()) return SolutionStatus.ITERATION_LIMIT;
      SolutionStatus ending = iterate();
      if (ending != null) return ending;
    }
  }

  /**
   * Whether a solve that ended so is at a saddle point, of the Lagrangian or of the violation. Only
   * regularized steps lead to one, from a start with no part in its downward directions.
   */
  boolean isAtSaddle(SolutionStatus status) {
    if (status == SolutionStatus.INFEASIBLE) return violationCurvesDown;
    return (status == SolutionStatus.OPTIMAL || status == SolutionStatus.ACCEPTABLE)
        && at.estimate == null
        && (!hasStepped || system.primal > 0)
        && system.curvesDown();
  }

  /** Null if there is a next iterate. */
  private @Nullable SolutionStatus iterate() {
    if (!lowerBarrier()) return restoreOrGiveUp();
    // A restoration has no objective that would keep it near its start, so its steps are damped.
    double damping = restoration == null ? 0 : Math.min(mu, Math.sqrt(mu));
    LuStatus status = system.findStep(step, mu, damping);
    if (status == LuStatus.NOT_FINITE) return SolutionStatus.NOT_FINITE;
    if (status == LuStatus.SOLVED && search.advance(mu)) {
      run.iterations++;
      hasStepped = true;
      tinyStepsInARow = search.wasTiny ? tinyStepsInARow + 1 : 0;
      return null;
    }
    return restoreOrGiveUp();
  }

  /**
   * For when no step moves the iterate, which at an infeasible one says nothing of the derivatives.
   */
  private @Nullable SolutionStatus restoreOrGiveUp() {
    tinyStepsInARow = 0;
    // A bad estimate of the Hessian may be all that is wrong.
    if (at.estimate != null && at.estimate.forget()) {
      search.filter.clear();
      return iterate();
    }
    if (restoration != null
        || isWithin(ACCEPTABLE)
        || errors.primal() < run.settings.tolerance() / 100) return giveUp();
    return new Restoration(this).run();
  }

  /** False if the steps have vanished although mu is as low as it goes. */
  private boolean lowerBarrier() {
    double target = Math.min(run.settings.tolerance(), MAX_COMPLEMENTARITY * objectiveScale());
    double least = target / (BARRIER_TOLERANCE + 1);
    while (tinyStepsInARow >= 2 || error(mu) <= BARRIER_TOLERANCE * mu) {
      if (mu <= least) return tinyStepsInARow < 2;
      mu = Math.max(least, Math.min(0.2 * mu, Math.pow(mu, 1.5)));
      tinyStepsInARow = 0;
      restorations = 0;
      search.filter.clear();
    }
    return true;
  }

  private SolutionStatus giveUp() {
    return isWithin(ACCEPTABLE) ? SolutionStatus.ACCEPTABLE : SolutionStatus.STALLED;
  }

  private boolean isWithin(double factor) {
    return error(0) <= factor * run.settings.tolerance()
        && errors.violation() <= factor * run.settings.feasibilityTolerance() / 2
        && errors.dual() <= factor * MAX_DUAL_ERROR * objectiveScale()
        && errors.complementarity(0) <= factor * MAX_COMPLEMENTARITY * objectiveScale();
  }

  private double error(double barrier) {
    return errors.overall(barrier, at.size - at.n);
  }

  private double objectiveScale() {
    return restoration == null ? original.objectiveScale : 1;
  }

  /** False if the user wants to stop. */
  private boolean report() {
    Point shown = restoration == null ? at.point : restoration.candidate();
    Progress progress =
        new Progress(
            run.iterations,
            shown.value.objective() / original.objectiveScale,
            restoration == null ? errors.violation() : restoration.violation(),
            errors.dual(),
            mu,
            system.primal,
            search.length,
            search.trials,
            search.corrected,
            restoration != null);
    return run.settings.observer().test(progress, shown.variables());
  }
}
