package dev.weft;

import java.io.Serializable;

/**
 * A function of an index that a kernel can capture. It is serializable so that its code can be
 * found.
 */
@FunctionalInterface
public interface IndexFn<R> extends Serializable {
  /** Applies the function. */
  R apply(long index);
}
