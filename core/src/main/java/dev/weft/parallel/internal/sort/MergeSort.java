package dev.weft.parallel.internal.sort;

import dev.weft.Device;
import dev.weft.DeviceArray;
import dev.weft.Grid;
import dev.weft.I16Array;
import dev.weft.KernelThread;
import dev.weft.Kernels;
import dev.weft.Unchecked;
import java.io.Serializable;

/**
 * Sorts rows that fit a block's shared memory, which it reads once. Each thread sorts a few keys in
 * registers, and then finds its share of each merge of two runs by a search along the merge path.
 *
 * @param team the threads of a row. A block has as many teams as fit
 */
@Unchecked
public record MergeSort<B>(KeyOrder<B> order, DeviceArray<B> keys, int width, int team) {
  /** It is odd, so that the runs of neighbouring threads start in different banks. */
  private static final int ITEMS = 9;

  private static final int SMALL_BLOCK_SIZE = 256;
  private static final int BLOCK_SIZE = 512;
  private static final long MAX_BLOCKS = 1 << 22;
  public static final int MAX_WIDTH = BLOCK_SIZE * ITEMS;

  /** Up to this width, {@link RankSort} takes fewer instructions. */
  public static final int MAX_RANKED = 32;

  /** A thread's part in a sorted row: every {@code team}-th place from its rank on. */
  private record Share(long row, int rank, int places, I16Array origins) {}

  /** The whole block calls it. */
  private interface Sink extends Serializable {
    void accept(KernelThread t, Share share);
  }

  public static <B> MergeSort<B> of(KeyOrder<B> order, DeviceArray<B> keys, int width) {
    return new MergeSort<>(order, keys, width, Math.ceilDiv(width, ITEMS));
  }

  /** Sorts the keys in place, and moves the values of the same pairs with them. */
  public void inPlace(Pairs<B, ?> pairs) {
    launch(
        (t, share) -> {
          permute(t, share, keys);
          DeviceArray<?> values = pairs.values();
          if (values != null) permute(t, share, values);
        });
  }

  /** Stores the {@code k} first keys of each row, and their columns. */
  public <I> void first(int k, DeviceArray<B> best, DeviceArray<I> columns) {
    launch(
        (_, share) -> {
          for (int place = share.rank; place < Math.min(k, share.places); place += team) {
            int origin = share.origins.get(place);
            best.store(share.row * k + place, keys.load(share.row * width + origin));
            columns.store(share.row * k + place, columns.type().fromLong(origin));
          }
        });
  }

  private void launch(Sink sink) {
    Device device = keys.device();
    int blockSize = team <= SMALL_BLOCK_SIZE ? SMALL_BLOCK_SIZE : BLOCK_SIZE;
    int teams = blockSize / team;
    long rows = keys.length() / width;
    long blocks = Math.ceilDiv(rows, teams);
    for (long done = 0; done < blocks; done += MAX_BLOCKS) {
      long first = done;
      device.launch(
          Grid.of(Math.min(MAX_BLOCKS, blocks - done), blockSize),
          t -> {
            int own = t.indexInBlock() / team;
            long row = (first + t.block()) * teams + own;
            // Threads without a row still pass the barriers.
            int places = own < teams && row < rows ? width : 0;
            int rank = t.indexInBlock() - own * team;
            sink.accept(t, new Share(row, rank, places, sort(t, row, rank, places)));
          });
    }
  }

  /** For each place in the row's order, the column of the key that belongs there. */
  private I16Array sort(KernelThread t, long row, int rank, int places) {
    int room = t.blockSize() * ITEMS;
    int slot = t.indexInBlock() * ITEMS;
    int base = slot - rank * ITEMS;
    int end = Math.min(base + team * ITEMS, room);
    DeviceArray<B> loaded = Kernels.uninitializedLocal(order.bitsType(), ITEMS);
    // The keys that fill up a row lose all ties, and so stay behind it.
    B last = order.last();
    for (int k = 0; k < ITEMS; k++) {
      Kernels.unroll();
      int column = k * team + rank;
      loaded.store(k, column < places ? keys.load(row * width + column) : last);
    }
    Ordinals<?> held = Ordinals.of(order, loaded);
    Ordinals<?> ordinals = held.shared(t, room);
    I16Array origins = t.sharedI16(room);
    for (int k = 0; k < ITEMS; k++) {
      Kernels.unroll();
      // The last team of a block, which has no row, may be short of threads.
      ordinals.set(places > 0 ? base + k * team + rank : slot + k, held.get(k));
    }
    t.barrier();
    int[] from = new int[ITEMS];
    for (int k = 0; k < ITEMS; k++) {
      Kernels.unroll();
      held.set(k, ordinals.get(slot + k));
      from[k] = rank * ITEMS + k;
    }
    sortHeld(held, from);
    for (int threads = 1; threads < team; threads *= 2) {
      for (int k = 0; k < ITEMS; k++) {
        Kernels.unroll();
        ordinals.set(slot + k, held.get(k));
        origins.set(slot + k, (short) from[k]);
      }
      t.barrier();
      int start = base + (rank & -2 * threads) * ITEMS;
      int middle = Math.min(start + threads * ITEMS, end);
      int stop = Math.min(middle + threads * ITEMS, end);
      int a = split(ordinals, start, middle, stop, slot - start);
      int b = middle + slot - a;
      long nextA = ordinals.get(Math.min(a, stop - 1));
      long nextB = ordinals.get(Math.min(b, stop - 1));
      for (int k = 0; k < ITEMS; k++) {
        Kernels.unroll();
        boolean second = takesSecond(a < middle, b < stop, order.less(nextB, nextA));
        int taken = second ? b : a;
        held.set(k, second ? nextB : nextA);
        from[k] = origins.get(taken);
        long next = ordinals.get(Math.min(taken + 1, stop - 1));
        a += second ? 0 : 1;
        b += second ? 1 : 0;
        nextA = second ? nextA : next;
        nextB = second ? next : nextB;
      }
      t.barrier();
    }
    for (int k = 0; k < ITEMS; k++) {
      Kernels.unroll();
      origins.set(slot + k, (short) from[k]);
    }
    t.barrier();
    return origins.slice(base, end);
  }

  @SuppressWarnings("ShortCircuitBoolean") // A branch would cost more than the comparison.
  private static boolean takesSecond(boolean hasFirst, boolean hasSecond, boolean secondIsLess) {
    return hasSecond & (secondIsLess | !hasFirst);
  }

  /** By exchanges of neighbours, which are stable. */
  private void sortHeld(Ordinals<?> held, int[] from) {
    for (int round = 0; round < ITEMS; round++) {
      Kernels.unroll();
      for (int k = round % 2; k + 1 < ITEMS; k += 2) {
        Kernels.unroll();
        long left = held.get(k);
        long right = held.get(k + 1);
        int origin = from[k];
        boolean swaps = order.less(right, left);
        held.set(k, swaps ? right : left);
        held.set(k + 1, swaps ? left : right);
        from[k] = swaps ? from[k + 1] : origin;
        from[k + 1] = swaps ? origin : from[k + 1];
      }
    }
  }

  /** Where a merge stands in the first of two runs, once it has given so many keys. */
  private int split(Ordinals<?> ordinals, int start, int middle, int stop, int given) {
    int low = start + Math.max(0, given - (stop - middle));
    int high = Math.min(start + given, middle);
    int across = middle + start + given - 1;
    while (low < high) {
      Kernels.unroll(1);
      int a = (low + high) >>> 1;
      if (order.less(ordinals.get(across - a), ordinals.get(a))) high = a;
      else low = a + 1;
    }
    return low;
  }

  private <T> void permute(KernelThread t, Share share, DeviceArray<T> array) {
    DeviceArray<T> held = Kernels.uninitializedLocal(array.type(), ITEMS);
    long start = share.row * width;
    for (int k = 0; k < ITEMS; k++) {
      Kernels.unroll();
      int place = k * team + share.rank;
      if (place < share.places) held.store(k, array.load(start + share.origins.get(place)));
    }
    t.barrier();
    for (int k = 0; k < ITEMS; k++) {
      Kernels.unroll();
      int place = k * team + share.rank;
      if (place < share.places) array.store(start + place, held.load(k));
    }
  }
}
