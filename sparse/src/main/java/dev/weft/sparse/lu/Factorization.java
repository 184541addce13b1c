package dev.weft.sparse.lu;

import java.util.Locale;

/** Where the pivots for a set of values came from. */
public enum Factorization {
  /** The host chose them, since there were none yet. */
  FIRST,
  /** They are the earlier ones: only the device worked. */
  REFACTORED,
  /** The host chose them afresh, since an earlier pivot had become too small. */
  SMALL_PIVOT,
  /** The host chose them afresh, since the earlier ones left a large or non-finite residual. */
  LARGE_RESIDUAL;

  /** The name in lower case. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
