package dev.weft.optim.modeling;

import dev.weft.F64Array;
import dev.weft.I32Array;
import dev.weft.internal.lang.Intrinsics;
import dev.weft.internal.lang.Partials;
import dev.weft.internal.lang.Transparent;
import java.io.Serializable;

/** One term in a kernel, with its derivatives. */
@Transparent
record TermRun(Task task, Placed family, int index) implements Partials {
  /** In {@link Task#reads}, where a term does not come to that read. */
  static final int UNREAD = -1;

  /**
   * What a launch does with each term.
   *
   * @param reads for each first derivative, the model's variable
   */
  record Task(int model, F64Array x, I32Array reads, Results results) {}

  /** Where the results go. The kind decides what the kernel computes. */
  sealed interface Results {}

  record Values(F64Array values) implements Results {}

  record Slopes(F64Array slopes) implements Results {}

  record Curvatures(Weights weights, F64Array curvatures) implements Results {}

  /**
   * Fills the reads in place of checking them.
   *
   * @param forms for each family, its numbers of variables and of pairs, and then each pair
   */
  record Structure(I32Array forms) implements Results {}

  interface Weights extends Serializable {
    double of(int term);
  }

  void run() {
    switch (task.results) {
      case Values(F64Array values) ->
          values.set(family.firstTerm() + index, Intrinsics.differentiate(this, 0));
      case Slopes _ -> Intrinsics.differentiate(this, 1);
      case Curvatures _, Structure _ -> Intrinsics.differentiate(this, 2);
    }
  }

  static double read(int model, int variable) {
    TermRun run = Intrinsics.enclosing(TermRun.class);
    if (run == null || run.task.model != model)
      throw new IllegalStateException(
          "A variable has a value only in a term of its own model. After a solve, use valuesIn");
    int number = Intrinsics.variableNumber(run, variable);
    int place = run.family.slope(run.index, number);
    if (run.task.results instanceof Structure) run.task.reads.set(place, variable);
    else if (run.task.reads.get(place) != variable)
      throw new IllegalStateException(
          "Term "
              + run.index
              + " reads a variable that it did not read at the start. Read the variables before"
              + " branching on their values, and keep the data that picks them unchanged");
    return Intrinsics.variable(run, number, run.task.x.get(variable));
  }

  @Override
  public double value() {
    return family.term().at(index);
  }

  @Override
  public void first(int variable, double derivative) {
    if (task.results instanceof Slopes(F64Array slopes))
      slopes.set(family.slope(index, variable), derivative);
    if (task.results instanceof Structure(I32Array forms) && index == 0)
      forms.set(family.family(), 0, variable + 1);
  }

  @Override
  public void second(int pair, int row, int column, double derivative) {
    if (task.results instanceof Curvatures(Weights weights, F64Array curvatures)) {
      double weight = weights.of(family.firstTerm() + index);
      // An entry stands for its mirror image too, unless the two reads meet on the diagonal.
      if (row != column && variable(row) == variable(column)) weight *= 2;
      curvatures.set(family.curvature(index, pair), weight == 0 ? 0 : weight * derivative);
    }
    if (task.results instanceof Structure(I32Array forms) && index == 0) {
      forms.set(family.family(), 1, pair + 1);
      forms.set(family.family(), 2 + pair, row * MAX_VARIABLES + column);
    }
  }

  private int variable(int number) {
    return task.reads.get(family.slope(index, number));
  }
}
