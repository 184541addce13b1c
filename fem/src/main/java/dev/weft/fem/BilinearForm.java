package dev.weft.fem;

import java.io.Serializable;

/**
 * What stands under the integral of a bilinear form. It runs in kernels.
 *
 * @param <U> the trial function's {@link ScalarValue} or {@link VectorValue}
 * @param <V> the test function's
 */
@FunctionalInterface
public interface BilinearForm<U, V> extends Serializable {
  /** The integrand at a point. It must be linear in the trial function u and in the test one v. */
  double at(Sample p, U u, V v);
}
