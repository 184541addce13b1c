package dev.weft;

import java.io.Serializable;

/**
 * A function on {@code double} that a kernel can capture. It is serializable so that its code can
 * be found.
 */
@FunctionalInterface
public interface DoubleFn extends Serializable {
  /** Applies the function. */
  double apply(double x);
}
