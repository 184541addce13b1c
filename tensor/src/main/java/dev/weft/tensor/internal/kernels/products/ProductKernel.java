package dev.weft.tensor.internal.kernels.products;

import dev.weft.tensor.internal.kernels.Program;

/** Weft's own ways to multiply. */
public enum ProductKernel implements Multiplication {
  DIRECT,
  /** One of the factors must have at most {@link #FEW_LINES}. */
  SKINNY,
  TILED,
  /** Tiles of the {@link Pieces} of f32. */
  IN_PIECES;

  public static final int FEW_LINES = 8;

  /** A program that can fault would cost tiles their pipeline. */
  @Override
  public boolean takesEpilogue(Program epilogue) {
    return this == DIRECT || this == SKINNY || epilogue.isShort();
  }

  @Override
  public void compute(Factor left, Factor right, Output output) {
    switch (this) {
      case DIRECT -> DirectProduct.compute(left, right, output);
      case SKINNY -> SkinnyProduct.compute(left, right, output);
      case TILED, IN_PIECES -> TiledProduct.compute(left, right, output, this == IN_PIECES);
    }
  }
}
