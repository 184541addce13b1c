package dev.weft.sparse;

/** What an operation does with the pattern of the {@link BlockCsrMatrix} that takes its result. */
public enum Sparsity {
  /** The pattern becomes that of the result. */
  REBUILD,
  /** The pattern stays, and masks the result. This needs no sorting, except of new triplets. */
  KEEP
}
