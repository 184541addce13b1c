package dev.weft.sparse.lu;

import dev.weft.sparse.CsrMatrix;
import dev.weft.sparse.internal.direct.Factors;
import dev.weft.sparse.internal.direct.supernodal.SupernodalPivots;
import dev.weft.sparse.internal.direct.symmetric.CholeskyPivoting;
import java.util.OptionalInt;

/**
 * The Cholesky factor of a sparse positive definite matrix, which is symmetric, or Hermitian if it
 * is complex. {@link DirectSolver} tells how it is used. Its pivots depend on the pattern alone, so
 * it never chooses fresh ones.
 *
 * @param <T> the type of an element
 */
public final class SparseCholesky<T> extends DirectSolver<T> {
  private SparseCholesky(CsrMatrix<T> matrix, LuOptions options) {
    super(
        "Cholesky",
        matrix,
        options,
        (pattern, _, owner) ->
            CholeskyPivoting.analyse(
                pattern, matrix.values(), options.smallestPivot(matrix.type()), owner));
  }

  /**
   * Analyses and factors a matrix, which it does not need afterwards. One that is not definite is
   * no error: see {@link #status} and {@link #failedColumn}. It waits for the device.
   *
   * @param matrix has both of its triangles. Later values must be symmetric too
   * @throws IllegalArgumentException if the matrix is not square and symmetric, the mode does not
   *     suit its device or needs an absent GPU, or the factor does not fit the device's memory
   */
  public static <T> SparseCholesky<T> factor(CsrMatrix<T> matrix, LuOptions options) {
    return new SparseCholesky<>(matrix, options);
  }

  /**
   * If the status is {@link LuStatus#NOT_DEFINITE}, the matrix's column whose pivot was the first
   * to fail, counted from 0. It waits for the device.
   */
  public OptionalInt failedColumn() {
    if (status() != LuStatus.NOT_DEFINITE) return OptionalInt.empty();
    Factors<T> factors = system.requireFactors();
    return OptionalInt.of(((SupernodalPivots) factors.pivots).failedColumn(factors.slots));
  }

  @Override
  public SparseCholesky<T> keep() {
    super.keep();
    return this;
  }
}
