package dev.weft.sparse.lu;

import dev.weft.sparse.CsrMatrix;
import dev.weft.sparse.internal.direct.Factors;
import dev.weft.sparse.internal.direct.supernodal.SupernodalPivots;
import dev.weft.sparse.internal.direct.symmetric.InertiaCheck;
import dev.weft.sparse.internal.direct.symmetric.LdltPivoting;
import java.util.Optional;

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
   *     could change a sign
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

  @Override
  public SparseLdlt<T> keep() {
    super.keep();
    return this;
  }
}
