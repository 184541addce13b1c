package dev.weft.optim.internal.barrier;

import dev.weft.Device;
import dev.weft.F64Array;
import dev.weft.Owner;
import dev.weft.RecordArray;
import dev.weft.Unchecked;
import dev.weft.optim.internal.barrier.Box.Gaps;
import dev.weft.optim.internal.kkt.KktMatrix;
import dev.weft.optim.internal.kkt.QuasiNewton;
import dev.weft.optim.internal.model.Nlp;
import dev.weft.optim.internal.model.Vectors;
import dev.weft.sparse.internal.schedules.Replay;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The present point with its multipliers and derivatives. */
@Unchecked
final class Iterate {
  /** How far a bound's multiplier may stray from mu over its gap, as a factor. */
  private static final double MAX_DEVIATION = 1e10;

  final Nlp problem;
  final Device device;
  final Box box;
  final int n;
  final int size;
  final boolean hasBarrier;
  final KktMatrix matrix;
  final F64Array multipliers;
  final F64Array lowerDuals;
  final F64Array upperDuals;

  /** The objective's gradient by the unknowns. */
  final F64Array gradient;

  /** The gradient of f + λ (c - slack). */
  final F64Array lagrangian;

  final Point point;

  /** Where the line search puts its trials. */
  final Point trial;

  /** Stands in for the second derivatives that the problem does not give. */
  final @Nullable QuasiNewton estimate;

  /** Whether a step has left the point of the derivatives, which is now the trial. */
  private boolean hasMoved;

  Iterate(Nlp problem, Box box, InitialPoint start) {
    this.problem = problem;
    this.box = box;
    device = problem.device();
    n = problem.shape().variableCount();
    size = start.unknowns.length;
    hasBarrier =
        IntStream.range(0, size).anyMatch(i -> start.lowerDuals[i] + start.upperDuals[i] > 0);
    matrix = new KktMatrix(problem);
    multipliers = F64Array.of(device, start.multipliers);
    lowerDuals = F64Array.of(device, start.lowerDuals);
    upperDuals = F64Array.of(device, start.upperDuals);
    gradient = F64Array.zeros(device, size);
    lagrangian = F64Array.zeros(device, size);
    point = new Point(problem, box);
    trial = new Point(problem, box);
    estimate = problem.shape().estimated > 0 ? new QuasiNewton(device, size) : null;
    point.unknowns.copyFrom(start.unknowns);
    point.evaluate();
  }

  /** Work on the problem that every iteration repeats, as a graph where that can be. */
  Runnable repeated(Runnable work) {
    return problem.isRecordable() && estimate == null ? new Replay(Owner.open(device), work) : work;
  }

  Gaps gaps(long i) {
    return box.gaps(i, point.unknowns.get(i));
  }

  /** The barrier's second derivative, in its primal-dual form. */
  double barrierCurvature(long i) {
    Gaps gaps = gaps(i);
    return lowerDuals.get(i) / gaps.below() + upperDuals.get(i) / gaps.above();
  }

  /** The Newton step of a bound's multiplier, when its gap changes by {@code widening}. */
  static double dualStep(double dual, double gap, double widening, double mu) {
    return (mu - dual * widening) / gap - dual;
  }

  void differentiate() {
    if (estimate == null || !hasMoved) {
      evaluateDerivatives();
      return;
    }
    hasMoved = false;
    int count = problem.shape().estimated;
    try (F64Array s = F64Array.uninitialized(device, count);
        F64Array y = F64Array.uninitialized(device, count)) {
      // Both gradients of the Lagrangian are taken with the new multipliers.
      device.forEach(count, i -> y.set(i, lagrangianSlope(i)));
      evaluateDerivatives();
      device.forEach(
          count,
          i -> {
            s.set(i, point.unknowns.get(i) - trial.unknowns.get(i));
            y.set(i, box.isFixed(i) ? 0 : lagrangian.get(i) - y.get(i));
          });
      estimate.update(s, y);
    }
  }

  private void evaluateDerivatives() {
    problem.gradient(point.variables(), gradient.slice(0, n));
    matrix.evaluate(point.variables(), multipliers);
    device.forEach(size, i -> lagrangian.set(i, lagrangianSlope(i)));
  }

  private double lagrangianSlope(int i) {
    return i < n ? gradient.get(i) + matrix.rowTimes(i, n, multipliers) : -multipliers.get(i - n);
  }

  /** Takes the trial, which lies {@code length} along a step, and moves the multipliers with it. */
  void advance(NewtonStep step, double length, double mu) {
    device.forEach(
        size,
        i -> {
          Gaps before = gaps(i);
          Gaps after = box.gaps(i, trial.unknowns.get(i));
          double dualLength = step.summary().dualLimit(mu);
          double change = step.unknowns.get(i);
          double lower = lowerDuals.get(i);
          double upper = upperDuals.get(i);
          lower += dualLength * dualStep(lower, before.below(), change, mu);
          upper += dualLength * dualStep(upper, before.above(), -change, mu);
          lowerDuals.set(i, near(lower, mu / after.below()));
          upperDuals.set(i, near(upper, mu / after.above()));
          if (i >= n)
            multipliers.set(i - n, multipliers.get(i - n) + length * step.solution.get(i));
        });
    point.exchange(trial);
    hasMoved = true;
  }

  /** Takes a trial that no step led to, and starts the multipliers anew. */
  void restart(double mu) {
    point.exchange(trial);
    multipliers.fill(0.0);
    device.forEach(
        size,
        i -> {
          Gaps gaps = gaps(i);
          lowerDuals.set(i, near(Math.min(mu / gaps.below(), 1e3), mu / gaps.below()));
          upperDuals.set(i, near(Math.min(mu / gaps.above(), 1e3), mu / gaps.above()));
        });
  }

  /** Needs {@link #differentiate} first. */
  void measure(F64Array rowScales, RecordArray<KktErrors> errors) {
    Vectors.reduce(
        errors,
        size,
        KktErrors.NONE,
        KktErrors::combine,
        i -> {
          double lower = lowerDuals.get(i);
          double upper = upperDuals.get(i);
          double residual = i < n ? 0 : Math.abs(point.residuals.get(i - n));
          Gaps gaps = gaps(i);
          return new KktErrors(
                  box.isFixed(i) ? 0 : Math.abs(lagrangian.get(i) - lower + upper),
                  residual,
                  i < n ? 0 : residual / rowScales.get(i - n),
                  i < n ? Math.abs(point.unknowns.get(i)) : 0,
                  i < n ? 0 : Math.abs(multipliers.get(i - n)),
                  KktErrors.Bounds.NONE)
              .withBound(gaps.below(), lower)
              .withBound(gaps.above(), upper);
        });
  }

  private static double near(double dual, double central) {
    return Math.max(central / MAX_DEVIATION, Math.min(dual, central * MAX_DEVIATION));
  }
}
