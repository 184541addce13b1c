package dev.weft.tensor.internal.kernels.columns;

import dev.weft.DType;
import dev.weft.F64Array;
import dev.weft.Unchecked;
import dev.weft.internal.tuning.Tuning;
import dev.weft.tensor.internal.kernels.batched.Magnitudes;
import org.jspecify.annotations.Nullable;

/**
 * A symmetric tridiagonal or an upper bidiagonal matrix with elements of about 1 at most, which
 * implicit QR steps make diagonal. All lanes go through the same numbers.
 *
 * @param d the diagonal
 * @param e the elements beside it
 */
@Unchecked
record Diagonals(Columns a, int n, F64Array d, F64Array e) {
  private static final int MAX_STEPS_PER_VALUE = 30;

  /** Vectors in the columns from the first on. With no rows, none are wanted. */
  record Basis(int first, int rows) {}

  /** The rotation that takes {@code (x, z)} to {@code (r, 0)}. */
  private record Rotation(double c, double s, double r) {
    static Rotation of(double x, double z) {
      double squares = x * x + z * z;
      if (squares < Double.MIN_NORMAL) return new Rotation(1, 0, x);
      double r = Math.sqrt(squares);
      return new Rotation(x / r, z / r, r);
    }
  }

  void put(F64Array numbers, int k, double value) {
    a.alone(() -> numbers.set(k, value));
  }

  /**
   * False if it did not converge.
   *
   * @param left null if the matrix is symmetric
   */
  boolean diagonalize(@Nullable Basis left, Basis right) {
    double tolerance = Magnitudes.epsilon(a.type) / 2;
    int last = n - 1;
    for (int steps = 0; steps < MAX_STEPS_PER_VALUE * n; steps++) {
      while (last > 0 && Math.abs(e.get(last - 1)) <= tolerance) last--;
      if (last == 0) return true;
      int first = last - 1;
      while (first > 0
          && Math.abs(e.get(first - 1)) > tolerance
          && (left == null || Math.abs(d.get(first)) > tolerance)) first--;
      if (left == null) symmetricStep(first, last, right);
      else if (Math.abs(d.get(first)) <= tolerance) clearRow(first, last, left);
      else bidiagonalStep(first, last, left, right);
    }
    return false;
  }

  /**
   * Wilkinson's: the eigenvalue of a symmetric matrix of order 2 that is nearer its last element.
   */
  private static double shift(double top, double side, double bottom) {
    double half = (top - bottom) / 2;
    return bottom
        - side * side / (half + Math.copySign(Math.sqrt(half * half + side * side), half));
  }

  private void symmetricStep(int first, int last, Basis basis) {
    double x = d.get(first) - shift(d.get(last - 1), e.get(last - 1), d.get(last));
    double z = e.get(first);
    for (int k = first; k < last; k++) {
      Rotation by = Rotation.of(x, z);
      if (k > first) put(e, k - 1, by.r);
      double t = by.s * (d.get(k + 1) - d.get(k)) + 2 * by.c * e.get(k);
      x = by.c * t - e.get(k);
      put(d, k, d.get(k) + by.s * t);
      put(d, k + 1, d.get(k + 1) - by.s * t);
      z = bulge(k + 1, last, by);
      rotate(basis, k, k + 1, by);
    }
    put(e, last - 1, x);
  }

  /** Golub and Kahan's. */
  private void bidiagonalStep(int first, int last, Basis left, Basis right) {
    double above = last - 1 > first ? e.get(last - 2) : 0;
    double top = d.get(last - 1);
    double side = e.get(last - 1);
    double shift =
        shift(top * top + above * above, top * side, d.get(last) * d.get(last) + side * side);
    double x = d.get(first) * d.get(first) - shift;
    double z = d.get(first) * e.get(first);
    for (int k = first; k < last; k++) {
      Rotation across = Rotation.of(x, z);
      if (k > first) put(e, k - 1, across.r);
      double beside = across.c * e.get(k) - across.s * d.get(k);
      double next = across.c * d.get(k + 1);
      Rotation down =
          Rotation.of(across.c * d.get(k) + across.s * e.get(k), across.s * d.get(k + 1));
      x = down.c * beside + down.s * next;
      put(d, k, down.r);
      put(d, k + 1, down.c * next - down.s * beside);
      z = bulge(k + 1, last, down);
      rotate(right, k, k + 1, across);
      rotate(left, k, k + 1, down);
    }
    put(e, last - 1, x);
  }

  /** A zero on the diagonal would stop those steps, so the rest of its row goes into later ones. */
  private void clearRow(int row, int last, Basis left) {
    double rest = e.get(row);
    put(d, row, 0);
    put(e, row, 0);
    for (int k = row + 1; k <= last; k++) {
      Rotation by = Rotation.of(d.get(k), rest);
      put(d, k, by.r);
      rest = -bulge(k, last, by);
      rotate(left, k, row, by);
    }
  }

  /** Rotates an element beside the diagonal, and gives the part that leaves the band. */
  private double bulge(int k, int last, Rotation by) {
    if (k >= last) return 0;
    double old = e.get(k);
    put(e, k, by.c * old);
    return by.s * old;
  }

  private void rotate(Basis basis, int j, int k, Rotation by) {
    DType<Object> type = a.type;
    Object c = type.fromDouble(by.c);
    Object s = type.fromDouble(by.s);
    for (long top = 0; top < basis.rows; top += Tuning.VECTOR) {
      long i = top + a.lanes.rank();
      Object x = a.get(i, basis.first + j);
      Object y = a.get(i, basis.first + k);
      a.set(i, basis.first + j, type.multiplyAdd(c, x, type.multiply(s, y)));
      a.set(i, basis.first + k, type.multiplyAdd(c, y, type.multiply(type.negate(s), x)));
    }
  }
}
