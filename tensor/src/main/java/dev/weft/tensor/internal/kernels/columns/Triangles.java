package dev.weft.tensor.internal.kernels.columns;

import dev.weft.Const;
import dev.weft.DType;
import dev.weft.DeviceArray;
import dev.weft.I32Array;
import dev.weft.Unchecked;
import dev.weft.internal.tuning.Tuning;

/**
 * Triangular factors. The first two methods are LAPACK's {@code getrf} and {@code getrs}, in place
 * on vectors that hold a matrix for each element of {@code status}.
 */
@Unchecked
public final class Triangles {
  /** The right-hand sides of one block. */
  private static final int SIDES = 16;

  private Triangles() {}

  public static void lu(
      int m, int n, DeviceArray<Object> matrices, I32Array pivots, I32Array status) {
    int steps = Math.min(m, n);
    Columns.launch(
        status.device(),
        status.length(),
        t -> {
          Columns a = new Columns(t, matrices.type(), m);
          long first = (long) t.block() * m * n;
          a.load(matrices, first, m, n);
          int singular = 0;
          for (int step = 0; step < steps; step++) {
            int k = step;
            int best = a.greatest(k, m, k);
            a.alone(() -> pivots.set((long) t.block() * steps + k, best + 1));
            a.exchangeRows(k, best, n);
            Object pivot = a.get(k, k);
            if (a.type.isZero(pivot)) {
              if (singular == 0) singular = k + 1;
              continue;
            }
            a.forRows(
                k + 1,
                m,
                i -> {
                  Object multiple = a.type.divide(a.get(i, k), pivot);
                  a.set(i, k, multiple);
                  a.eliminate(i, multiple, k, k + 1, n);
                });
          }
          a.store(matrices, first, m, n);
          if (t.indexInBlock() == 0) status.set(t.block(), singular);
        });
  }

  /** Overwrites {@code count} right-hand sides of each matrix, or of its transpose. */
  public static void solve(
      int n,
      int count,
      boolean transposed,
      DeviceArray<Object> factors,
      I32Array pivots,
      DeviceArray<Object> sides,
      I32Array status) {
    int runs = Math.ceilDiv(count, SIDES);
    Const<Boolean> turned = Const.of(transposed);
    Columns.launch(
        status.device(),
        status.length() * runs,
        t -> {
          Columns x = new Columns(t, sides.type(), n);
          long matrix = t.block() / runs;
          int side = t.block() % runs * SIDES;
          int width = Math.min(SIDES, count - side);
          x.load(sides, (matrix * count + side) * n, n, width);
          Factors lu = new Factors(factors, matrix * n * n, n, turned.get());
          for (int k = 0; k < n && !turned.get(); k++)
            x.exchangeRows(k, pivots.get(matrix * n + k) - 1, width);
          for (int k = 0; k < n; k++) lu.substitute(x, width, k, turned.get(), k + 1, n);
          for (int k = n - 1; k >= 0; k--) lu.substitute(x, width, k, !turned.get(), 0, k);
          for (int k = n - 1; k >= 0 && turned.get(); k--)
            x.exchangeRows(k, pivots.get(matrix * n + k) - 1, width);
          x.store(sides, (matrix * count + side) * n, n, width);
          if (t.indexInBlock() == 0 && side == 0) status.set(matrix, 0);
        });
  }

  private record Factors(DeviceArray<Object> memory, long first, long n, boolean transposed) {
    Object get(long row, long column) {
      return memory.load(first + (transposed ? row * n + column : column * n + row));
    }

    /** Finishes unknown k, and takes it out of a range of the equations. */
    void substitute(Columns x, int width, int k, boolean divides, int from, int to) {
      if (divides) x.divideRow(k, 0, width, get(k, k));
      x.forRows(from, to, i -> x.eliminate(i, get(i, k), k, 0, width));
    }
  }

  /**
   * Of matrices that lie by rows.
   *
   * @param ordinary gets 1 for each that is positive definite, and needs no scaling
   */
  public static void cholesky(
      int n, DeviceArray<Object> matrices, DeviceArray<Object> lower, I32Array ordinary) {
    Columns.launch(
        ordinary.device(),
        ordinary.length(),
        t -> {
          Columns a = new Columns(t, matrices.type(), n);
          DType<Object> type = a.type;
          a.clear(n);
          boolean sound = a.loadRows(matrices, t.block(), n, 0, n, true);
          int done = 0;
          for (; done < n && type.lessThan(type.zero(), a.get(done, done)); done++) {
            int k = done;
            Object root = type.fromDouble(Math.sqrt(type.toDouble(a.get(k, k))));
            a.lanes.barrier();
            a.forRows(k, n, i -> a.set(i, k, i == k ? root : type.divide(a.get(i, k), root)));
            for (int top = (k + 1) & -Tuning.VECTOR; top < n; top += Tuning.VECTOR) {
              // What this leaves above the diagonal is never read.
              long i = (long) top + t.indexInBlock();
              Object factor = type.negate(a.get(i, k));
              for (long j = k + 1L; j < Math.min(n, top + Tuning.VECTOR); j++)
                a.set(i, j, type.multiplyAdd(factor, a.get(j, k), a.get(i, j)));
            }
            a.lanes.barrier();
          }
          a.storeRows(lower, t.block(), n, n, (i, j) -> j <= i ? a.get(i, j) : type.zero());
          if (t.indexInBlock() == 0) ordinary.set(t.block(), sound && done == n ? 1 : 0);
        });
  }
}
