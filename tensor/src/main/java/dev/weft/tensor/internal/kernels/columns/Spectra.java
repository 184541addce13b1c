package dev.weft.tensor.internal.kernels.columns;

import dev.weft.Const;
import dev.weft.DType;
import dev.weft.DeviceArray;
import dev.weft.F64Array;
import dev.weft.I32Array;
import dev.weft.KernelThread;
import dev.weft.Unchecked;
import dev.weft.tensor.internal.kernels.batched.Magnitudes;
import dev.weft.tensor.internal.kernels.columns.Diagonals.Basis;
import java.util.function.IntToDoubleFunction;
import org.jspecify.annotations.Nullable;

/**
 * The thin SVD of tall matrices, or the eigenpairs of symmetric ones: reflections to {@link
 * Diagonals}, and then rotations. Each array holds a matrix by rows for each element of {@code
 * ordinary}. Those that are null are not wanted.
 *
 * @param symmetric if so, only the lower triangle is read, and the values rise
 * @param right the eigenvectors as columns, or the right singular vectors as rows
 * @param ordinary gets 1 if the results hold: the matrix is far inside the range, and converged
 */
@Unchecked
public record Spectra(
    Const<Boolean> symmetric,
    int m,
    int n,
    DeviceArray<Object> matrices,
    DeviceArray<Object> values,
    @Nullable DeviceArray<Object> left,
    @Nullable DeviceArray<Object> right,
    I32Array ordinary) {
  /** No larger matrix fits. */
  private static final int MAX_ORDER = 256;

  public static boolean fit(DType<?> type, long m, long n) {
    return m >= n && Columns.fit(type, m, 2 * n + Reflector.GROUP + 3);
  }

  public void launch() {
    Columns.launch(ordinary.device(), ordinary.length(), this::run);
  }

  /**
   * The matrix is followed by zeros, the right vectors, a copy of a row, and the reflector's
   * columns.
   */
  private int rightColumn() {
    return n + Reflector.GROUP;
  }

  private void run(KernelThread t) {
    Columns a = new Columns(t, matrices.type(), m);
    long number = t.block();
    a.clear(rightColumn() + n + 3);
    boolean sound = a.loadRows(matrices, number, m, 0, n, symmetric.get());
    Object greatest = a.type.zero();
    for (int j = 0; j < n; j++)
      greatest = a.type.max(greatest, a.abs(a.get(a.greatest(0, m, j), j)));
    sound &= a.isClearOfZero(greatest);
    if (sound) {
      double unit = Magnitudes.powerOfTwo(Math.getExponent(a.type.toDouble(greatest)));
      Diagonals band = new Diagonals(a, n, t.sharedF64(MAX_ORDER), t.sharedF64(MAX_ORDER));
      reduce(a, a.type.fromDouble(1 / unit), band);
      Basis ofLeft = symmetric.get() ? null : new Basis(0, left == null ? 0 : m);
      sound = band.diagonalize(ofLeft, new Basis(rightColumn(), right == null ? 0 : n));
      if (sound) store(a, number, band.d(), unit, t.sharedI32(MAX_ORDER));
    }
    if (t.indexInBlock() == 0) ordinary.set(number, sound ? 1 : 0);
  }

  private void reduce(Columns a, Object scale, Diagonals band) {
    DType<Object> type = a.type;
    int row = rightColumn() + n;
    for (int column = 0; column < n; column++) {
      int j = column;
      a.forRows(
          0,
          m,
          i ->
              a.set(
                  i,
                  j,
                  symmetric.get() && i < j ? a.get(j, i) : type.multiply(a.get(i, j), scale)));
      a.alone(() -> a.set(j, rightColumn() + j, type.one()));
    }
    Reflector reflector = new Reflector(a, row + 1);
    for (int step = 0; step < n; step++) {
      int k = step;
      if (!symmetric.get()) reflector.eliminate(k, m, n);
      band.put(band.d(), k, type.toDouble(a.get(k, k)));
      if (k + 1 == n) break;
      a.forRows(k + 1, n, i -> a.set(i, row, symmetric.get() ? a.get(i, k) : a.get(k, i)));
      Object factor = reflector.make(row, k + 1, n);
      band.put(band.e(), k, type.toDouble(a.get(k + 1, row)));
      if (symmetric.get()) reflector.fromLeft(factor, k + 1, n, k + 1, n);
      reflector.fromRight(factor, 0, k + 1, n, k + 1, m);
      if (right != null) reflector.fromRight(factor, rightColumn(), k + 1, n, 0, n);
    }
    if (left != null) reflector.formQ(m, n);
  }

  /** In the order of the values. A negative singular value turns its right vector around. */
  private void store(Columns a, long number, F64Array d, double unit, I32Array order) {
    DType<Object> type = a.type;
    IntToDoubleFunction key = k -> symmetric.get() ? d.get(k) : -Math.abs(d.get(k));
    a.forRows(
        0,
        n,
        i -> {
          double own = key.applyAsDouble(i);
          int place = 0;
          for (int k = 0; k < n; k++) {
            double other = key.applyAsDouble(k);
            if (other < own || (other == own && k < i)) place++;
          }
          order.set(place, i);
          values.store(number * n + place, type.fromDouble((symmetric.get() ? own : -own) * unit));
        });
    if (left != null) a.storeRows(left, number, m, n, (i, j) -> a.get(i, order.get(j)));
    if (right == null) return;
    a.storeRows(
        right,
        number,
        n,
        n,
        (i, j) -> {
          if (symmetric.get()) return a.get(i, rightColumn() + order.get(j));
          Object part = a.get(j, rightColumn() + order.get(i));
          return d.get(order.get(i)) < 0 ? type.negate(part) : part;
        });
  }
}
