package dev.weft.sparse.lu;

/**
 * How many eigenvalues of a symmetric matrix are positive, negative and zero. Only {@link
 * SparseLdlt#inertia(double)} counts any as zero.
 */
public record Inertia(int positive, int negative, int zero) {
  /** That of a regular matrix. */
  public Inertia(int positive, int negative) {
    this(positive, negative, 0);
  }
}
