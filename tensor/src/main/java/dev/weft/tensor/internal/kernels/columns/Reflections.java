package dev.weft.tensor.internal.kernels.columns;

import dev.weft.DType;
import dev.weft.DeviceArray;
import dev.weft.I32Array;
import dev.weft.Unchecked;

/**
 * LAPACK's {@code geqrf} and {@code orgqr}, in place on vectors that hold a matrix for each element
 * of {@code status}.
 */
@Unchecked
public final class Reflections {
  private Reflections() {}

  public static void factor(
      int m, int n, DeviceArray<Object> matrices, DeviceArray<Object> scales, I32Array status) {
    int steps = Math.min(m, n);
    Columns.launch(
        status.device(),
        status.length(),
        t -> {
          Columns a = new Columns(t, matrices.type(), m);
          long first = (long) t.block() * m * n;
          a.load(matrices, first, m, n);
          for (int k = 0; k < steps; k++) {
            Object scale = step(a, m, n, k);
            if (t.indexInBlock() == 0) scales.store((long) t.block() * steps + k, scale);
          }
          a.store(matrices, first, m, n);
          if (t.indexInBlock() == 0) status.set(t.block(), 0);
        });
  }

  /** Replaces so many reflections by the first n columns of their product. */
  public static void formQ(
      int m,
      int n,
      int steps,
      DeviceArray<Object> matrices,
      DeviceArray<Object> scales,
      I32Array status) {
    Columns.launch(
        status.device(),
        status.length(),
        t -> {
          Columns a = new Columns(t, matrices.type(), m);
          DType<Object> type = a.type;
          long first = (long) t.block() * m * n;
          a.load(matrices, first, m, n);
          for (int column = n - 1; column >= 0; column--) {
            int k = column;
            Object scale = k < steps ? scales.load((long) t.block() * steps + k) : type.zero();
            a.alone(() -> a.set(k, k, type.one()));
            reflect(a, m, k, scale, k < steps ? n : 0);
            a.forRows(
                0,
                m,
                i -> {
                  Object part =
                      i < k || k >= steps ? type.zero() : type.multiply(scale, a.get(i, k));
                  a.set(i, k, type.subtract(i == k ? type.one() : type.zero(), part));
                });
          }
          a.store(matrices, first, m, n);
          if (t.indexInBlock() == 0) status.set(t.block(), 0);
        });
  }

  /** Clears column k below the diagonal, leaves the reflection there, and gives its factor. */
  static Object step(Columns a, int m, int n, int k) {
    DType<Object> type = a.type;
    if (k + 1 >= m) return type.zero();
    double below = Math.abs(type.toDouble(a.get(a.greatest(k + 1, m, k), k)));
    if (below == 0) return type.zero();
    // In units of the greatest element, so that no square leaves the range.
    Object unit = type.fromDouble(Math.max(below, Math.abs(type.toDouble(a.get(k, k)))));
    a.lanes.barrier();
    a.forRows(k, m, i -> a.set(i, k, type.divide(a.get(i, k), unit)));
    Object alpha = a.get(k, k);
    double squares = type.toDouble(a.sum(k, m, i -> a.get(i, k), i -> a.get(i, k)));
    Object beta = type.fromDouble(-Math.copySign(Math.sqrt(squares), type.toDouble(alpha)));
    Object gap = type.subtract(alpha, beta);
    a.forRows(k, m, i -> a.set(i, k, i == k ? type.one() : type.divide(a.get(i, k), gap)));
    Object scale = type.negate(type.divide(gap, beta));
    reflect(a, m, k, scale, n);
    a.alone(() -> a.set(k, k, type.multiply(beta, unit)));
    return scale;
  }

  /** Applies the reflection in column k to the later columns. */
  private static void reflect(Columns a, int m, int k, Object scale, int columns) {
    DType<Object> type = a.type;
    for (int column = k + 1; column < columns; column++) {
      int j = column;
      Object step =
          type.negate(type.multiply(scale, a.sum(k, m, i -> a.get(i, k), i -> a.get(i, j))));
      a.forRows(k, m, i -> a.set(i, j, type.multiplyAdd(step, a.get(i, k), a.get(i, j))));
    }
  }
}
