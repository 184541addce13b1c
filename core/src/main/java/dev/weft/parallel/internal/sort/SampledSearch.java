package dev.weft.parallel.internal.sort;

import dev.weft.Capabilities;
import dev.weft.Device;
import dev.weft.DeviceArray;
import dev.weft.Grid;
import dev.weft.KernelThread;
import dev.weft.Kernels;
import dev.weft.Unchecked;
import dev.weft.internal.tuning.Tuning;

/**
 * Searches a sorted array for many keys. A block keeps evenly spaced samples of it in shared
 * memory, where the scattered loads of the first steps cost a fraction of what they do in a cache.
 * The samples lie level by level, as in a heap, so that those of one step are in different banks.
 *
 * @param upper whether the elements that equal a key count too
 */
@Unchecked
public record SampledSearch<B>(KeyOrder<B> order, DeviceArray<B> sorted, boolean upper) {
  private static final int BLOCK_SIZE = Tuning.SEARCH.blockSize();
  private static final int MAX_LEVELS = 12;
  private static final int KEYS_PER_THREAD = 4;

  /** Whether there are enough keys to pay for each block's samples. */
  public static boolean suits(Device device, long keys) {
    Capabilities can = device.capabilities();
    long blocks = (long) can.multiprocessors() * can.threadsPerMultiprocessor() / BLOCK_SIZE;
    return Tuning.SEARCH.cooperates(device) && keys > blocks << MAX_LEVELS;
  }

  public <I> void find(DeviceArray<B> keys, DeviceArray<I> positions) {
    int levels = Math.min(MAX_LEVELS, 63 - Long.numberOfLeadingZeros(sorted.length() + 1));
    Grid grid = Striding.grid(keys.device(), Math.ceilDiv(keys.length(), BLOCK_SIZE), BLOCK_SIZE);
    keys.device().launch(grid, t -> find(t, levels, keys, positions));
  }

  private <I> void find(KernelThread t, int levels, DeviceArray<B> keys, DeviceArray<I> positions) {
    DeviceArray<B> loaded = Kernels.local(order.bitsType(), KEYS_PER_THREAD);
    Ordinals<?> samples = Ordinals.of(order, loaded).shared(t, 1 << MAX_LEVELS);
    for (int node = 1 + t.indexInBlock(); node < 1 << levels; node += BLOCK_SIZE) {
      int level = 31 - Integer.numberOfLeadingZeros(node);
      int number = (2 * (node - (1 << level)) + 1) << (levels - 1 - level);
      samples.set(node, order.ordinal(sorted.load(cut(number, levels) - 1)));
    }
    t.barrier();
    long step = t.threadCount();
    for (long first = t.longIndex(); first < keys.length(); first += KEYS_PER_THREAD * step) {
      int[] nodes = new int[KEYS_PER_THREAD];
      for (int k = 0; k < KEYS_PER_THREAD; k++) {
        Kernels.unroll();
        loaded.store(k, keys.load(Math.min(first + k * step, keys.length() - 1)));
        nodes[k] = 1;
      }
      Ordinals<?> sought = Ordinals.of(order, loaded);
      for (int level = 0; level < levels; level++) {
        for (int k = 0; k < KEYS_PER_THREAD; k++) {
          Kernels.unroll();
          nodes[k] = 2 * nodes[k] + (counts(samples.get(nodes[k]), sought.get(k)) ? 1 : 0);
        }
      }
      for (int k = 0; k < KEYS_PER_THREAD; k++) {
        Kernels.unroll();
        int passed = nodes[k] - (1 << levels);
        long bound = between(cut(passed, levels), cut(passed + 1, levels) - 1, sought.get(k));
        if (first + k * step < keys.length())
          positions.store(first + k * step, positions.type().fromLong(bound));
      }
    }
  }

  /** The bound of an ordinal, which is known to be from {@code low} to {@code high}. */
  public long between(long low, long high, long ordinal) {
    while (low < high) {
      long middle = (low + high) >>> 1;
      if (counts(order.ordinal(sorted.load(middle)), ordinal)) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  /**
   * The bound in an array of 1 to 2^31 - 1 elements. Every key takes the same steps and no branch,
   * which suits a CPU.
   */
  public int inEvenSteps(long ordinal) {
    int low = 0;
    for (int left = (int) sorted.length(); left > 1; left -= left >> 1) {
      int next = low + (left >> 1);
      low = counts(order.ordinal(sorted.load(next)), ordinal) ? next : low;
    }
    return low + (counts(order.ordinal(sorted.load(low)), ordinal) ? 1 : 0);
  }

  /** The elements up to and including a sample. Their numbers start at 1. */
  private long cut(int sample, int levels) {
    return (sample * (sorted.length() + 1)) >> levels;
  }

  private boolean counts(long element, long key) {
    return order.precedes(element, key, upper);
  }
}
