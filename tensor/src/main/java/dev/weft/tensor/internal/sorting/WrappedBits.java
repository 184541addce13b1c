package dev.weft.tensor.internal.sorting;

import dev.weft.Device;
import dev.weft.I32Array;
import dev.weft.I64Array;
import dev.weft.IndexFn;
import dev.weft.Unchecked;

/**
 * A set of integers on a CPU, as a bit for each remainder by a power of two. It is exact if the
 * members lie closer together than that. Kernels find out whether they do, so the host need not
 * wait. Its arrays are in the current scope.
 *
 * @param ends the least and the greatest member
 */
@Unchecked
record WrappedBits(I32Array words, I64Array ends) {
  private static final int PLACES_PER_NUMBER = 16;
  private static final int MAX_WORDS = 1 << 25;

  /** For a set that is not empty, in which some numbers are to be looked up. */
  static WrappedBits of(Device device, long count, IndexFn<Long> member, long numbers) {
    long wanted = (count + numbers) * PLACES_PER_NUMBER / Integer.SIZE;
    I32Array words =
        I32Array.zeros(device, Integer.highestOneBit(Math.clamp(wanted, 1, MAX_WORDS)));
    WrappedBits set = new WrappedBits(words, I64Array.uninitialized(device, 2));
    // One core without atomics is faster than many that pass the table's cache lines around.
    device.forEach(1, _ -> set.mark(count, member));
    return set;
  }

  boolean isExact() {
    long span = ends.get(1) - ends.get(0);
    return span >= 0 && span < words.length() * Integer.SIZE;
  }

  @SuppressWarnings("ShortCircuitBoolean") // A branch would often be mispredicted.
  boolean contains(long number) {
    boolean marked = ((words.get(wordOf(number)) >>> (int) number) & 1) != 0;
    return marked & (number >= ends.get(0)) & (number <= ends.get(1));
  }

  private void mark(long count, IndexFn<Long> member) {
    long least = Long.MAX_VALUE;
    long greatest = Long.MIN_VALUE;
    for (long i = 0; i < count; i++) {
      long number = member.apply(i);
      words.set(wordOf(number), words.get(wordOf(number)) | (1 << (int) number));
      least = Math.min(least, number);
      greatest = Math.max(greatest, number);
    }
    ends.set(0, least);
    ends.set(1, greatest);
  }

  private int wordOf(long number) {
    return ((int) number >>> 5) & ((int) words.length() - 1);
  }
}
