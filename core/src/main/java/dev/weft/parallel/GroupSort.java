package dev.weft.parallel;

import dev.weft.DType;
import dev.weft.DeviceArray;
import dev.weft.Fn2;
import dev.weft.KernelThread;
import dev.weft.Kernels;
import dev.weft.Lanes;
import dev.weft.Unchecked;

/**
 * Stable sorts inside a kernel, of one value for each thread, by any comparison. They are
 * collective: every thread of the group makes the same call.
 *
 * {@snippet :
 * float ordered = GroupSort.inLanes(t.lanes(32), DType.F32, x.get(t.index()), (a, b) -> a < b);
 * }
 *
 * <p>The comparison says whether its first argument comes strictly before its second. If it is not
 * a consistent order, as {@code <} is not among NaNs, the results are unspecified.
 */
@Unchecked
public final class GroupSort {
  private GroupSort() {}

  /** Sorts the lanes' values, and gives each lane the one that belongs at its rank. */
  public static <T> T inLanes(Lanes lanes, DType<T> type, T value, Fn2<T, T, Boolean> before) {
    // A bitonic network, which the ranks that the values came from make stable.
    int origin = lanes.rank();
    for (int run = 2; run <= lanes.width(); run *= 2) {
      Kernels.unroll();
      for (int distance = run / 2; distance > 0; distance /= 2) {
        Kernels.unroll();
        int partner = distance == run / 2 ? run - 1 : distance;
        T other = lanes.shuffleXor(type, value, partner);
        int otherOrigin = lanes.shuffleXor(origin, partner);
        boolean otherFirst = precedes(other, value, otherOrigin < origin, before);
        if (otherFirst == ((lanes.rank() & distance) == 0)) {
          value = other;
          origin = otherOrigin;
        }
      }
    }
    return value;
  }

  /**
   * Sorts the block's values, and gives each thread the one that belongs at its index. The block
   * may have any size. Each place that calls this takes a shared array of that many values.
   */
  public static <T> T inBlock(KernelThread t, DType<T> type, T value, Fn2<T, T, Boolean> before) {
    Lanes wave = t.wave();
    DeviceArray<T> runs = t.shared(type, t.blockSize());
    int index = t.indexInBlock();
    value = inLanes(wave, type, value, before);
    runs.store(index, value);
    // Two runs merge as each value finds how many of the other run come before it.
    for (int run = wave.width(); run < t.blockSize(); run *= 2) {
      t.barrier();
      value = runs.load(index);
      int otherStart = Math.min((index & -run) ^ run, t.blockSize());
      int low = otherStart;
      int high = Math.min(otherStart + run, t.blockSize());
      while (low < high) {
        int middle = (low + high) >>> 1;
        if (precedes(runs.load(middle), value, otherStart < index, before)) low = middle + 1;
        else high = middle;
      }
      t.barrier();
      runs.store((index & ~run) + low - otherStart, value);
    }
    t.barrier();
    return runs.load(index);
  }

  private static <T> boolean precedes(T a, T b, boolean winsTies, Fn2<T, T, Boolean> before) {
    return winsTies ? !before.apply(b, a) : before.apply(a, b);
  }
}
