package dev.weft.parallel.internal.scan;

import dev.weft.Device;
import dev.weft.Grid;
import dev.weft.I32Array;
import dev.weft.IndexFn;
import dev.weft.Kernels;
import dev.weft.Lanes;
import dev.weft.Unchecked;
import dev.weft.internal.tuning.Tuning;
import java.io.Serializable;

/**
 * Reduces segments with a group of lanes for each. Chunks that lie within one segment are reduced
 * beforehand, so no group has much to do however the lengths differ, and all is read once.
 *
 * @param offsets one more than there are segments, from 0 to {@code length}
 */
@Unchecked
public record LongSegments(Device device, long length, long count, IndexFn<Long> offsets) {
  private static final int LOG_LANES = 5;
  private static final int LANES = 1 << LOG_LANES;
  private static final int BLOCK_SIZE = 256;
  private static final int MAX_BLOCKS = 1 << 16;
  private static final int NEIGHBOURS = 4;
  private static final int WORDS_PER_LANE = 16;
  private static final int CHUNK = 2048;

  /** Below this mean length most lanes would idle, and a scan is faster. */
  private static final int MIN_MEAN_LENGTH = 64;

  private interface Work extends Serializable {
    void run(Lanes lanes, long item);
  }

  public boolean suits() {
    return Tuning.SCAN.cooperates(device) && count > 0 && length / count >= MIN_MEAN_LENGTH;
  }

  /** The sink gets the total of each segment. */
  public <A, C> void reduce(Accumulation<A, C> how, IndexFn<A> source, Schedule.TotalSink<A> sink) {
    Algebra<C> far = how.far();
    long chunks = length / CHUNK;
    try (I32Array totals = I32Array.uninitialized(device, chunks * far.words())) {
      inGroups(
          chunks,
          (lanes, chunk) -> {
            long from = chunk * CHUNK;
            long to = isCut(lanes, from, from + CHUNK) ? from : from + CHUNK;
            C total = append(lanes, how, far.identity(), source, from, to);
            if (lanes.rank() == 0) far.write(totals, chunk, total);
          });
      inGroups(
          count,
          (lanes, segment) -> {
            long from = offsets.apply(segment);
            long to = offsets.apply(segment + 1);
            long first = (from + CHUNK - 1) / CHUNK;
            long end = to / CHUNK;
            C total =
                append(lanes, how, far.identity(), source, from, first < end ? first * CHUNK : to);
            if (first < end) {
              total =
                  append(lanes, Accumulation.in(far), total, c -> far.read(totals, c), first, end);
              total = append(lanes, how, total, source, end * CHUNK, to);
            }
            if (lanes.rank() == 0) sink.accept(segment, how.narrow().apply(total));
          });
    }
  }

  private void inGroups(long items, Work work) {
    if (items == 0) return;
    device.launch(
        Grid.of(Math.min(Math.ceilDiv(items, BLOCK_SIZE / LANES), MAX_BLOCKS), BLOCK_SIZE),
        t -> {
          for (long item = t.longIndex() / LANES; item < items; item += t.threadCount() / LANES)
            work.run(t.lanes(LANES), item);
        });
  }

  /** Whether no segment has all of a range. The lanes search for its first offset together. */
  private boolean isCut(Lanes lanes, long from, long to) {
    long passed = 0;
    int top = Long.SIZE - 1 - Long.numberOfLeadingZeros(count + 1);
    for (int shift = top - top % LOG_LANES; shift >= 0; shift -= LOG_LANES) {
      long probe = passed + ((lanes.rank() + 1L) << shift) - 1;
      passed +=
          (long) Long.bitCount(lanes.ballot(probe <= count && offsets.apply(probe) <= from))
              << shift;
    }
    return passed == 0 || passed > count || offsets.apply(passed) < to;
  }

  private static <A, C> C append(
      Lanes lanes, Accumulation<A, C> how, C total, IndexFn<A> source, long from, long to) {
    Algebra<A> near = how.near();
    int rows = Math.max(1, WORDS_PER_LANE / NEIGHBOURS / near.words());
    int step = rows * LANES * NEIGHBOURS;
    for (long start = from; start < to; start += step) {
      Kernels.unroll(1);
      long own = start + (long) lanes.rank() * NEIGHBOURS;
      int left = (int) Math.min(to - own, step);
      I32Array held = near.localSlots(rows * NEIGHBOURS);
      // All loads come first, so that they wait for memory together.
      for (int k = 0; k < rows * NEIGHBOURS; k++) {
        Kernels.unroll();
        int at = k / NEIGHBOURS * LANES * NEIGHBOURS + k % NEIGHBOURS;
        near.write(held, k, at < left ? source.apply(own + at) : near.identity());
      }
      A all = near.identity();
      for (int row = 0; row < rows; row++) {
        Kernels.unroll();
        A some = near.read(held, (long) row * NEIGHBOURS);
        for (int k = 1; k < NEIGHBOURS; k++) {
          Kernels.unroll();
          some = near.combine(some, near.read(held, (long) row * NEIGHBOURS + k));
        }
        all = near.combine(all, near.inclusiveScan(lanes, some));
      }
      total = how.append(total, near.total(lanes, all));
    }
    return total;
  }
}
