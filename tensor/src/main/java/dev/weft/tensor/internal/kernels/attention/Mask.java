package dev.weft.tensor.internal.kernels.attention;

import dev.weft.DType;
import dev.weft.DeviceArray;
import dev.weft.FastMath;
import dev.weft.I32Array;
import dev.weft.Kernels;
import dev.weft.Unchecked;
import dev.weft.tensor.internal.layout.Extents;
import dev.weft.tensor.internal.layout.Strided;

/**
 * Floats or words of bits for {@code [batch, heads, queries, keys]}, with the keys side by side.
 * The rows of bits are filled up to whole tiles.
 */
@FastMath
@Unchecked
public record Mask(DeviceArray<?> vector, long origin, long perBatch, long perHead, long perQuery) {
  public static Mask of(DeviceArray<?> vector, Strided layout) {
    long[] strides = layout.broadcast(layout.shape()).strides();
    return new Mask(vector, layout.offset(), strides[0], strides[1], strides[2]);
  }

  /** Packs booleans, so that a thread loads few words for a tile. Repeated rows are packed once. */
  public static Mask packed(DeviceArray<Object> booleans, Strided layout) {
    long keys = layout.shape()[3];
    long perKey = layout.strides()[3];
    int words = (int) Math.ceilDiv(keys, Tiling.MAX_SIDE) * (Tiling.MAX_SIDE / Integer.SIZE);
    long[] shape = Extents.with(layout.shape(), 3, words);
    for (int axis = 0; axis < 3; axis++)
      shape[axis] = layout.strides()[axis] == 0 ? 1 : shape[axis];
    int heads = (int) shape[1];
    Mask source = of(booleans, layout);
    I32Array bits = I32Array.uninitialized(booleans.device(), shape[0] * heads, shape[2], words);
    booleans
        .device()
        .forEach(
            shape[0] * heads,
            shape[2],
            words,
            (matrix, query, word) -> {
              long row = source.row(matrix / heads, matrix % heads, query);
              int seen = 0;
              for (int bit = 0; bit < Integer.SIZE; bit++) {
                Kernels.unroll();
                long key = Math.min(word * Integer.SIZE + bit, keys - 1);
                seen |= (Byte) booleans.load(row + key * perKey) != 0 ? 1 << bit : 0;
              }
              bits.set(matrix, query, word, seen);
            });
    return of(bits, Strided.dense(shape));
  }

  boolean adds() {
    return vector.type().isFloatingPoint();
  }

  long row(int batch, int head, int query) {
    return origin + batch * perBatch + head * perHead + query * perQuery;
  }

  float bias(long at) {
    return read(vector, at);
  }

  /** The first key of a tile is a multiple of its width, which is a power of two. */
  boolean shows(long row, int firstKey, int column) {
    int word = ((I32Array) vector).get(row + (firstKey >> 5) + (column >> 5));
    return (word >>> (firstKey + (column & 7)) & 1 << (column & 24)) != 0;
  }

  private static <T> float read(DeviceArray<T> vector, long at) {
    return DType.F32.convert(vector.type(), vector.load(at));
  }
}
