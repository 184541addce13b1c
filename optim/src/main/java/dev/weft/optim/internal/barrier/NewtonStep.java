package dev.weft.optim.internal.barrier;

import dev.weft.F64Array;
import dev.weft.RecordArray;
import dev.weft.Unchecked;
import dev.weft.optim.internal.barrier.Box.Gaps;
import dev.weft.optim.internal.model.Vectors;

/** A direction from an iterate, with what the line search asks about it. */
@Unchecked
final class NewtonStep {
  /** The least share of each gap that a step may use up. */
  private static final double MIN_FRACTION = 0.99;

  /** The changes of the variables, and then of the constraints' multipliers. */
  final F64Array solution;

  /** The changes of the variables, and then of the slacks. */
  final F64Array unknowns;

  private final Iterate at;
  private final RecordArray<Summary> summary;

  /**
   * @param primalUse the largest share of a gap that the full step uses up
   * @param dualUse the same for the bounds' multipliers
   * @param slope of the barrier problem's objective
   * @param change the largest change of an unknown, relative to its size
   */
  record Summary(double primalUse, double dualUse, double slope, double change) {
    static final Summary NONE = new Summary(0, 0, 0, 0);

    Summary combine(Summary other) {
      return new Summary(
          Math.max(primalUse, other.primalUse),
          Math.max(dualUse, other.dualUse),
          slope + other.slope,
          Math.max(change, other.change));
    }

    /** The longest step that keeps the unknowns well inside their bounds. */
    double primalLimit(double mu) {
      return limit(primalUse, mu);
    }

    double dualLimit(double mu) {
      return limit(dualUse, mu);
    }

    /** Whether this share of the step changes no unknown by more than rounding does. */
    boolean isLostInRounding(double length) {
      return length * change < 10 * Math.ulp(1.0);
    }

    private static double limit(double use, double mu) {
      return Math.min(1, Math.max(MIN_FRACTION, 1 - mu) / use);
    }
  }

  NewtonStep(Iterate at) {
    this.at = at;
    solution = F64Array.zeros(at.device, at.size);
    unknowns = F64Array.zeros(at.device, at.size);
    summary = RecordArray.zeros(at.device, Summary.class, 1);
  }

  /** In a kernel, or on the host, where it waits. */
  Summary summary() {
    return summary.get(0);
  }

  void summarize(double mu) {
    Vectors.reduce(
        summary,
        at.size,
        Summary.NONE,
        Summary::combine,
        i -> {
          Gaps gaps = at.gaps(i);
          double change = unknowns.get(i);
          double relative = Math.abs(change) / (1 + Math.abs(at.point.unknowns.get(i)));
          return new Summary(
              Math.max(-change / gaps.below(), change / gaps.above()),
              Math.max(
                  dualUse(at.lowerDuals.get(i), gaps.below(), change, mu),
                  dualUse(at.upperDuals.get(i), gaps.above(), -change, mu)),
              (at.gradient.get(i) + mu * gaps.barrierSlope()) * change,
              relative);
        });
  }

  private static double dualUse(double dual, double gap, double widening, double mu) {
    return dual > 0 ? -Iterate.dualStep(dual, gap, widening, mu) / dual : 0;
  }
}
