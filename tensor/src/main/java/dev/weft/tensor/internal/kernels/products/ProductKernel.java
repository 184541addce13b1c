package dev.weft.tensor.internal.kernels.products;

import dev.weft.tensor.internal.kernels.Program;

/** Weft's own ways to multiply. */
public enum ProductKernel implements Multiplication {
  DIRECT,
  /** One of the factors must have at most {@link #FEW_LINES}. */
  SKINNY,
  TILED;

  public static final int FEW_LINES = 8;

  /** A program that can fault would cost tiles their pipeline. */
  @Override
  public boolean takesEpilogue(Program epilogue) {
    return this != TILED || epilogue.isShort();
  }

  @Override
  public void compute(Factor left, Factor right, Output output) {
    switch (this) {
      case DIRECT -> DirectProduct.compute(left, right, output);
      case SKINNY -> SkinnyProduct.compute(left, right, output);
      case TILED -> TiledProduct.compute(left, right, output);
    }
  }
}
