package dev.weft.tensor.internal.kernels.products;

import dev.weft.tensor.internal.kernels.Program;

/** The ways to multiply real floats in the vectors of a CPU. */
public enum VectorProduct implements Multiplication {
  PACKED,
  /** For a few rows or columns, and for tiny matrices. */
  STREAMED;

  /** A pass over results that are in the cache is cheap, and a kernel for each epilogue is not. */
  @Override
  public boolean takesEpilogue(Program epilogue) {
    return false;
  }

  @Override
  public void compute(Factor left, Factor right, Output output) {
    if (this == PACKED && !isThinLayer(left, right)) PackedProduct.compute(left, right, output);
    else StreamedProduct.compute(left, right, output);
  }

  /**
   * Some rows times the long rows of a plain matrix, which would cost more to transpose than to
   * use.
   */
  private static boolean isThinLayer(Factor left, Factor right) {
    return left.lines() <= 32
        && left.depth() >= 512
        && left.axes().depths().rank() == 1
        && right.axes().depths().rank() == 1
        && left.runsAlongDepth()
        && right.runsAlongDepth();
  }
}
