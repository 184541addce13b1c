package dev.weft.optim.modeling;

import java.io.Serializable;

/**
 * A family of terms, one for each index. It runs in kernels, where it reads {@link Variables} and
 * any data that a kernel can capture. It is serializable so that its code can be found.
 *
 * <p>A term reads at most 64 variables. Which ones may depend on its index and its data, but not on
 * the values of variables.
 */
@FunctionalInterface
public interface Term extends Serializable {
  /** The term with this index. */
  double at(int index);
}
