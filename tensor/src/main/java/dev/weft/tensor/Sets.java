package dev.weft.tensor;

import dev.weft.tensor.internal.sorting.SetOps;

/**
 * Tensors of real numbers as sets. The results are ascending vectors, and the calls wait for their
 * length. All NaNs are one element of {@link #unique} and {@link #union}, but none is in another
 * set.
 *
 * <p>Integers whose range is at most twice their number are looked up in a table, and others are
 * sorted. {@link #isIn} makes a hash table of 16 bytes for each element of the set. A CPU also
 * marks integers in a table of up to 2 bytes for each element of both tensors.
 */
public final class Sets {
  private Sets() {}

  /** The distinct elements. */
  public static Tensor unique(Tensor x) {
    return new Tensor(SetOps.unique(x.value));
  }

  /** The distinct elements as keys, and the number of times that each occurs as i64 values. */
  public static Keyed counts(Tensor x) {
    return new Keyed(SetOps.counts(x.value));
  }

  /** The elements that are in either. */
  public static Tensor union(Tensor a, Tensor b) {
    return new Tensor(SetOps.union(a.value, b.value));
  }

  /** The elements that are in both. */
  public static Tensor intersection(Tensor a, Tensor b) {
    return new Tensor(SetOps.intersection(a.value, b.value));
  }

  /** The elements of {@code a} that are not in {@code b}. */
  public static Tensor difference(Tensor a, Tensor b) {
    return new Tensor(SetOps.difference(a.value, b.value));
  }

  /**
   * Whether each element of {@code x} is in a set. It has the shape of {@code x}, and does not
   * wait.
   */
  public static Tensor isIn(Tensor x, Tensor set) {
    return new Tensor(SetOps.isIn(x.value, set.value));
  }
}
