package dev.weft.optim.internal.kkt;

import dev.weft.DType;
import dev.weft.Device;
import dev.weft.F64Array;
import dev.weft.I32Array;
import dev.weft.Unchecked;
import dev.weft.sparse.BlockAlgebra;
import dev.weft.sparse.BlockCsrMatrix;
import dev.weft.sparse.BlockShape;
import dev.weft.sparse.CsrMatrix;
import dev.weft.sparse.Sparsity;
import dev.weft.sparse.internal.pattern.DevicePattern;
import dev.weft.sparse.internal.pattern.HostPattern;
import java.util.stream.IntStream;

/**
 * For K = [W Jᵀ; J -D], the matrix C = W + Jᵀ G J with G = (D + δ)⁻¹. It is what is left when the
 * multipliers are eliminated, after a small δ has made that possible for equalities too.
 */
@Unchecked
final class CondensedMatrix {
  /** How many products it may take for each entry of K. A long row of J makes C dense. */
  private static final int MAX_PRODUCTS = 20;

  /** δ shrinks with a row of J whose square is below 1, down to this share. */
  private static final double LEAST_SQUARE = 1e-8;

  final F64Array values;

  /** The sum of the sizes of each row of K, and a little more. */
  final F64Array norms;

  private final DevicePattern pattern;
  private final F64Array whole;
  private final int n;
  private final F64Array weights;

  /** C is the first n rows of K, times [I; G J]. */
  private final BlockCsrMatrix<Double> left;

  private final BlockCsrMatrix<Double> right;
  private final BlockCsrMatrix<Double> product;

  /**
   * It is freed by its scope.
   *
   * @param host K's pattern, whose rows of J end with their diagonal
   * @param whole K's values, which it reads at each update
   */
  CondensedMatrix(HostPattern host, DevicePattern pattern, F64Array whole, int n) {
    Device device = whole.device();
    int size = host.rows();
    this.pattern = pattern;
    this.whole = whole;
    this.n = n;
    weights = F64Array.zeros(device, size);
    norms = F64Array.zeros(device, size);
    int[] starts = IntStream.rangeClosed(0, size).toArray();
    for (int row = n; row < size; row++) starts[row + 1] = starts[row] + host.length(row) - 1;
    int[] columns = IntStream.range(0, starts[size]).toArray();
    for (int row = n; row < size; row++)
      System.arraycopy(host.indices, host.starts[row], columns, starts[row], host.length(row) - 1);
    int top = host.starts[n];
    left = matrix(size, pattern.starts().slice(0, n + 1L), pattern.indices().slice(0, top));
    try (I32Array rowStarts = I32Array.of(device, starts);
        I32Array indices = I32Array.of(device, columns)) {
      right = matrix(n, rowStarts, indices);
    }
    valuesOf(right).fill(1.0);
    product = BlockAlgebra.product(left, right);
    values = valuesOf(product);
  }

  static boolean isSparse(HostPattern host, int n) {
    double products = 0;
    for (int row = n; row < host.rows(); row++)
      products += (double) host.length(row) * host.length(row);
    return products <= (double) MAX_PRODUCTS * host.entries();
  }

  private static BlockCsrMatrix<Double> matrix(int columns, I32Array starts, I32Array indices) {
    BlockShape shape = BlockShape.of((int) starts.length() - 1, columns, 1, 1);
    return BlockCsrMatrix.ofPattern(DType.F64, shape, starts, indices);
  }

  private static F64Array valuesOf(BlockCsrMatrix<Double> matrix) {
    return (F64Array) matrix.values().reshape(matrix.capacity());
  }

  /**
   * @param shift the share by which C's diagonal is raised
   */
  void update(double delta, double shift) {
    F64Array weighted = valuesOf(right);
    I32Array starts = right.rowStarts();
    whole.device().forEach(norms.length(), row -> weigh(row, delta, weighted, starts.get(row)));
    valuesOf(left).copyFrom(whole.slice(0, left.capacity()));
    BlockAlgebra.multiply(1.0, left, right, 0.0, product, Sparsity.KEEP);
    if (shift == 0) return;
    DevicePattern own = new DevicePattern(n, product.rowStarts(), product.columnIndices());
    whole
        .device()
        .forEach(
            n,
            i -> {
              int diagonal = own.find(i, i);
              values.set(diagonal, values.get(diagonal) * (1 + shift));
            });
  }

  private void weigh(int row, double delta, F64Array weighted, int at) {
    int start = pattern.start(row);
    int last = pattern.end(row) - 1;
    double norm = Math.abs(whole.get(last));
    double square = 0;
    for (int entry = start; entry < last; entry++) {
      norm += Math.abs(whole.get(entry));
      square += whole.get(entry) * whole.get(entry);
    }
    double own = delta * Math.max(LEAST_SQUARE, Math.min(square, 1));
    norms.set(row, norm + own);
    if (row < n) return;
    double weight = 1 / (own - whole.get(last));
    weights.set(row, weight);
    for (int entry = start; entry < last; entry++)
      weighted.set(at + entry - start, weight * whole.get(entry));
  }

  CsrMatrix<Double> toCsr() {
    return CsrMatrix.of(n, n, product.rowStarts(), product.columnIndices(), values);
  }

  /** C's right-hand side, for a residual of K that has been divided by the norms. */
  void condense(F64Array residual, F64Array condensed) {
    whole
        .device()
        .forEach(
            n,
            row -> {
              double sum = residual.get(row) * norms.get(row);
              // The row ends with its part of Jᵀ, which the diagonal precedes.
              int end = pattern.end(row);
              int first = end;
              while (pattern.index(first - 1) >= n) first--;
              for (int entry = first; entry < end; entry++) {
                int other = pattern.index(entry);
                sum +=
                    whole.get(entry) * weights.get(other) * residual.get(other) * norms.get(other);
              }
              condensed.set(row, sum);
            });
  }

  /**
   * Completes a solution whose first n elements solve with C.
   *
   * @param image gets its product with K, divided by the norms
   */
  void expand(F64Array residual, F64Array solution, F64Array image) {
    Device device = whole.device();
    device.forEach(
        solution.length() - n,
        j -> {
          int row = n + j;
          int diagonal = pattern.end(row) - 1;
          double sum = times(row, diagonal, solution);
          double multiplier = weights.get(row) * (sum - residual.get(row) * norms.get(row));
          solution.set(row, multiplier);
          image.set(row, (sum + whole.get(diagonal) * multiplier) / norms.get(row));
        });
    device.forEach(
        n, row -> image.set(row, times(row, pattern.end(row), solution) / norms.get(row)));
  }

  private double times(int row, int end, F64Array vector) {
    double sum = 0;
    for (int entry = pattern.start(row); entry < end; entry++)
      sum += whole.get(entry) * vector.get(pattern.index(entry));
    return sum;
  }
}
