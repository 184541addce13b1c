package dev.weft.tensor.internal.kernels;

import dev.weft.DType;
import dev.weft.DeviceArray;
import dev.weft.KernelThread;
import dev.weft.Kernels;
import dev.weft.Lanes;
import dev.weft.Unchecked;

/** Transposes a square whose rows are vectors of a CPU, without leaving its registers. */
@Unchecked
public final class LaneSquare {
  private LaneSquare() {}

  /** Each lane names its place in the first row. There is a row for each of the block's threads. */
  public static <T> void transpose(
      KernelThread t,
      DeviceArray<T> source,
      long from,
      int sourcePitch,
      DeviceArray<T> target,
      long to,
      int targetPitch) {
    int side = t.blockSize();
    int lane = t.indexInBlock();
    Lanes lanes = t.lanes(side);
    DType<T> type = source.type();
    DeviceArray<T> rows = Kernels.uninitializedLocal(type, side);
    for (int row = 0; row < side; row++) {
      Kernels.unroll();
      rows.store(row, source.load(from + (long) row * sourcePitch));
    }
    for (int level = 0; level < Integer.numberOfTrailingZeros(side); level++) {
      Kernels.unroll();
      int bit = 1 << level;
      boolean upper = (lane & bit) != 0;
      for (int pair = 0; pair < side / 2; pair++) {
        Kernels.unroll();
        int row = pair + (pair & -bit);
        T first = rows.load(row);
        T second = rows.load(row + bit);
        T other = lanes.shuffleXor(type, upper ? first : second, bit);
        rows.store(row, upper ? other : first);
        rows.store(row + bit, upper ? second : other);
      }
    }
    for (int row = 0; row < side; row++) {
      Kernels.unroll();
      target.store(to + (long) row * targetPitch, rows.load(row));
    }
  }
}
