package dev.weft.parallel;

import dev.weft.Device;
import dev.weft.I32Array;
import dev.weft.Unchecked;

/**
 * A sequence that is cut at offsets. They are on the device, where the host cannot check them, so
 * no value of theirs may lead to an access out of bounds.
 *
 * @param marks a bit for each element, set where an offset points
 */
@Unchecked
record Segments<O>(Input<O> offsets, long length, I32Array marks) implements AutoCloseable {
  private static final int LOG_BITS = 5;

  static <O> Segments<O> allocate(Device device, Input<O> offsets, long length) {
    return new Segments<>(offsets, length, I32Array.zeros(device, (length >> LOG_BITS) + 1));
  }

  /** The segments that have elements, and the elements before and after all segments. */
  Runs markRuns() {
    marks
        .device()
        .forEachLong(
            offsets.length(),
            segment -> {
              long start = offset(segment);
              if (start >= 0 && start < length) marks.atomicOr(start >> LOG_BITS, bit(start));
            });
    return new Runs(length, i -> (marks.get(i >> LOG_BITS) & bit(i)) != 0);
  }

  /** The segment that holds an element, or -1. */
  long holding(long index) {
    long low = 0;
    long high = offsets.length();
    while (low < high) {
      long middle = (low + high) >>> 1;
      if (offset(middle) <= index) low = middle + 1;
      else high = middle;
    }
    return low == offsets.length() ? -1 : low - 1;
  }

  @Override
  public void close() {
    marks.close();
  }

  private long offset(long segment) {
    return offsets.type().toLong(offsets.get(segment));
  }

  private static int bit(long index) {
    return 1 << (int) (index & (Integer.SIZE - 1));
  }
}
