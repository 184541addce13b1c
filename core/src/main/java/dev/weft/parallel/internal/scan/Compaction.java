package dev.weft.parallel.internal.scan;

import static dev.weft.internal.tuning.Tuning.VECTOR;

import dev.weft.Device;
import dev.weft.DeviceArray;
import dev.weft.Grid;
import dev.weft.I32Array;
import dev.weft.I64Array;
import dev.weft.IndexFn;
import dev.weft.Lanes;
import dev.weft.Unchecked;
import dev.weft.parallel.internal.lanes.Vectors;

/**
 * A selection on a CPU with vectors. One pass keeps the ballot of each vector, and another stores
 * the chosen elements of each side by side. No branch depends on a single element.
 */
@Unchecked
public final class Compaction {
  private static final int MIN_VECTORS_PER_CHUNK = 512;
  private static final int CHUNKS_PER_CORE = 4;

  private Compaction() {}

  /** Elements that do not fit the output are only counted. An empty source changes nothing. */
  public static <T> void run(
      long length,
      IndexFn<Boolean> test,
      IndexFn<T> source,
      DeviceArray<T> output,
      I64Array count) {
    if (length == 0) return;
    Device device = count.device();
    long vectors = Math.ceilDiv(length, VECTOR);
    long even = Math.ceilDiv(vectors, CHUNKS_PER_CORE * device.capabilities().multiprocessors());
    long share = Math.max(even, MIN_VECTORS_PER_CHUNK);
    long chunks = Math.ceilDiv(vectors, share);
    Grid grid = Grid.of(chunks, VECTOR);
    try (I32Array ballots = I32Array.uninitialized(device, vectors);
        I64Array totals = I64Array.uninitialized(device, chunks)) {
      device.launch(
          grid,
          t -> {
            Lanes lanes = t.lanes(VECTOR);
            long total = 0;
            long end = Math.min((t.block() + 1) * share, vectors);
            for (long vector = t.block() * share; vector < end; vector++) {
              long at = vector * VECTOR;
              boolean passes = false;
              if (Vectors.isBefore(lanes, at, length)) passes = test.apply(at + lanes.rank());
              long ballot = lanes.ballot(passes);
              if (lanes.rank() == 0) ballots.set(vector, (int) ballot);
              total += Long.bitCount(ballot);
            }
            if (lanes.rank() == 0) totals.set(t.block(), total);
          });
      device.launch(
          grid,
          t -> {
            Lanes lanes = t.lanes(VECTOR);
            long place = 0;
            // After a fault in the test, totals and ballots can be anything.
            for (int chunk = 0; chunk < t.block(); chunk++)
              place += Math.max(0, Math.min(totals.get(chunk), length));
            if (t.block() == chunks - 1 && lanes.rank() == 0)
              count.set(0, place + totals.get(t.block()));
            long end = Math.min((t.block() + 1) * share, vectors);
            for (long vector = t.block() * share;
                vector < end && place < output.length();
                vector++) {
              int ballot = ballots.get(vector) & Vectors.present(vector * VECTOR, length);
              long next = place + Integer.bitCount(ballot);
              long i = vector * VECTOR + Vectors.chosenFirst(lanes, ballot);
              if (Vectors.isBefore(lanes, place, Math.min(next, output.length())))
                output.store(place + lanes.rank(), source.apply(i));
              place = next;
            }
          });
    }
  }
}
