package dev.weft.optim.modeling;

import dev.weft.optim.Solution;
import java.util.List;
import java.util.function.IntUnaryOperator;

/** Some of a model's constraints. Each is a sum of terms, which must be given bounds. */
public final class Constraints extends Bounded<Constraints> {
  /** Those of all the model's constraints. */
  private final List<Family> families;

  Constraints(int first, int count, List<Family> families) {
    super(first, count);
    this.families = families;
  }

  /** Adds a term to each, at its own index. */
  public Constraints plus(Term term) {
    return plus(count, index -> index, term);
  }

  /**
   * Adds a family of terms, each to one of these constraints. This is how to sum over neighbours,
   * or over many variables.
   *
   * @param constraint gives the constraint's index for a term's. It runs once, on the host
   */
  public Constraints plus(int terms, IntUnaryOperator constraint, Term term) {
    families.add(
        Family.of(
            terms,
            index -> {
              int own = constraint.applyAsInt(index);
              if (own >= 0 && own < count) return first + own;
              throw new IndexOutOfBoundsException(
                  "Term " + index + " is for constraint " + own + ", but there are " + count);
            },
            term));
    return this;
  }

  /** Their {@linkplain Solution#multipliers multipliers} in a solution of their model. */
  public double[] multipliersIn(Solution solution) {
    return partOf(solution.multipliers());
  }
}
