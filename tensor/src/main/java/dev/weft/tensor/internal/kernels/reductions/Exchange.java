package dev.weft.tensor.internal.kernels.reductions;

import static dev.weft.tensor.internal.kernels.reductions.Spread.LANES;

import dev.weft.DeviceArray;
import dev.weft.I32Array;
import dev.weft.KernelThread;
import dev.weft.Kernels;
import dev.weft.MemoryScope;
import dev.weft.Unchecked;
import dev.weft.tensor.internal.kernels.Fold;

/** How the threads of a line come to one total, which each of them gets. */
@Unchecked
final class Exchange {
  private Exchange() {}

  /** Combines the values of a line's threads in a block. All threads of the block must call it. */
  static <A> A inBlock(KernelThread t, Spread spread, Fold<A> fold, A value) {
    int thread = t.indexInBlock();
    if (spread.rows()) {
      A total = inLanes(t, fold, value, 1, Math.min(spread.deep(), LANES));
      int groups = spread.deep() / LANES;
      if (groups <= 1) return total;
      int group = Integer.divideUnsigned(thread, LANES);
      DeviceArray<A> totals =
          shared(t, fold, t.blockSize() / LANES, (thread & (LANES - 1)) == 0, group, total);
      return inLanes(t, fold, totals.load((group & -groups) + (thread & (groups - 1))), 1, groups);
    }
    A total = inLanes(t, fold, value, spread.side(), LANES);
    int width = Math.max(LANES, spread.side());
    int groups = t.blockSize() / width;
    if (groups == 1) return total;
    int own = spread.lineOf(thread);
    int place = Integer.divideUnsigned(thread, width) * spread.side() + own;
    DeviceArray<A> totals =
        shared(t, fold, groups * spread.side(), (thread & (width - 1)) == own, place, total);
    total = totals.load(own);
    for (int group = 1; group < groups; group++) {
      Kernels.unroll();
      total = fold.operator().apply(total, totals.load((long) group * spread.side() + own));
    }
    return total;
  }

  /** Combines the lanes whose ranks differ in the bits from {@code first} up to {@code end}. */
  private static <A> A inLanes(KernelThread t, Fold<A> fold, A value, int first, int end) {
    A total = value;
    for (int bit = first; bit < end; bit *= 2) {
      Kernels.unroll();
      total = fold.operator().apply(total, t.lanes(LANES).shuffleXor(fold.type(), total, bit));
    }
    return total;
  }

  private static <A> DeviceArray<A> shared(
      KernelThread t, Fold<A> fold, int length, boolean writes, int place, A value) {
    DeviceArray<A> values = t.shared(fold.type(), length);
    // An earlier exchange may still be reading it.
    t.barrier();
    if (writes) values.store(place, value);
    t.barrier();
    return values;
  }

  /** Waits for so many blocks to come to a counter, and makes what they wrote visible. */
  static void meet(KernelThread t, I32Array counters, long which, int blocks) {
    t.barrier();
    if (t.indexInBlock() == 0) {
      Kernels.fence(MemoryScope.DEVICE);
      counters.atomicAdd(which, 1);
      while (counters.getAcquire(which) < blocks) {}
    }
    t.barrier();
  }
}
