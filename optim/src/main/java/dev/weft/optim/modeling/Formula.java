package dev.weft.optim.modeling;

import java.io.Serializable;

/** A single term, under the rules of {@link Term}. */
@FunctionalInterface
public interface Formula extends Serializable {
  /** The term's value. */
  double value();
}
