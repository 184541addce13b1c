package dev.weft.sparse.lu;

import dev.weft.sparse.CsrMatrix;
import dev.weft.sparse.internal.direct.lu.LuPivoting;
import dev.weft.sparse.internal.direct.lu.LuPivoting.Supernodal;

/**
 * The LU factors of a square sparse matrix. {@link DirectSolver} tells how they are used. Where
 * they are dense, as those of a mesh are, it stores and factors them as dense matrices.
 *
 * @param <T> the type of an element
 */
public final class SparseLu<T> extends DirectSolver<T> {
  SparseLu(CsrMatrix<T> matrix, LuOptions options, Supernodal supernodal) {
    super(
        "LU",
        matrix,
        options,
        (pattern, settings, _) -> new LuPivoting(pattern, settings, supernodal));
  }

  /**
   * Analyses and factors a matrix, which it does not need afterwards. A singular one is no error:
   * see {@link #status}. It waits for the device.
   *
   * @throws IllegalArgumentException if the matrix is not square, the mode does not suit its device
   *     or needs an absent GPU, or the factors would be too large. So can a later call that needs
   *     fresh pivots
   */
  public static <T> SparseLu<T> factor(CsrMatrix<T> matrix, LuOptions options) {
    return new SparseLu<>(matrix, options, Supernodal.WHERE_FASTER);
  }

  @Override
  public SparseLu<T> keep() {
    super.keep();
    return this;
  }
}
