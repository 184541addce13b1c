package dev.weft.optim;

import java.util.Locale;

/** How an optimization ended. */
public enum SolutionStatus {
  /** The first-order conditions hold to the tolerances. */
  OPTIMAL,
  /** They hold to 100 times the tolerances, and no better point could be found. */
  ACCEPTABLE,
  /** The violation is at a local minimum above the tolerance. Another start may still succeed. */
  INFEASIBLE,
  /** A variable passed 1e20, so the problem is probably unbounded. */
  DIVERGING,
  /** The iterations ran out. */
  ITERATION_LIMIT,
  /** A function is NaN or infinite at the start, or a derivative at an iterate. */
  NOT_FINITE,
  /** No step makes progress. Wrong derivatives are the usual cause. */
  STALLED,
  /** The callback asked to stop. */
  STOPPED;

  /** The name in lower case. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
