package dev.weft.tensor.internal.kernels.columns;

import dev.weft.DType;
import dev.weft.DeviceArray;
import dev.weft.I32Array;
import dev.weft.KernelThread;
import dev.weft.Kernels;
import dev.weft.Unchecked;
import dev.weft.internal.tuning.Tuning;
import dev.weft.tensor.internal.elements.ElementType;
import dev.weft.tensor.internal.kernels.RegisterTile;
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
public record Reflections(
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
  /** The columns that are reflected together. The last ones take some of zeros with them. */
  private static final int GROUP = 4;

  public static boolean fit(DType<?> type, long m, long n, long count) {
    return m >= n && Columns.fit(type, m, 2 * n + count + GROUP + 2);
  }

  public void launch() {
    Columns.launch(ordinary.device(), ordinary.length(), this::run);
  }

  /** The matrix and its sides are followed by zeros, R's inverse, a reflection and its factors. */
  private int inverseColumn() {
    return n + count + GROUP;
  }

  private int vectorColumn() {
    return inverseColumn() + n;
  }

  private void run(KernelThread t) {
    Columns a = new Columns(t, matrices.type(), m);
    DType<Object> type = a.type;
    long number = t.block();
    a.clear(vectorColumn() + 1);
    boolean sound = a.loadRows(matrices, number, m, 0, n, false);
    if (sides != null) {
      sound &= a.loadRows(sides, number, m, n, count, false);
      for (int j = n; j < n + count; j++) {
        Object greatest = a.get(a.greatest(0, m, j), j);
        sound &= type.isZero(greatest) || a.isClearOfZero(greatest);
      }
    }
    for (int k = 0; k < n; k++) {
      step(a, k);
      sound &= a.isClearOfZero(a.get(k, k));
    }
    if (r != null) a.storeRows(r, number, n, n, (i, j) -> i <= j ? a.get(i, j) : type.zero());
    if (inverse != null || solutions != null) sound &= substitute(a);
    if (inverse != null)
      a.storeRows(inverse, number, n, n, (i, j) -> a.get(i, inverseColumn() + j));
    if (solutions != null) a.storeRows(solutions, number, n, count, (i, j) -> a.get(i, n + j));
    if (q != null) {
      for (int k = n - 1; k >= 0; k--) stepBack(a, k);
      a.storeRows(q, number, m, n, a::get);
    }
    if (t.indexInBlock() == 0) ordinary.set(number, sound ? 1 : 0);
  }

  /** Clears column k below the diagonal, and leaves the reflection there. */
  private void step(Columns a, int k) {
    DType<Object> type = a.type;
    double alpha = type.toDouble(a.get(k, k));
    double below = a.sumOfSquares(k + 1, m, k);
    double beta = below == 0 ? alpha : -Math.copySign(Math.sqrt(alpha * alpha + below), alpha);
    Object factor = type.fromDouble((beta - alpha) / beta);
    Object shrink = type.fromDouble(below == 0 ? 0 : 1 / (alpha - beta));
    a.forRows(k + 1, m, i -> a.set(i, k, type.multiply(a.get(i, k), shrink)));
    a.alone(
        () -> {
          a.set(k, k, type.fromDouble(beta));
          a.set(k, vectorColumn() + 1, factor);
        });
    reflect(a, k, factor, n + count);
  }

  /** Replaces reflection k by a column of Q. */
  private void stepBack(Columns a, int k) {
    DType<Object> type = a.type;
    Object factor = a.get(k, vectorColumn() + 1);
    reflect(a, k, factor, n);
    a.forRows(
        0,
        m,
        i -> {
          Object part = i < k ? type.zero() : type.multiply(factor, a.get(i, vectorColumn()));
          a.set(i, k, type.subtract(i == k ? type.one() : type.zero(), part));
        });
  }

  /** Of the columns after k. The vector gets zeros at both ends, so that no lane needs a mask. */
  private void reflect(Columns a, int k, Object factor, int end) {
    DType<Object> type = a.type;
    int vector = vectorColumn();
    int lane = a.lanes.rank();
    int top = k & -Tuning.VECTOR;
    for (int first = top; first < m; first += Tuning.VECTOR) {
      int i = first + lane;
      Object stored = a.get(i, k);
      a.set(i, vector, i > k ? stored : i == k ? type.one() : type.zero());
    }
    RegisterTile tile = new RegisterTile(ElementType.of(type), 1, GROUP);
    for (long next = k + 1; next < end; next += GROUP) {
      long j = next;
      DeviceArray<Object> steps = tile.zeros();
      tile.add(
          steps,
          top,
          m,
          Tuning.VECTOR,
          (_, i) -> a.get(i + lane, vector),
          (c, i) -> a.get(i + lane, j + c));
      Object own = type.negate(type.multiply(factor, tile.total(a.lanes, steps, 0)));
      for (int c = 0; c < GROUP; c++) {
        Kernels.unroll();
        steps.store(c, a.lanes.shuffle(type, own, c));
      }
      for (long i = top; i < m; i += Tuning.VECTOR) {
        Object part = a.get(i + lane, vector);
        for (int c = 0; c < GROUP; c++) {
          Kernels.unroll();
          a.set(i + lane, j + c, type.multiplyAdd(steps.load(c), part, a.get(i + lane, j + c)));
        }
      }
    }
    a.lanes.barrier();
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
