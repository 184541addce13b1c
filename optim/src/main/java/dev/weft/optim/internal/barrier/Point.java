package dev.weft.optim.internal.barrier;

import dev.weft.Cell;
import dev.weft.F64Array;
import dev.weft.RecordArray;
import dev.weft.Unchecked;
import dev.weft.optim.internal.model.Nlp;
import dev.weft.optim.internal.model.Vectors;

/** Values of the unknowns, with what the line search judges them by. */
@Unchecked
final class Point {
  final F64Array unknowns;

  /** c(x) - slack. */
  final F64Array residuals;

  /** The host's copy of what was last {@link #measured}. */
  Value value = Value.NONE;

  private final Nlp problem;
  private final Box box;
  private final F64Array objective;
  private final RecordArray<Sums> sums;

  /**
   * @param infeasibility the sum of the residuals' sizes
   */
  record Value(double objective, double infeasibility, double barrier) {
    static final Value NONE = new Value(0, 0, 0);

    /** The barrier problem's objective. */
    double merit(double mu) {
      return objective + mu * barrier;
    }

    boolean isFinite() {
      return Double.isFinite(objective + barrier + infeasibility);
    }
  }

  record Sums(double infeasibility, double barrier) {
    Sums plus(Sums other) {
      return new Sums(infeasibility + other.infeasibility, barrier + other.barrier);
    }
  }

  Point(Nlp problem, Box box) {
    this.problem = problem;
    this.box = box;
    unknowns = F64Array.zeros(problem.device(), box.lower().length());
    residuals = F64Array.zeros(problem.device(), problem.shape().constraintCount());
    objective = F64Array.zeros(problem.device(), 1);
    sums = RecordArray.zeros(problem.device(), Sums.class, 1);
  }

  F64Array variables() {
    return unknowns.slice(0, unknowns.length() - residuals.length());
  }

  /** Goes a length along a direction from another point, where it is not yet measured. */
  void moveTo(Point from, Cell<Double> length, F64Array direction) {
    F64Array origin = from.unknowns;
    problem
        .device()
        .forEach(
            unknowns.length(),
            i -> unknowns.set(i, origin.get(i) + length.get() * direction.get(i)));
  }

  /** Measures, and waits for the value. */
  void evaluate() {
    measure();
    value = measured();
  }

  void measure() {
    long n = unknowns.length() - residuals.length();
    problem.constraints(variables(), residuals);
    problem.objective(variables(), objective);
    Vectors.reduce(
        sums,
        unknowns.length(),
        new Sums(0, 0),
        Sums::plus,
        i -> {
          double residual = i < n ? 0 : residuals.get(i - n) - unknowns.get(i);
          if (i >= n) residuals.set(i - n, residual);
          return new Sums(Math.abs(residual), box.gaps(i, unknowns.get(i)).barrier());
        });
  }

  /** In a kernel, or on the host. */
  Value measured() {
    Sums found = sums.get(0);
    return new Value(objective.get(0), found.infeasibility, found.barrier);
  }

  /** Each takes the other's contents, since graphs hold on to the arrays. */
  void exchange(Point other) {
    problem
        .device()
        .forEach(
            unknowns.length(),
            i -> {
              exchange(unknowns, other.unknowns, i);
              if (i < residuals.length()) exchange(residuals, other.residuals, i);
            });
    Value own = value;
    value = other.value;
    other.value = own;
  }

  private static void exchange(F64Array a, F64Array b, int i) {
    double kept = a.get(i);
    a.set(i, b.get(i));
    b.set(i, kept);
  }
}
