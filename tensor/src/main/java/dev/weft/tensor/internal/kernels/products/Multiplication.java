package dev.weft.tensor.internal.kernels.products;

import dev.weft.tensor.internal.kernels.Program;

/** How a lazy product is computed from its two operands, once it is needed. */
public interface Multiplication {
  /** Whether its kernel can go on to this epilogue. */
  boolean takesEpilogue(Program epilogue);

  /** The way that rounds a product alone as this one does before an epilogue. */
  default Multiplication asWithEpilogue() {
    return this;
  }

  /** Launches the work. The caller has a scope. */
  void compute(Factor left, Factor right, Output output);
}
