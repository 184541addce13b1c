package dev.weft;

import java.io.Serializable;

/** A function that a kernel can capture. It is serializable so that its code can be found. */
@FunctionalInterface
public interface Fn<A, R> extends Serializable {
  /** Applies the function. */
  R apply(A a);
}
