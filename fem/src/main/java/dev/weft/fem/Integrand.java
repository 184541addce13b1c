package dev.weft.fem;

import java.io.Serializable;

/** A number at each point of a mesh. It runs in kernels. */
@FunctionalInterface
public interface Integrand extends Serializable {
  /** The number at a point. */
  double at(Sample p);
}
