package dev.weft.fem;

import java.io.Serializable;

/**
 * What stands under the integral of a linear form. It runs in kernels.
 *
 * @param <V> {@link ScalarValue} or {@link VectorValue}
 */
@FunctionalInterface
public interface LinearForm<V> extends Serializable {
  /** The integrand at a point. It must be linear in the test function v. */
  double at(Sample p, V v);
}
