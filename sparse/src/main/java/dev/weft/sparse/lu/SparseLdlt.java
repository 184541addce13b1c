package dev.weft.sparse.lu;

import dev.weft.DType;
import dev.weft.Scope;
import dev.weft.sparse.CsrMatrix;
import dev.weft.sparse.HostMatrix;
import dev.weft.sparse.internal.direct.Factors;
import dev.weft.sparse.internal.direct.Transfers;
import dev.weft.sparse.internal.direct.supernodal.SupernodalPivots;
import dev.weft.sparse.internal.direct.symmetric.InertiaCheck;
import dev.weft.sparse.internal.direct.symmetric.LdltPivoting;
import dev.weft.sparse.internal.pattern.HostPattern;
import dev.weft.sparse.internal.vectors.HostValues;
import dev.weft.sparse.internal.vectors.Numbers;
import dev.weft.sparse.internal.vectors.Scalar;
import java.util.Arrays;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/**
 * The LDLᵀ factors, with 1 x 1 and 2 x 2 pivots, of a sparse matrix that is symmetric, or Hermitian
 * if it is complex. It need not be definite. {@link DirectSolver} tells how they are used.
 *
 * @param <T> the type of an element
 */
public final class SparseLdlt<T> extends DirectSolver<T> {
  private SparseLdlt(CsrMatrix<T> matrix, LuOptions options) {
    super(
        "LDLT",
        matrix,
        options,
        (pattern, settings, _) ->
            LdltPivoting.of(pattern, matrix.values(), settings.pivotThreshold()));
  }

  /**
   * Analyses and factors a matrix, which it does not need afterwards. A singular one is no error:
   * see {@link #status}. It waits for the device.
   *
   * @param matrix has both of its triangles. Later values must be symmetric too
   * @throws IllegalArgumentException if the matrix is not square and symmetric, the mode does not
   *     suit its device or needs an absent GPU, or the factors do not fit the device's memory
   */
  public static <T> SparseLdlt<T> factor(CsrMatrix<T> matrix, LuOptions options) {
    return new SparseLdlt<>(matrix, options);
  }

  /**
   * The signs of the eigenvalues of the present values. A few solves confirm them, and if those
   * fail it factors afresh. It waits for the device.
   *
   * @return nothing if the values are not finite, or are singular or so near to it that rounding
   *     could change a sign. {@link #inertia(double)} can count those
   */
  public Optional<Inertia> inertia() {
    do {
      if (status() != LuStatus.SOLVED) break;
      Factors<T> factors = system.requireFactors();
      SupernodalPivots pivots = (SupernodalPivots) factors.pivots;
      if (InertiaCheck.holds(
          structure,
          system.values(),
          factors.slots,
          factors.substitution(false),
          pivots.scales())) {
        int negative = pivots.negativePivots(factors.slots);
        return Optional.of(new Inertia(size() - negative, negative));
      }
    } while (system.chooseAgain());
    return Optional.empty();
  }

  /**
   * The inertia of the present values, with the eigenvalues between {@code -tolerance} and {@code
   * tolerance} counted as zero. It works for a singular matrix too. It analyses and factors the
   * matrix shifted by each of those, in double precision and in memory of its own, and confirms
   * both counts. It waits for the device.
   *
   * @return nothing if the values are not finite, or an eigenvalue is so near to either limit that
   *     rounding could take it across
   * @throws IllegalArgumentException unless the tolerance is positive and finite, or if the values
   *     are not symmetric, or the further factors do not fit the device's memory
   */
  public Optional<Inertia> inertia(double tolerance) {
    if (!(tolerance > 0 && Double.isFinite(tolerance)))
      throw new IllegalArgumentException(
          "The tolerance must be positive and finite, not " + tolerance);
    checkOpen();
    HostValues values = Transfers.download(system.values());
    if (!values.allFinite()) return Optional.empty();
    return inertia(Numbers.wide(system.values().type()), values, tolerance);
  }

  private <W> Optional<Inertia> inertia(DType<W> wide, HostValues values, double tolerance) {
    try (var _ = Scope.open()) {
      SparseLdlt<W> ldlt = factor(shifted(wide, values, -tolerance), LuOptions.defaults());
      Inertia above = ldlt.inertia().orElse(null);
      if (above == null) return Optional.empty();
      ldlt.refactor(shifted(wide, values, tolerance).values());
      return ldlt.inertia()
          .map(
              below ->
                  new Inertia(
                      above.positive(), below.negative(), above.negative() - below.negative()));
    }
  }

  /** The matrix plus a multiple of the identity. */
  private <W> CsrMatrix<W> shifted(DType<W> wide, HostValues values, double shift) {
    HostPattern pattern = structure.rows;
    int n = size();
    int count = pattern.entries() + n;
    int[] rows = new int[count];
    int[] columns = Arrays.copyOf(pattern.indices, count);
    for (int row = 0; row < n; row++) {
      Arrays.fill(rows, pattern.starts[row], pattern.starts[row + 1], row);
      rows[pattern.entries() + row] = columns[pattern.entries() + row] = row;
    }
    IntFunction<Scalar> value = k -> k < pattern.entries() ? values.get(k) : Scalar.of(shift);
    double[] real = IntStream.range(0, count).mapToDouble(k -> value.apply(k).re()).toArray();
    double[] imaginary = IntStream.range(0, count).mapToDouble(k -> value.apply(k).im()).toArray();
    HostMatrix sum =
        wide.isComplex()
            ? HostMatrix.ofComplexTriplets(n, n, rows, columns, real, imaginary)
            : HostMatrix.ofTriplets(n, n, rows, columns, real);
    return CsrMatrix.of(device(), wide, sum);
  }

  @Override
  public SparseLdlt<T> keep() {
    super.keep();
    return this;
  }
}
