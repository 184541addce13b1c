package dev.weft.optim.internal.barrier;

import dev.weft.optim.internal.barrier.NewtonStep.Summary;
import dev.weft.optim.internal.barrier.Point.Value;

/**
 * A line search after its latest trial, with the rules that judge one. Kernels follow them while
 * they shorten a step, and the host while it corrects one.
 *
 * @param usual the infeasibility of the first iterate, or 1 if that is more
 * @param length of the step to the latest trial, before any correction
 * @param cutByFilter whether the filter alone refused the last trial that was refused
 */
record Search(
    double mu,
    double usual,
    Value start,
    Summary step,
    double length,
    Value trial,
    int trials,
    boolean accepted,
    boolean cutByFilter) {
  private static final double ARMIJO = 1e-8;
  private static final double SLOPE_POWER = 2.3;
  private static final double INFEASIBILITY_POWER = 1.1;
  private static final double MIN_LENGTH = 1e-16;

  /** Shares of the usual infeasibility: the most of a trial, and where only the merit counts. */
  private static final double LARGE = 1e4;

  private static final double SMALL = 1e-4;

  /** No gain in feasibility is worth a merit that is this many times as large. */
  private static final double MAX_RISE = 1e5;

  static Search begin(double mu, double usual, Value start, Summary step) {
    return new Search(mu, usual, start, step, 0, start, 0, false, false);
  }

  double nextLength() {
    return trials == 0 ? step.primalLimit(mu) : length / 2;
  }

  boolean hasNext() {
    double least = Math.max(Double.MIN_NORMAL, Math.min(shortestLength(), step.primalLimit(mu)));
    return !accepted
        && nextLength() >= least
        && (trials == 0 || !step.isLostInRounding(nextLength()));
  }

  /** Whether the longest step failed, and may have done so by the constraints' curvature. */
  boolean wantsCorrection() {
    return trials == 1
        && !accepted
        && trial.isFinite()
        && trial.infeasibility() >= start.infeasibility()
        && trial.infeasibility() > 0;
  }

  /** The search after one more trial. */
  Search after(double tried, Value value, Filter filter) {
    Search now = new Search(mu, usual, start, step, tried, value, trials + 1, false, cutByFilter);
    if (!value.isFinite()) return now;
    if (step.isLostInRounding(1)) return now.judged(true, cutByFilter);
    if (now.isFarWorse()) return now;
    if (!now.makesProgress()) return now.judged(false, false);
    return filter.allows(value, mu) ? now.judged(true, cutByFilter) : now.judged(false, true);
  }

  /** Whether the merit fell as the step promised, so that no filter need bar the way back. */
  boolean lowersMerit() {
    return aimsAtMerit() && meetsArmijo();
  }

  private Search judged(boolean acceptable, boolean cut) {
    return new Search(mu, usual, start, step, length, trial, trials, acceptable, cut);
  }

  private boolean isFarWorse() {
    double merit = start.merit(mu);
    return trial.infeasibility() > LARGE * usual
        || trial.merit(mu) - merit > MAX_RISE * Math.max(10, Math.abs(merit));
  }

  private boolean makesProgress() {
    return (isNearlyFeasible() && aimsAtMerit())
        ? meetsArmijo()
        : Filter.Entry.below(start, mu).isBeatenBy(trial, mu);
  }

  private boolean isNearlyFeasible() {
    return start.infeasibility() <= SMALL * usual;
  }

  /** Whether the step promises more for the objective than there is infeasibility to remove. */
  private boolean aimsAtMerit() {
    return step.slope() < 0
        && length * Math.pow(-step.slope(), SLOPE_POWER)
            > Math.pow(start.infeasibility(), INFEASIBILITY_POWER);
  }

  private boolean meetsArmijo() {
    return Filter.atMost(trial.merit(mu), start.merit(mu) + ARMIJO * (length * step.slope()));
  }

  /** Below this length, the linear models promise no acceptable point. */
  private double shortestLength() {
    double infeasibility = start.infeasibility();
    double fall = -step.slope();
    double shortest = Filter.INFEASIBILITY_MARGIN;
    if (fall > 0) {
      shortest = Math.min(shortest, Filter.MERIT_MARGIN * infeasibility / fall);
      if (isNearlyFeasible())
        shortest =
            Math.min(
                shortest,
                Math.pow(infeasibility, INFEASIBILITY_POWER) / Math.pow(fall, SLOPE_POWER));
    }
    return shortest > 20 * MIN_LENGTH ? shortest / 20 : MIN_LENGTH;
  }
}
