package dev.weft.tensor.internal.kernels.products;

import dev.weft.Const;
import dev.weft.DType;
import dev.weft.Device;
import dev.weft.DeviceArray;
import dev.weft.Kernels;
import dev.weft.Unchecked;
import dev.weft.internal.tuning.Tuning;
import dev.weft.tensor.internal.elements.ElementType;

/** The sums that a CPU keeps in its vector registers while it goes along the depth. */
@Unchecked
record RegisterTile(ElementType type, Const<Integer> height, Const<Integer> width) {
  /** A factor's element for one of the tile's rows or columns. */
  interface Terms {
    Object at(int line, long k);
  }

  RegisterTile(ElementType type, int rows, int columns) {
    this(type, Const.of(rows), Const.of(columns));
  }

  /** How many sums leave room for their factors, where each has so many lanes. */
  static int capacity(Device device, ElementType type, int lanes) {
    int own = device.capabilities().vectorLanes();
    return (own == Tuning.VECTOR ? 24 : 12) * own * Float.BYTES / (lanes * type.bytes());
  }

  int rows() {
    return height.get();
  }

  int columns() {
    return width.get();
  }

  /** By rows, over every {@code step}-th depth of a range. */
  DeviceArray<Object> sum(long from, long to, int step, Terms left, Terms right) {
    DType<Object> boxes = type.boxes();
    DeviceArray<Object> sums = Kernels.local(boxes, rows() * columns());
    DeviceArray<Object> across = Kernels.uninitializedLocal(boxes, columns());
    for (long k = from; k < to; k += step) {
      for (int c = 0; c < columns(); c++) {
        Kernels.unroll();
        across.store(c, right.at(c, k));
      }
      for (int r = 0; r < rows(); r++) {
        Kernels.unroll();
        Object factor = left.at(r, k);
        for (int c = 0; c < columns(); c++) {
          Kernels.unroll();
          int at = r * columns() + c;
          sums.store(at, boxes.multiplyAdd(factor, across.load(c), sums.load(at)));
        }
      }
    }
    return sums;
  }
}
