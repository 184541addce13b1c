package dev.weft.sparse.internal.direct.supernodal;

import dev.weft.DeviceArray;
import dev.weft.Unchecked;

/**
 * A supernode's rows of U as a dense matrix, in a kernel. A panel's square keeps the matrix's
 * values above its diagonal, where several blocks read them, and has its part of U mirrored below.
 *
 * @param first the number of its first pivot
 * @param length its columns: {@code width} pivots, and then the border
 * @param borderStart where that starts among all borders
 */
@Unchecked
record Front<T>(
    DeviceArray<T> slots, int first, int width, int length, int stride, int borderStart) {
  T get(int row, int column) {
    return slots.load(row * stride + column);
  }

  void set(int row, int column, T value) {
    slots.store(row * stride + column, value);
  }

  DeviceArray<T> rows(int from, int to) {
    return slots.slice((long) from * stride, (long) to * stride).reshape(to - from, stride);
  }
}
