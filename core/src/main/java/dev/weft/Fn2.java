package dev.weft;

import java.io.Serializable;

/**
 * A function of two values that a kernel can capture. It is serializable so that its code can be
 * found.
 */
@FunctionalInterface
public interface Fn2<A, B, R> extends Serializable {
  /** Applies the function. */
  R apply(A a, B b);
}
