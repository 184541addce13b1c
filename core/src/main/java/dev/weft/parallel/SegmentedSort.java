package dev.weft.parallel;

import static dev.weft.parallel.DigitCounts.LANES;
import static dev.weft.parallel.KeyOrder.RADIX;

import dev.weft.DType;
import dev.weft.Device;
import dev.weft.DeviceArray;
import dev.weft.I32Array;
import dev.weft.KernelThread;
import dev.weft.Lanes;
import dev.weft.Unchecked;
import org.jspecify.annotations.Nullable;

/**
 * Sorts many ranges in place. A short one is sorted by comparisons. A longer one is sorted digit by
 * digit, by one block or, without hardware lanes, by one thread.
 */
@Unchecked
final class SegmentedSort {
  /** The longest range that is sorted by comparisons: a key for each lane. */
  private static final int SHORT = LANES;

  private static final int BLOCK_SIZE = RADIX;
  private static final int KEYS_PER_THREAD = 8;

  private SegmentedSort() {}

  /** Ranges that are given by offsets or, without those, are all {@code width} long. */
  record Ranges<O>(@Nullable DeviceArray<O> offsets, long count, long width, long length) {
    static <O> Ranges<O> between(DeviceArray<O> offsets, long length) {
      return new Ranges<>(offsets, offsets.length() - 1, 0, length);
    }

    static Ranges<?> rows(long rows, long width) {
      return new Ranges<>(null, rows, width, rows * width);
    }

    /** Offsets are data on the device, so the host cannot have checked them. */
    long start(long range) {
      if (offsets == null) return range * width;
      return Math.max(0, Math.min(offsets.type().toLong(offsets.load(range)), length));
    }
  }

  static <B, V> void sort(KeyOrder<B> order, Pairs<B, V> pairs, Ranges<?> ranges) {
    if (ranges.count() == 0 || pairs.length() == 0) return;
    boolean lanes = pairs.device().capabilities().hardwareLanes();
    boolean mixed = ranges.offsets() != null;
    if (mixed || ranges.width() <= SHORT) {
      if (lanes) sortShortByLanes(order, pairs, ranges);
      else sortShortByInsertion(order, pairs, ranges);
    }
    if (mixed || ranges.width() > SHORT) {
      RadixPass.forEachDigit(
          order,
          order.digits(),
          pairs,
          pairs,
          pass -> {
            if (lanes) moveByBlocks(pass, ranges);
            else moveByThreads(pass, ranges);
          });
    }
  }

  private static <B, V> void sortShortByLanes(
      KeyOrder<B> order, Pairs<B, V> pairs, Ranges<?> ranges) {
    Device device = pairs.device();
    device.launch(
        Striding.grid(device, Math.ceilDiv(ranges.count(), BLOCK_SIZE / LANES), BLOCK_SIZE),
        t -> {
          long step = t.threadCount() / LANES;
          for (long range = t.longIndex() / LANES; range < ranges.count(); range += step) {
            long start = ranges.start(range);
            long length = ranges.start(range + 1) - start;
            if (length > 1 && length <= SHORT)
              placeByCounting(t.lanes(LANES), order, pairs, start, (int) length);
          }
        });
  }

  private static <B, V> void placeByCounting(
      Lanes lanes, KeyOrder<B> order, Pairs<B, V> pairs, long start, int length) {
    long index = start + Math.min(lanes.rank(), length - 1);
    DeviceArray<V> values = pairs.values();
    B key = pairs.keys().load(index);
    V value = values == null ? null : values.load(index);
    long ordinal = order.ordinal(key);
    long position = start;
    for (int rank = 0; rank < length; rank++) {
      long other = lanes.shuffle(ordinal, rank);
      if (order.less(other, ordinal) || (other == ordinal && rank < lanes.rank())) position++;
    }
    lanes.barrier();
    if (lanes.rank() >= length) return;
    pairs.keys().store(position, key);
    if (values != null && value != null) values.store(position, value);
  }

  private static <B, V> void sortShortByInsertion(
      KeyOrder<B> order, Pairs<B, V> pairs, Ranges<?> ranges) {
    pairs
        .device()
        .forEachLong(
            ranges.count(),
            range -> {
              long start = ranges.start(range);
              long end = ranges.start(range + 1);
              if (end - start > SHORT) return;
              for (long i = start + 1; i < end; i++) insert(order, pairs, start, i);
            });
  }

  private static <B, V> void insert(KeyOrder<B> order, Pairs<B, V> pairs, long start, long index) {
    DeviceArray<V> values = pairs.values();
    B key = pairs.keys().load(index);
    V value = values == null ? null : values.load(index);
    long ordinal = order.ordinal(key);
    long hole = index;
    for (; hole > start; hole--) {
      B previous = pairs.keys().load(hole - 1);
      if (!order.less(ordinal, order.ordinal(previous))) break;
      pairs.put(hole, previous, pairs, hole - 1);
    }
    pairs.keys().store(hole, key);
    if (values != null && value != null) values.store(hole, value);
  }

  private static void moveByBlocks(RadixPass<?, ?> pass, Ranges<?> ranges) {
    Device device = pass.from().device();
    device.launch(
        Striding.grid(device, ranges.count(), BLOCK_SIZE),
        t -> {
          for (long range = t.block(); range < ranges.count(); range += t.blockCount()) {
            long start = ranges.start(range);
            long end = ranges.start(range + 1);
            if (end - start > SHORT) moveByBlock(t, pass, start, end);
          }
        });
  }

  private static void moveByBlock(KernelThread t, RadixPass<?, ?> pass, long start, long end) {
    Cursor cursor =
        new Cursor(start + DigitCounts.before(t, DType.I64, count(t, pass, start, end)));
    for (long first = start; first < end; first += BLOCK_SIZE * KEYS_PER_THREAD) {
      pass.moveTile(t, KEYS_PER_THREAD, first, end, cursor);
      t.barrier();
    }
  }

  /** The number of keys with this thread's digit, gathered in runs that an int can count. */
  private static long count(KernelThread t, RadixPass<?, ?> pass, long start, long end) {
    I32Array counts = t.sharedI32(RADIX);
    long total = 0;
    for (long first = start; first < end; first += Integer.MAX_VALUE) {
      counts.set(t.indexInBlock(), 0);
      t.barrier();
      long stop = Math.min(first + Integer.MAX_VALUE, end);
      for (long i = first + t.indexInBlock(); i < stop; i += BLOCK_SIZE)
        counts.atomicAdd(pass.digitAt(i), 1);
      t.barrier();
      total += counts.get(t.indexInBlock());
    }
    return total;
  }

  /** The next position for one thread's digit, as its block moves tile after tile. */
  private static final class Cursor implements RadixPass.Placement {
    private long next;

    Cursor(long next) {
      this.next = next;
    }

    @Override
    public long locate(int digit, int count) {
      next += count;
      return next - count;
    }
  }

  private static void moveByThreads(RadixPass<?, ?> pass, Ranges<?> ranges) {
    pass.from()
        .device()
        .forEachLong(
            ranges.count(),
            range -> {
              long start = ranges.start(range);
              long end = ranges.start(range + 1);
              if (end - start <= SHORT) return;
              long[] positions = new long[RADIX];
              pass.countRange(start, end, positions);
              long next = start;
              for (int digit = 0; digit < RADIX; digit++) {
                long count = positions[digit];
                positions[digit] = next;
                next += count;
              }
              pass.moveRange(start, end, positions, end);
            });
  }
}
