package dev.weft.sparse.internal.direct;

import dev.weft.DeviceArray;
import dev.weft.Owner;
import dev.weft.sparse.internal.vectors.HostValues;
import org.jspecify.annotations.Nullable;

/** How a kind of factorization chooses its pivots. */
public interface Pivoting {
  /**
   * Null if the matrix is singular.
   *
   * @param values one row of finite values, which {@code onHost} has too
   * @param first whether the pivots may be used many times, so that more effort pays
   * @param owner takes what the pivots hold on the device
   */
  <T> @Nullable Chosen<T> choose(
      DeviceArray<T> values, HostValues onHost, boolean first, Owner owner);

  /**
   * The pivots if they are the same for all values, as Cholesky's are. A bad one then shows that
   * the matrix is not definite.
   */
  default @Nullable Pivots fixed() {
    return null;
  }
}
