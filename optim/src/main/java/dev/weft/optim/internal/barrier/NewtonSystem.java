package dev.weft.optim.internal.barrier;

import dev.weft.DType;
import dev.weft.F64Array;
import dev.weft.Unchecked;
import dev.weft.optim.internal.kkt.KktFactors;
import dev.weft.optim.internal.kkt.KktFactors.Curvature;
import dev.weft.optim.internal.kkt.KktMatrix;
import dev.weft.parallel.Input;
import dev.weft.parallel.Monoid;
import dev.weft.parallel.Reduce;
import dev.weft.sparse.lu.LuStatus;

/**
 * The linear system of a step, with the slacks and the bounds' multipliers eliminated:
 *
 * <pre>
 * [ H + Σx + δw   Jᵀ                  ] [ dx ]
 * [ J             -1 / (Σs + δw) - δc ] [ dλ ]
 * </pre>
 */
@Unchecked
final class NewtonSystem {
  private static final double FIRST_PRIMAL = 1e-4;
  private static final double MIN_PRIMAL = 1e-20;
  private static final double MAX_PRIMAL = 1e20;

  /** Larger estimates of the multipliers do more harm than good. */
  private static final double MAX_ESTIMATE = 1e3;

  /** After this many singular matrices in a row, δw = 0 is no longer tried. */
  private static final int DEGENERATE = 3;

  /** δw. */
  double primal;

  /** Is added to δw, for each unit of a step relative to its unknown. */
  private double damping;

  /** δc. */
  private double dual;

  private final Iterate at;
  private final F64Array values;
  private final F64Array rightSide;
  private final KktFactors factors;
  private double lastPrimal;
  private int singularInARow;
  private boolean rankDeficient;

  NewtonSystem(Iterate at, SolveContext run) {
    this.at = at;
    values = F64Array.zeros(at.device, at.matrix.values.length());
    rightSide = F64Array.zeros(at.device, at.size);
    // With a barrier, more steps always follow a large one, and mend its error.
    factors =
        new KktFactors(
            at.matrix,
            values,
            at.estimate != null,
            /* isPassing= */ at.hasBarrier,
            run.settings.linearOptions(),
            run.linearCounts);
  }

  /** Sets the multipliers that best balance the gradient, if there are such and they are modest. */
  void estimateMultipliers(NewtonStep scratch) {
    int n = at.n;
    if (at.size == n) return;
    assemble(true);
    at.device.forEach(
        at.size,
        i -> {
          double descent =
              at.box.isFixed(i)
                  ? 0
                  : at.lowerDuals.get(i) - at.upperDuals.get(i) - at.gradient.get(i);
          rightSide.set(i, descent);
        });
    if (factors.factorAndSolve(rightSide, scratch.solution) != Curvature.UP) return;
    F64Array estimate = scratch.solution.slice(n, at.size);
    try (F64Array largest = F64Array.zeros(at.device, 1)) {
      Reduce.all(Input.of(estimate).map(DType.F64, Math::abs), Monoid.max(DType.F64), largest);
      if (largest.get(0) <= MAX_ESTIMATE) at.multipliers.copyFrom(estimate);
    }
  }

  /**
   * Finds a step, with the inertia correction of Wächter and Biegler. It raises δw until there is
   * just one negative eigenvalue for each constraint, as near a minimum. Too few of them mean
   * dependent constraints, and δc then stays on, since a singular matrix costs fresh pivots.
   */
  LuStatus findStep(NewtonStep step, double mu, double damping) {
    this.damping = damping;
    boolean singular = singularInARow >= DEGENERATE;
    for (primal = singular ? raise(0) : 0; primal <= MAX_PRIMAL; ) {
      dual = rankDeficient ? 1e-8 * Math.pow(mu, 0.25) : 0;
      assemble(false);
      setRightSide(at.point.residuals, mu);
      Curvature curvature = factors.factorAndSolve(rightSide, step.solution);
      if (curvature == Curvature.UP
          && (at.estimate == null || at.estimate.prepare(factors::solve))) {
        complete(step, at.point.residuals, mu);
        if (primal > 0) lastPrimal = primal;
        singularInARow = singular ? singularInARow + 1 : 0;
        return LuStatus.SOLVED;
      }
      if (curvature == Curvature.NOT_FINITE) return LuStatus.NOT_FINITE;
      if (curvature != Curvature.DOWN && !rankDeficient && at.size > at.n) rankDeficient = true;
      else {
        singular |= curvature != Curvature.DOWN && primal == 0;
        primal = raise(primal);
      }
    }
    return LuStatus.SINGULAR;
  }

  /** Whether the Lagrangian clearly curves down along the constraints at the present point. */
  boolean curvesDown() {
    primal = FIRST_PRIMAL;
    assemble(false);
    return factors.curvesDown();
  }

  /** Solves with the present factors, for a step that removes these residuals, if it can. */
  boolean solve(NewtonStep step, F64Array residuals, double mu) {
    setRightSide(residuals, mu);
    if (!factors.solve(rightSide, step.solution)) return false;
    complete(step, residuals, mu);
    return true;
  }

  private void setRightSide(F64Array residuals, double mu) {
    int n = at.n;
    at.device.forEach(
        at.size,
        i -> {
          double descent = at.box.isFixed(i) ? 0 : descent(i, mu);
          rightSide.set(i, i < n ? descent : descent * inverseCurvature(i) - residuals.get(i - n));
        });
  }

  /** Gets the changes of the slacks from the system's solution. */
  private void complete(NewtonStep step, F64Array residuals, double mu) {
    int n = at.n;
    if (at.estimate != null) at.estimate.correct(step.solution);
    F64Array variables = step.solution.slice(0, n);
    at.device.forEach(
        at.size,
        i -> {
          double change = step.solution.get(i);
          // A slack has two equations. Take the one that does not magnify the solve's error.
          if (i >= n && inverseCurvature(i) < 1)
            change = (change + descent(i, mu)) * inverseCurvature(i);
          else if (i >= n)
            change = at.matrix.rowTimes(i, 0, variables) + residuals.get(i - n) - dual * change;
          step.unknowns.set(i, at.box.isFixed(i) ? 0 : change);
        });
    step.summarize(mu);
  }

  private double raise(double failed) {
    if (failed == 0) return lastPrimal == 0 ? FIRST_PRIMAL : Math.max(MIN_PRIMAL, lastPrimal / 3);
    return failed * (failed > 1e5 * lastPrimal ? 100 : 8);
  }

  /** What the barrier and the regularization add to an unknown's curvature. */
  private double curvature(int i) {
    double size = Math.max(1, Math.abs(at.point.unknowns.get(i)));
    return at.barrierCurvature(i) + primal + damping / (size * size);
  }

  /** Minus the gradient of the barrier problem's Lagrangian. */
  private double descent(int i, double mu) {
    return -(at.lagrangian.get(i) + mu * at.gaps(i).barrierSlope());
  }

  /** One over the regularized curvature of a slack, or zero if it is fixed. */
  private double inverseCurvature(int i) {
    return at.box.isFixed(i) ? 0 : 1 / Math.max(curvature(i), MIN_PRIMAL);
  }

  /** For least squares, the identity takes the place of all second derivatives. */
  private void assemble(boolean leastSquares) {
    KktMatrix matrix = at.matrix;
    int estimated = leastSquares ? 0 : at.problem.shape().estimated;
    double scale = at.estimate == null ? 0 : at.estimate.scale;
    int n = at.n;
    at.device.forEach(
        at.size,
        row -> {
          for (int entry = matrix.pattern.start(row); entry < matrix.pattern.end(row); entry++) {
            int column = matrix.pattern.index(entry);
            boolean dropped =
                (row < n && at.box.isFixed(row))
                    || (column < n && at.box.isFixed(column))
                    || (leastSquares && row < n && column < n);
            double value = dropped ? 0 : matrix.values.get(entry);
            if (column == row) value += diagonal(row, leastSquares) + (row < estimated ? scale : 0);
            values.set(entry, value);
          }
        });
  }

  private double diagonal(int i, boolean leastSquares) {
    if (i < at.n) return leastSquares || at.box.isFixed(i) ? 1 : curvature(i);
    if (leastSquares) return at.box.isFixed(i) ? 0 : -1;
    return -inverseCurvature(i) - dual;
  }
}
