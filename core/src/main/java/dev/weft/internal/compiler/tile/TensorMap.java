package dev.weft.internal.compiler.tile;

import dev.weft.internal.compiler.ir.Buffer;
import dev.weft.internal.compiler.ir.Value;

/**
 * What a copy engine must know of a matrix. The host describes it at each launch.
 *
 * @param addressWord the launch word with the buffer's address
 * @param boxBytes the width of what one copy moves, which is also that of its swizzle if it has one
 * @param hasOffsets whether the matrix may start further on in its buffer. A third axis, with a
 *     stride of 16 bytes, then says where
 * @param optional whether the kernel sees for itself if the matrix suits an engine
 */
public record TensorMap(
    int addressWord,
    int elementBytes,
    Value lineLength,
    Value lines,
    Value lineStride,
    int boxBytes,
    int boxLines,
    boolean swizzled,
    boolean hasOffsets,
    boolean optional) {
  /** Coordinates are ints, and a tile may reach past the end. */
  public static final long MAX_EXTENT = (1L << 31) - (1L << 21);

  public static final long MAX_OFFSET = (1L << 31) * Buffer.ALIGNMENT - 1;
  public static final int BYTES = 128;
  static final int MAX_BOX_SIDE = 256;
  static final long MAX_STRIDE = (1L << 40) - 1;

  public long strideBytes(long[] words) {
    return Multiples.evaluate(lineStride, words) * elementBytes;
  }

  public boolean suits(long[] words) {
    long stride = strideBytes(words);
    return stride > 0
        && stride <= MAX_STRIDE
        && stride % Buffer.ALIGNMENT == 0
        && isExtent(Multiples.evaluate(lineLength, words))
        && isExtent(Multiples.evaluate(lines, words));
  }

  private static boolean isExtent(long extent) {
    return extent > 0 && extent <= MAX_EXTENT;
  }
}
