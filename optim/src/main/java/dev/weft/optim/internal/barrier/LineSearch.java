package dev.weft.optim.internal.barrier;

import dev.weft.F64Array;
import java.util.ArrayList;
import java.util.List;

/**
 * The filter line search of Wächter and Biegler. A trial must lower either the infeasibility or the
 * barrier objective, compared with the present point and with those that the filter remembers.
 */
final class LineSearch {
  private static final double INFEASIBILITY_MARGIN = 1e-5;
  private static final double MERIT_MARGIN = 1e-8;
  private static final double ARMIJO = 1e-8;
  private static final double SLOPE_POWER = 2.3;
  private static final double INFEASIBILITY_POWER = 1.1;
  private static final double MIN_LENGTH = 1e-16;
  private static final int MAX_CORRECTIONS = 4;
  private static final double CORRECTION_PROGRESS = 0.99;

  /** No gain in feasibility is worth a merit that is this many times as large. */
  private static final double MAX_RISE = 1e5;

  /** The filter is forgotten when it alone has cut this many steps in a row, at most this often. */
  private static final int PATIENCE = 5;

  private record Entry(double infeasibility, double merit) {}

  /** The last step's length, the points that it tried, and whether it was a corrected one. */
  double length;

  int trials;
  boolean corrected;

  private final Iterate at;
  private final NewtonSystem system;
  private final NewtonStep correction;
  private final F64Array correctedResiduals;
  private final List<Entry> filter = new ArrayList<>();
  private final double maxInfeasibility;
  private final double smallInfeasibility;
  private boolean cutByFilter;
  private int stepsCutByFilter;
  private int timesForgotten;

  LineSearch(Iterate at, NewtonSystem system) {
    this.at = at;
    this.system = system;
    correction = new NewtonStep(at);
    correctedResiduals = F64Array.zeros(at.device, at.size - at.n);
    maxInfeasibility = 1e4 * Math.max(1, at.point.infeasibility);
    smallInfeasibility = 1e-4 * Math.max(1, at.point.infeasibility);
  }

  void forget() {
    filter.clear();
  }

  /** Bars the way back to the present point. */
  void remember(double mu) {
    Entry entry = margin(mu);
    filter.removeIf(old -> old.infeasibility >= entry.infeasibility && old.merit >= entry.merit);
    filter.add(entry);
  }

  boolean filterAllowsTrial(double mu) {
    return at.trial.isFinite() && filter.stream().allMatch(entry -> trialBeats(entry, mu));
  }

  /** Moves the iterate along the step. False if no length is acceptable. */
  boolean advance(NewtonStep step, double mu) {
    trials = 0;
    corrected = false;
    cutByFilter = false;
    double shortest =
        Math.max(Double.MIN_NORMAL, Math.min(shortestLength(step.slope()), step.primalLimit()));
    for (length = step.primalLimit(); length >= shortest; length /= 2) {
      boolean first = trials++ == 0;
      if (!first && step.isLostInRounding(length)) break;
      at.trial.moveTo(at.point, length, step.unknowns);
      if (!at.trial.isFinite()) continue;
      boolean forMerit = aimsAtMerit(step.slope());
      double predicted = length * step.slope();
      if (step.isLostInRounding(1) || isAcceptable(forMerit, predicted, mu))
        return take(step, forMerit, predicted, mu);
      if (first
          && at.trial.infeasibility >= at.point.infeasibility
          && at.trial.infeasibility > 0
          && correct(forMerit, predicted, mu)) return take(correction, forMerit, predicted, mu);
    }
    length = 0;
    return false;
  }

  /** Second-order corrections, which bend the step back towards curved constraints. */
  private boolean correct(boolean forMerit, double predicted, double mu) {
    correctedResiduals.copyFrom(at.point.residuals);
    double reach = length;
    for (int round = 0; round < MAX_CORRECTIONS; round++) {
      double before = at.trial.infeasibility;
      addTrialResiduals(reach);
      if (!system.solve(correction, correctedResiduals, mu)) return false;
      reach = correction.primalLimit();
      trials++;
      at.trial.moveTo(at.point, reach, correction.unknowns);
      if (!at.trial.isFinite()) return false;
      if (isAcceptable(forMerit, predicted, mu)) {
        length = reach;
        corrected = true;
        return true;
      }
      if (at.trial.infeasibility > CORRECTION_PROGRESS * before) return false;
    }
    return false;
  }

  private void addTrialResiduals(double weight) {
    F64Array sum = correctedResiduals;
    at.device.forEach(
        sum.length(), j -> sum.set(j, weight * sum.get(j) + at.trial.residuals.get(j)));
  }

  private boolean take(NewtonStep step, boolean forMerit, double predicted, double mu) {
    stepsCutByFilter = cutByFilter ? stepsCutByFilter + 1 : 0;
    if (stepsCutByFilter >= PATIENCE && timesForgotten++ < PATIENCE) {
      forget();
      stepsCutByFilter = 0;
    }
    if (!forMerit || !meetsArmijo(predicted, mu)) remember(mu);
    at.advance(step, length, mu);
    return true;
  }

  /** Whether the step promises more for the objective than there is infeasibility to remove. */
  private boolean aimsAtMerit(double slope) {
    return slope < 0
        && length * Math.pow(-slope, SLOPE_POWER)
            > Math.pow(at.point.infeasibility, INFEASIBILITY_POWER);
  }

  private boolean isAcceptable(boolean forMerit, double predicted, double mu) {
    if (at.trial.infeasibility > maxInfeasibility) return false;
    double merit = at.point.merit(mu);
    if (at.trial.merit(mu) - merit > MAX_RISE * Math.max(10, Math.abs(merit))) return false;
    boolean progress =
        (forMerit && at.point.infeasibility <= smallInfeasibility)
            ? meetsArmijo(predicted, mu)
            : trialBeats(margin(mu), mu);
    boolean acceptable = progress && filterAllowsTrial(mu);
    if (!acceptable) cutByFilter = progress;
    return acceptable;
  }

  private boolean meetsArmijo(double predicted, double mu) {
    return atMost(at.trial.merit(mu), at.point.merit(mu) + ARMIJO * predicted);
  }

  private boolean trialBeats(Entry entry, double mu) {
    return at.trial.infeasibility < entry.infeasibility || atMost(at.trial.merit(mu), entry.merit);
  }

  private Entry margin(double mu) {
    double infeasibility = at.point.infeasibility;
    return new Entry(
        (1 - INFEASIBILITY_MARGIN) * infeasibility,
        at.point.merit(mu) - MERIT_MARGIN * infeasibility);
  }

  /** Below this length, the linear models promise no acceptable point. */
  private double shortestLength(double slope) {
    double infeasibility = at.point.infeasibility;
    double shortest = INFEASIBILITY_MARGIN;
    if (slope < 0) {
      shortest = Math.min(shortest, MERIT_MARGIN * infeasibility / -slope);
      if (infeasibility <= smallInfeasibility)
        shortest =
            Math.min(
                shortest,
                Math.pow(infeasibility, INFEASIBILITY_POWER) / Math.pow(-slope, SLOPE_POWER));
    }
    return shortest > 20 * MIN_LENGTH ? shortest / 20 : MIN_LENGTH;
  }

  private static boolean atMost(double value, double limit) {
    return value <= limit + 10 * Math.ulp(1.0) * Math.abs(limit);
  }
}
