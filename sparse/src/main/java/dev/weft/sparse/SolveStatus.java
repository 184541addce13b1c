package dev.weft.sparse;

/** Why a solve ended. */
public enum SolveStatus {
  /** The true relative residual is within the tolerance. */
  CONVERGED,
  /** Rounding keeps the true residual above the tolerance, and more iterations would not help. */
  STAGNATED,
  /** The iterations ran out first. */
  ITERATION_LIMIT,
  /** The method cannot go on with this matrix. For CG, it is not symmetric and definite. */
  BREAKDOWN,
  /** The input held a NaN or an infinity, or the iteration overflowed. */
  NOT_FINITE
}
