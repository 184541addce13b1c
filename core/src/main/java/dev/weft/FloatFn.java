package dev.weft;

import java.io.Serializable;

/**
 * A function on {@code float} that a kernel can capture. It is serializable so that its code can be
 * found.
 */
@FunctionalInterface
public interface FloatFn extends Serializable {
  /** Applies the function. */
  float apply(float x);
}
