package dev.weft.tensor.internal.kernels.products;

import dev.weft.Device;
import dev.weft.internal.tuning.Tuning;
import dev.weft.tensor.internal.kernels.Program;

/** Weft's own ways to multiply. */
public enum ProductKernel implements Multiplication {
  DIRECT,
  /** One of the factors must have at most {@link #FEW_LINES}. */
  SKINNY,
  TILED,
  /** Tiles of the {@link Pieces} of f32. */
  IN_PIECES,
  /** This and the next are for real floats in the vectors of a CPU. */
  PACKED,
  /** For a few rows or columns, and for tiny matrices. */
  STREAMED;

  public static final int FEW_LINES = 8;

  /** Whether the last two suit a device. A graph may be saved for one of another kind. */
  public static boolean runsInVectors(Device device) {
    return Tuning.hasVectors(device) && !device.isRecording();
  }

  /**
   * A program that can fault would cost tiles their pipeline. On a CPU, a pass over results that
   * are still in the cache costs less than translating the kernel again for each epilogue.
   */
  @Override
  public boolean takesEpilogue(Program epilogue) {
    if (this == PACKED || this == STREAMED) return false;
    return this == DIRECT || this == SKINNY || epilogue.isShort();
  }

  @Override
  public void compute(Factor left, Factor right, Output output) {
    switch (this) {
      case DIRECT -> DirectProduct.compute(left, right, output);
      case SKINNY -> SkinnyProduct.compute(left, right, output);
      case PACKED -> PackedProduct.compute(left, right, output);
      case STREAMED -> StreamedProduct.compute(left, right, output);
      case TILED, IN_PIECES -> TiledProduct.compute(left, right, output, this == IN_PIECES);
    }
  }
}
