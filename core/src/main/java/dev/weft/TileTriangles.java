package dev.weft;

import dev.weft.internal.lang.Transparent;

/** Cholesky's factorization and triangular solves, one column at a time by the whole block. */
@Transparent
final class TileTriangles {
  private TileTriangles() {}

  static <T> boolean factor(SharedTile<T> a) {
    DType<T> type = a.type;
    KernelThread t = a.thread;
    int size = check(a, a);
    for (int k = 0; k < size; k++) {
      double pivot = type.real(a.read(k, k));
      if (!(pivot > 0 && pivot < Double.POSITIVE_INFINITY)) return false;
      T root = type.fromDouble(Math.sqrt(pivot));
      t.barrier();
      for (int i = t.indexInBlock(); i < size; i += t.blockSize())
        a.write(i, k, i < k ? type.zero() : i == k ? root : type.divide(a.read(i, k), root));
      t.barrier();
      for (int at = (k + 1) * size + t.indexInBlock(); at < size * size; at += t.blockSize()) {
        int i = at / size;
        int j = at % size;
        if (j > k && j <= i)
          a.write(
              i,
              j,
              type.subtract(
                  a.read(i, j), type.multiply(a.read(i, k), type.conjugate(a.read(j, k)))));
      }
      t.barrier();
    }
    return true;
  }

  static <T> void solve(SharedTile<T> a, SharedTile<T> sides, boolean lower, boolean conjugate) {
    DType<T> type = a.type;
    KernelThread t = a.thread;
    int size = check(a, sides);
    int width = sides.columns;
    t.barrier();
    for (int step = 0; step < size; step++) {
      int k = lower ? step : size - 1 - step;
      for (int j = t.indexInBlock(); j < width; j += t.blockSize())
        sides.write(k, j, type.divide(sides.read(k, j), entry(a, k, k, conjugate)));
      t.barrier();
      for (int at = t.indexInBlock(); at < (size - 1 - step) * width; at += t.blockSize()) {
        int i = (lower ? k + 1 : 0) + at / width;
        int j = at % width;
        sides.write(
            i,
            j,
            type.subtract(
                sides.read(i, j), type.multiply(entry(a, i, k, conjugate), sides.read(k, j))));
      }
      t.barrier();
    }
  }

  private static <T> T entry(SharedTile<T> a, int row, int column, boolean conjugate) {
    return conjugate ? a.type.conjugate(a.read(row, column)) : a.read(row, column);
  }

  private static int check(SharedTile<?> a, SharedTile<?> sides) {
    if (!a.type.isFloatingPoint() && !a.type.isComplex())
      throw new IllegalArgumentException(
          "A tile of " + a.type + " cannot be factored or solved with");
    if (a.rows != a.columns || sides.rows != a.rows)
      throw new IllegalArgumentException(
          "This needs a square tile and sides with as many rows, not "
              + a.rows
              + " x "
              + a.columns
              + " and "
              + sides.rows);
    return a.rows;
  }
}
