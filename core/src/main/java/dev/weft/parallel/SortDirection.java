package dev.weft.parallel;

/**
 * Which way keys are ordered. Integers are signed. Floats follow {@link Float#compare}: -0.0 is
 * less than 0.0, and all NaNs are equal and greater than infinity.
 */
public enum SortDirection {
  /** The least key first. */
  ASCENDING,
  /** The greatest key first. */
  DESCENDING
}
