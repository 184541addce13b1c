package dev.weft.sparse.internal.pattern;

import dev.weft.Device;
import dev.weft.I32Array;
import dev.weft.Unchecked;
import dev.weft.internal.tuning.Tuning;

/**
 * A stable sort of indices on a CPU, with a counter for each possible one. The arrays are in the
 * current scope.
 *
 * @param starts where the run of each index starts, followed by their total
 * @param sources for each place in the order, the place that it came from
 */
@Unchecked
record CountingSort(I32Array starts, I32Array sources) {
  /** Cores that share less than this lose more to each other's cache lines than they gain. */
  private static final int MIN_SHARE = 1 << 16;

  private static final int MAX_COUNTERS_PER_KEY = 8;

  static boolean suits(Device device, long keys, long limit) {
    return !Tuning.RADIX_SORT.cooperates(device) && limit < MAX_COUNTERS_PER_KEY * keys;
  }

  /** Every key is from 0 up to the limit. */
  static CountingSort of(I32Array keys, long limit) {
    Device device = keys.device();
    long count = keys.length();
    int cores = device.capabilities().multiprocessors();
    int tables = Math.clamp(count / Math.max(limit, MIN_SHARE), 1, cores);
    long share = Math.ceilDiv(count, tables);
    I32Array starts = I32Array.uninitialized(device, limit + 1);
    I32Array sources = I32Array.uninitialized(device, count);
    try (I32Array next = I32Array.zeros(device, tables * limit)) {
      device.forEach(
          tables,
          table -> {
            long end = Math.min((table + 1) * share, count);
            for (long i = table * share; i < end; i++) bump(next, table * limit + keys.get(i));
          });
      device.forEach(
          1,
          _ -> {
            int start = 0;
            for (long key = 0; key < limit; key++) {
              starts.set(key, start);
              for (long at = key; at < next.length(); at += limit) {
                int run = next.get(at);
                next.set(at, start);
                start += run;
              }
            }
            starts.set(limit, start);
          });
      device.forEach(
          tables,
          table -> {
            long end = Math.min((table + 1) * share, count);
            for (long i = table * share; i < end; i++)
              sources.set(bump(next, table * limit + keys.get(i)), (int) i);
          });
    }
    return new CountingSort(starts, sources);
  }

  private static int bump(I32Array counters, long index) {
    int old = counters.get(index);
    counters.set(index, old + 1);
    return old;
  }
}
