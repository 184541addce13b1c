package dev.weft.tensor.internal.kernels;

import dev.weft.Const;
import dev.weft.DType;
import dev.weft.Device;
import dev.weft.DeviceArray;
import dev.weft.Kernels;
import dev.weft.Lanes;
import dev.weft.Unchecked;
import dev.weft.internal.tuning.Tuning;
import dev.weft.tensor.internal.elements.ElementType;

/** The sums that a CPU keeps in its vector registers while it goes along the depth. */
@Unchecked
public record RegisterTile(ElementType type, Const<Integer> height, Const<Integer> width) {
  /** A factor's element for one of the tile's rows or columns. */
  public interface Terms {
    Object at(int line, long k);
  }

  public RegisterTile(ElementType type, int rows, int columns) {
    this(type, Const.of(rows), Const.of(columns));
  }

  /** How many sums leave room for their factors, where each has so many lanes. */
  public static int capacity(Device device, ElementType type, int lanes) {
    int own = device.capabilities().vectorLanes();
    return (own == Tuning.VECTOR ? 24 : 12) * own * Float.BYTES / (lanes * type.bytes());
  }

  public int rows() {
    return height.get();
  }

  public int columns() {
    return width.get();
  }

  /** Sums by rows, which start from zero. */
  public DeviceArray<Object> zeros() {
    return Kernels.local(type.boxes(), rows() * columns());
  }

  /** Adds the products at every {@code step}-th depth of a range. */
  public void add(DeviceArray<Object> sums, long from, long to, int step, Terms left, Terms right) {
    for (long k = from; k < to; k += step) add(sums, k, left, right);
  }

  /** Those at one depth. */
  public void add(DeviceArray<Object> sums, long k, Terms left, Terms right) {
    DType<Object> boxes = type.boxes();
    DeviceArray<Object> across = Kernels.uninitializedLocal(boxes, columns());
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

  /**
   * Adds up the lanes of a row's sums, of which there are a power of two. Each lane gets the total
   * for the column that the low bits of its number name.
   */
  public Object total(Lanes lanes, DeviceArray<Object> sums, int row) {
    DType<Object> boxes = type.boxes();
    int first = row * columns();
    for (int level = 0; level < Integer.numberOfTrailingZeros(lanes.width()); level++) {
      Kernels.unroll();
      int bit = 1 << level;
      boolean upper = (lanes.rank() & bit) != 0;
      for (int c = 0; c < columns(); c += 2 * bit) {
        Kernels.unroll();
        Object even = sums.load(first + c);
        Object odd = sums.load(first + c + bit % columns());
        Object other = lanes.shuffleXor(boxes, upper ? even : odd, bit);
        sums.store(first + c, boxes.add(upper ? odd : even, other));
      }
    }
    return sums.load(first);
  }
}
