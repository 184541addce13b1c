package dev.weft.sparse.lu;

import java.util.Locale;

/** How a factorization or a solve ended. */
public enum LuStatus {
  /** The matrix has factors, and a solution is within the tolerance. */
  SOLVED,
  /** The matrix is singular, or within rounding of that once it is scaled. x is all NaN. */
  SINGULAR,
  /** The matrix, the right-hand side or the solution holds a NaN or an infinity. x is all NaN. */
  NOT_FINITE,
  /** Even fresh pivots and refinement leave x above the tolerance. */
  INACCURATE,
  /** A {@link SparseCholesky} met a pivot that is not positive beyond rounding. x is all NaN. */
  NOT_DEFINITE;

  /** The name in lower case. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
