package dev.weft.tensor.internal.kernels.columns;

import dev.weft.DType;
import dev.weft.DeviceArray;
import dev.weft.I32Array;
import dev.weft.KernelThread;
import dev.weft.Kernels;
import dev.weft.Unchecked;
import org.jspecify.annotations.Nullable;

/**
 * The QR factors of tall matrices with LAPACK's signs, and what follows from them. Each array holds
 * a matrix by rows for each element of {@code ordinary}. Those that are null are not wanted.
 *
 * @param sides so many right-hand sides, of which {@code solutions} are the least-squares ones
 * @param inverse that of R
 * @param condition the bound on the product of the Frobenius norms of R and its inverse
 * @param ordinary gets 1 if the results hold: nothing needed scaling, and that bound was kept
 */
@Unchecked
public record QrSolutions(
    int m,
    int n,
    int count,
    DeviceArray<Object> matrices,
    @Nullable DeviceArray<Object> sides,
    @Nullable DeviceArray<Object> q,
    @Nullable DeviceArray<Object> r,
    @Nullable DeviceArray<Object> inverse,
    @Nullable DeviceArray<Object> solutions,
    double condition,
    I32Array ordinary) {
  public static boolean fit(DType<?> type, long m, long n, long count) {
    return m >= n && Columns.fit(type, m, 2 * n + count + Reflector.GROUP + 2);
  }

  public void launch() {
    Columns.launch(ordinary.device(), ordinary.length(), this::run);
  }

  /** The matrix and its sides are followed by zeros, R's inverse, a reflection and its factors. */
  private int inverseColumn() {
    return n + count + Reflector.GROUP;
  }

  private int vectorColumn() {
    return inverseColumn() + n;
  }

  private void run(KernelThread t) {
    Columns a = new Columns(t, matrices.type(), m);
    DType<Object> type = a.type;
    long number = t.block();
    a.clear(vectorColumn() + 1);
    Reflector reflector = new Reflector(a, vectorColumn());
    boolean sound = a.loadRows(matrices, number, m, 0, n, false);
    if (sides != null) {
      sound &= a.loadRows(sides, number, m, n, count, false);
      for (int j = n; j < n + count; j++) {
        Object greatest = a.get(a.greatest(0, m, j), j);
        sound &= type.isZero(greatest) || a.isClearOfZero(greatest);
      }
    }
    for (int k = 0; k < n; k++) {
      reflector.eliminate(k, m, n + count);
      sound &= a.isClearOfZero(a.get(k, k));
    }
    if (r != null) a.storeRows(r, number, n, n, (i, j) -> i <= j ? a.get(i, j) : type.zero());
    if (inverse != null || solutions != null) sound &= substitute(a);
    if (inverse != null)
      a.storeRows(inverse, number, n, n, (i, j) -> a.get(i, inverseColumn() + j));
    if (solutions != null) a.storeRows(solutions, number, n, count, (i, j) -> a.get(i, n + j));
    if (q != null) {
      reflector.formQ(m, n);
      a.storeRows(q, number, m, n, a::get);
    }
    if (t.indexInBlock() == 0) ordinary.set(number, sound ? 1 : 0);
  }

  /** Solves with R for the sides and the identity, and says whether R is far from singular. */
  private boolean substitute(Columns a) {
    int first = inverseColumn();
    a.alone(
        () -> {
          for (int k = 0; k < n; k++) a.set(k, first + k, a.type.one());
        });
    for (int step = n - 1; step >= 0; step--) {
      int k = step;
      for (int part = 0; part < 2; part++) {
        Kernels.unroll(1);
        int from = part == 0 ? n : first + k;
        int to = part == 0 ? n + count : first + n;
        a.divideRow(k, from, to, a.get(k, k));
        a.forRows(0, k, i -> a.eliminate(i, a.get(i, k), k, from, to));
      }
    }
    double size = 0;
    double other = 0;
    for (int k = 0; k < n; k++) {
      size += a.sumOfSquares(0, k + 1, k);
      other += a.sumOfSquares(0, k + 1, first + k);
    }
    return Math.sqrt(Math.max(size, other)) < a.limit()
        && Math.sqrt(size) * Math.sqrt(other) < condition;
  }
}
