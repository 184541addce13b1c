package dev.weft.optim;

import dev.weft.F64Array;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** One iterate, as a callback sees it. Its text is a line of the log. */
public final class Iteration {
  static final String HEADER =
      " iter        objective  violation  dual error    barrier  regularization       step  trials";

  private final int number;
  private final double objective;
  private final double violation;
  private final double dualError;
  private final double barrier;
  private final double regularization;
  private final double stepLength;
  private final int trials;
  private final boolean corrected;
  private final boolean restoring;

  /** Null after the callback, since the solver goes on to overwrite them. */
  private @Nullable F64Array variables;

  Iteration(
      int number,
      double objective,
      double violation,
      double dualError,
      double barrier,
      double regularization,
      LineSearch search,
      boolean restoring,
      F64Array variables) {
    this.number = number;
    this.objective = objective;
    this.violation = violation;
    this.dualError = dualError;
    this.barrier = barrier;
    this.regularization = regularization;
    this.restoring = restoring;
    this.variables = variables;
    stepLength = search.length;
    trials = search.trials;
    corrected = search.corrected;
  }

  /** The steps so far, so 0 for the start. */
  public int number() {
    return number;
  }

  /** f(x). */
  public double objective() {
    return objective;
  }

  /** The largest distance of a constraint from its slack, which lies within its bounds. */
  public double violation() {
    return violation;
  }

  /** The largest element of the scaled Lagrangian's gradient. */
  public double dualError() {
    return dualError;
  }

  /** The barrier parameter. */
  public double barrier() {
    return barrier;
  }

  /** What was added to the Hessian's diagonal for the last step. */
  public double regularization() {
    return regularization;
  }

  /** The share of the last Newton step that was taken. */
  public double stepLength() {
    return stepLength;
  }

  /** Whether the last step had a second-order correction. The log marks it with {@code c}. */
  public boolean isCorrected() {
    return corrected;
  }

  /** Whether feasibility is being restored. The log marks it with {@code r}. */
  public boolean isRestoring() {
    return restoring;
  }

  /**
   * A copy of x.
   *
   * @throws IllegalStateException if the callback has returned
   */
  public double[] variables() {
    if (variables == null)
      throw new IllegalStateException("An iteration has its variables only during the callback");
    return variables.toArray();
  }

  void expire() {
    variables = null;
  }

  @Override
  public String toString() {
    return String.format(
        Locale.ROOT,
        "%5d%s %15.8e %10.2e %11.2e %10.2e %15.2e %10.2e %7d%s",
        number,
        restoring ? "r" : " ",
        objective,
        violation,
        dualError,
        barrier,
        regularization,
        stepLength,
        trials,
        corrected ? "c" : "");
  }
}
