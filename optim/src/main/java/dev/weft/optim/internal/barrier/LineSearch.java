package dev.weft.optim.internal.barrier;

import dev.weft.Cell;
import dev.weft.DType;
import dev.weft.F64Array;
import dev.weft.I32Array;
import dev.weft.RecordArray;
import dev.weft.Unchecked;
import dev.weft.optim.internal.barrier.Point.Value;
import dev.weft.optim.internal.model.Vectors;

/**
 * The filter line search of Wächter and Biegler. A trial must lower either the infeasibility or the
 * barrier objective, compared with the present point and with those that the filter remembers.
 */
@Unchecked
final class LineSearch {
  private static final int MAX_CORRECTIONS = 4;
  private static final double CORRECTION_PROGRESS = 0.99;

  /** The filter is forgotten when it alone has cut this many steps in a row, at most this often. */
  private static final int PATIENCE = 5;

  final Filter filter;

  /** The last step's length, the points that it tried, and whether it was a corrected one. */
  double length;

  int trials;
  boolean corrected;

  /** Whether all of the last step was lost in rounding. */
  boolean wasTiny;

  private final Iterate at;
  private final NewtonSystem system;
  private final NewtonStep step;
  private final NewtonStep correction;
  private final F64Array correctedResiduals;
  private final double usualInfeasibility;

  /** The state of the device's loop, the length that it tries next, and whether it does. */
  private final RecordArray<Search> state;

  private final Cell<Double> reach;
  private final I32Array going;
  private final Runnable backtrack;
  private int stepsCutByFilter;
  private int timesForgotten;

  LineSearch(Iterate at, NewtonSystem system, NewtonStep step) {
    this.at = at;
    this.system = system;
    this.step = step;
    filter = new Filter(at.device);
    correction = new NewtonStep(at);
    correctedResiduals = F64Array.zeros(at.device, at.size - at.n);
    usualInfeasibility = Math.max(1, at.point.value.infeasibility());
    state = RecordArray.zeros(at.device, Search.class, 1);
    reach = Cell.of(at.device, DType.F64, 0.0);
    going = I32Array.zeros(at.device, 1);
    backtrack = at.repeated(() -> at.device.repeatWhile(going, this::tryNext));
  }

  /** Moves the iterate along the step. False if no length is acceptable. */
  boolean advance(double mu) {
    Value start = at.point.value;
    at.device.forEach(1, _ -> proceed(Search.begin(mu, usualInfeasibility, start, step.summary())));
    Search search = backtracked();
    corrected = false;
    if (search.wantsCorrection()) {
      Search bent = correct(search);
      corrected = bent.accepted();
      search = corrected ? bent : resumed(bent);
    }
    trials = search.trials();
    length = !search.accepted() ? 0 : corrected ? reach.get() : search.length();
    if (search.accepted()) take(search);
    return search.accepted();
  }

  private Search backtracked() {
    backtrack.run();
    return Vectors.read(state);
  }

  private Search resumed(Search search) {
    at.device.forEach(
        1,
        _ -> {
          proceed(search);
          going.set(0, search.hasNext() ? 1 : 0);
        });
    return backtracked();
  }

  private void tryNext() {
    at.trial.moveTo(at.point, reach, step.unknowns);
    at.trial.measure();
    at.device.forEach(
        1, _ -> proceed(state.get(0).after(reach.get(), at.trial.measured(), filter)));
  }

  /** In a kernel. The loop leaves corrections to the host. */
  private void proceed(Search search) {
    state.set(0, search);
    reach.set(search.nextLength());
    going.set(0, search.hasNext() && !search.wantsCorrection() ? 1 : 0);
  }

  /** Second-order corrections, which bend the step back towards curved constraints. */
  private Search correct(Search first) {
    correctedResiduals.copyFrom(at.point.residuals);
    Search search = first;
    double reached = search.length();
    for (int round = 0; round < MAX_CORRECTIONS; round++) {
      double before = search.trial().infeasibility();
      addTrialResiduals(reached);
      if (!system.solve(correction, correctedResiduals, search.mu())) break;
      reached = correction.summary().primalLimit(search.mu());
      reach.set(reached);
      at.trial.moveTo(at.point, reach, correction.unknowns);
      at.trial.evaluate();
      Value value = at.trial.value;
      search = search.after(search.length(), value, filter);
      if (search.accepted()
          || !value.isFinite()
          || value.infeasibility() > CORRECTION_PROGRESS * before) break;
    }
    return search;
  }

  private void addTrialResiduals(double weight) {
    F64Array sum = correctedResiduals;
    at.device.forEach(
        sum.length(), j -> sum.set(j, weight * sum.get(j) + at.trial.residuals.get(j)));
  }

  private void take(Search search) {
    stepsCutByFilter = search.cutByFilter() ? stepsCutByFilter + 1 : 0;
    if (stepsCutByFilter >= PATIENCE && timesForgotten++ < PATIENCE) {
      filter.clear();
      stepsCutByFilter = 0;
    }
    if (!search.lowersMerit()) filter.add(Filter.Entry.below(search.start(), search.mu()));
    wasTiny = search.step().isLostInRounding(1);
    at.trial.value = search.trial();
    at.advance(corrected ? correction : step, length, search.mu());
  }
}
