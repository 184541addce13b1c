package dev.weft.sparse;

import java.util.Locale;

/** Why a solve ended. */
public enum SolveStatus {
  /** The true relative residual is within the tolerance. */
  CONVERGED,
  /** The true residual has stopped falling, because of rounding or of too short a GMRES cycle. */
  STAGNATED,
  /** The iterations ran out first. */
  ITERATION_LIMIT,
  /** The method would have to divide by zero, so it does not suit this matrix. */
  BREAKDOWN,
  /** The input held a NaN or an infinity, or the iteration overflowed. */
  NOT_FINITE;

  /** The name in lower case. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
