package dev.weft.tensor;

import static dev.weft.tensor.ScalarType.BOOL;
import static dev.weft.tensor.ScalarType.I64;

import dev.weft.Scope;

/**
 * Tensors of real numbers as sets. The results are ascending vectors, and the calls wait for their
 * length. All NaNs are one element of {@link #unique} and {@link #union}, but none is in another
 * set.
 */
public final class Sets {
  private Sets() {}

  /** The distinct elements. */
  public static Tensor unique(Tensor x) {
    return Results.scoped(
        () -> {
          Tensor sorted = Sorting.sort(x.flatten(), 0);
          return sorted.get(Index.of(differsFromNext(sorted))).eval();
        });
  }

  /** The distinct elements as keys, and the number of times that each occurs as i64 values. */
  public static Keyed counts(Tensor x) {
    try (var _ = Scope.open()) {
      Tensor keys = unique(x);
      Tensor sorted = Sorting.sort(x.flatten(), 0);
      Tensor counts = Sorting.upperBound(sorted, keys).subtract(Sorting.lowerBound(sorted, keys));
      return new Keyed(keys.keep(), counts.keep());
    }
  }

  /** The elements that are in either. */
  public static Tensor union(Tensor a, Tensor b) {
    return Results.scoped(() -> unique(Shapes.concatenate(0, a.flatten(), b.flatten())));
  }

  /** The elements that are in both. */
  public static Tensor intersection(Tensor a, Tensor b) {
    return Results.scoped(
        () -> {
          Tensor distinct = unique(a.as(a.type().promote(b.type())));
          return distinct.get(Index.of(isIn(distinct, b)));
        });
  }

  /** The elements of {@code a} that are not in {@code b}. */
  public static Tensor difference(Tensor a, Tensor b) {
    return Results.scoped(
        () -> {
          Tensor distinct = unique(a);
          return distinct.get(Index.of(isIn(distinct, b).not()));
        });
  }

  /**
   * Whether each element of {@code x} is in a set. It has the shape of {@code x}, and does not
   * wait.
   */
  public static Tensor isIn(Tensor x, Tensor set) {
    return Results.scoped(
        () -> {
          if (x.type().isInteger()
              && set.type().isInteger()
              && !x.type().promote(set.type()).isInteger()) {
            // A search in f64 would round. What u64 shares with a signed type is not negative as
            // i64.
            Tensor signed = x.cast(I64);
            return isIn(signed, set.cast(I64)).and(signed.greaterOrEqual(0));
          }
          Tensor sorted = Sorting.sort(set.flatten(), 0);
          Tensor places = Sorting.lowerBound(sorted, x);
          if (set.size() == 0) return Tensors.zeros(x.device(), BOOL, x.shape());
          return Indexing.gather(sorted, places.minimum(set.size() - 1)).equalTo(x);
        });
  }

  /** Marks the last of each run of equal elements in a vector. The caller has a scope. */
  static Tensor differsFromNext(Tensor x) {
    Tensor next = Shapes.roll(x, -1, 0);
    Tensor bothNaN = Elementwise.isNaN(x).and(Elementwise.isNaN(next));
    Tensor last = Tensors.range(x.device(), x.size()).equalTo(x.size() - 1);
    return x.notEqualTo(next).and(bothNaN.not()).or(last);
  }
}
