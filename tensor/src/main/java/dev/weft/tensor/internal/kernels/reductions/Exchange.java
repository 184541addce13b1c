package dev.weft.tensor.internal.kernels.reductions;

import static dev.weft.tensor.internal.kernels.reductions.Spread.LANES;

import dev.weft.DType;
import dev.weft.Device;
import dev.weft.DeviceArray;
import dev.weft.I32Array;
import dev.weft.I64Array;
import dev.weft.KernelThread;
import dev.weft.Kernels;
import dev.weft.Lanes;
import dev.weft.Unchecked;
import dev.weft.parallel.internal.scan.Words;
import dev.weft.tensor.internal.kernels.Fold;

/** How the threads of a line come to one total. */
@Unchecked
final class Exchange {
  private Exchange() {}

  /**
   * Combines the values of a line's threads in a block. All threads of the block must call it.
   *
   * @param toAll false if only the first thread of a line needs the total
   */
  static <A> A inBlock(KernelThread t, Spread spread, Fold<A> fold, A value, boolean toAll) {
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
    if (!toAll && thread != own) return total;
    total = totals.load(own);
    for (int group = 1; group < groups; group++) {
      Kernels.unroll();
      total = fold.operator().apply(total, totals.load((long) group * spread.side() + own));
    }
    return total;
  }

  /** Combines the lanes whose ranks differ in the bits from {@code first} up to {@code end}. */
  private static <A> A inLanes(KernelThread t, Fold<A> fold, A value, int first, int end) {
    Lanes lanes = t.lanes(Math.min(LANES, t.blockSize()));
    A total = value;
    for (int bit = first; bit < end; bit *= 2) {
      Kernels.unroll();
      total = fold.operator().apply(total, lanes.shuffleXor(fold.type(), total, bit));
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

  /** A zeroed board with room for so many values, which blocks post for each other. */
  static I64Array board(Device device, DType<?> type, long values) {
    return I64Array.zeros(device, values * Words.count(type));
  }

  /**
   * Combines the totals of a line's blocks, in the order of {@link Spread#ofParts}. All threads of
   * the block must call it, and one group of lanes does the work.
   *
   * @param first the line's place on the board
   */
  static <A> A inTeam(
      KernelThread t, I64Array board, long first, int part, int parts, Fold<A> fold, A own) {
    int thread = t.indexInBlock();
    A total = own;
    if (thread < LANES) {
      if (thread == 0) post(board, first + part, fold.type(), own);
      A posted = await(t.lanes(LANES), board, first + Math.min(thread, parts - 1), fold.type());
      total = fold.operator().apply(fold.identity(), thread < parts ? posted : fold.identity());
      total = inLanes(t, fold, total, 1, LANES);
    }
    return shared(t, fold, 1, thread == 0, 0, total).load(0);
  }

  /** Each word carries its own mark, so that neither side needs a fence. */
  private static <A> void post(I64Array board, long place, DType<A> type, A value) {
    int count = Words.count(type);
    I32Array words = (I32Array) Kernels.local(DType.I32, count);
    Words.at(words, 0, type).store(0, value);
    for (int w = 0; w < count; w++) {
      Kernels.unroll();
      board.setOpaque(place * count + w, Long.MIN_VALUE | Integer.toUnsignedLong(words.get(w)));
    }
  }

  private static <A> A await(Lanes lanes, I64Array board, long place, DType<A> type) {
    int count = Words.count(type);
    I32Array words = (I32Array) Kernels.local(DType.I32, count);
    long marks;
    do {
      marks = -1;
      for (int w = 0; w < count; w++) {
        Kernels.unroll();
        long entry = board.getOpaque(place * count + w);
        words.set(w, (int) entry);
        marks &= entry;
      }
    } while (lanes.any(marks >= 0));
    return Words.at(words, 0, type).load(0);
  }
}
