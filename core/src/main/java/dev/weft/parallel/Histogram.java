package dev.weft.parallel;

import static dev.weft.internal.tuning.Tuning.VECTOR;

import dev.weft.DType;
import dev.weft.Device;
import dev.weft.DeviceArray;
import dev.weft.Fn;
import dev.weft.Grid;
import dev.weft.I32Array;
import dev.weft.I64Array;
import dev.weft.Kernels;
import dev.weft.Lanes;
import dev.weft.Unchecked;
import dev.weft.internal.tuning.Tuning;
import dev.weft.parallel.internal.sort.Striding;
import java.util.Objects;

/**
 * Counts how many values fall in each bin. There is a bin for each element of {@code counts}, which
 * is overwritten and must not overlap the values. No method waits for the device.
 */
@Unchecked
public final class Histogram {
  /** Up to this many bins, a block or a chunk counts by itself and adds its totals at the end. */
  private static final int PRIVATE_BINS = 4096;

  private static final int BLOCK_SIZE = Tuning.HISTOGRAM.blockSize();
  private static final int VALUES_PER_THREAD = 8;

  /** With more bins than this for each value, tables of a CPU's own cost more than atomics. */
  private static final int MAX_BINS_PER_VALUE = 4;

  private static final int MIN_VALUES_PER_TABLE = 1 << 13;
  private static final int BATCH = 256;

  private Histogram() {}

  /**
   * Counts values of any type by the bin that a function gives them. Bins that do not exist, such
   * as -1, are not counted.
   *
   * @throws IllegalArgumentException if the arrays overlap or are on different devices
   */
  public static <T> void count(DeviceArray<T> values, Fn<T, Integer> binOf, I64Array counts) {
    Objects.requireNonNull(binOf);
    Operands.requireApart(values, counts);
    Taped.unseen(values.device(), () -> countAll(values, binOf, counts));
  }

  private static <T> void countAll(DeviceArray<T> values, Fn<T, Integer> binOf, I64Array counts) {
    Device device = values.device();
    if (Tuning.hasVectors(device) && counts.length() < values.length() * MAX_BINS_PER_VALUE) {
      countByVectors(values, binOf, counts);
      return;
    }
    counts.fill(0L);
    if (values.length() == 0 || counts.length() == 0) return;
    if (counts.length() > PRIVATE_BINS && Tuning.HISTOGRAM.cooperates(device)) {
      countByWaves(values, binOf, counts);
    } else if (counts.length() > PRIVATE_BINS) {
      device.forEachLong(
          values.length(),
          i -> {
            int bin = binOf.apply(values.load(i));
            if (bin >= 0 && bin < counts.length()) counts.atomicAdd(bin, 1);
          });
    } else if (Tuning.HISTOGRAM.cooperates(device)) {
      countByBlocks(values, binOf, counts);
    } else {
      countByChunks(values, binOf, counts);
    }
  }

  /**
   * Counts numbers in bins of equal width from {@code lower} up to, but not including, {@code
   * upper}. Other values and NaNs are not counted. The bin is {@code (value - lower) * bins /
   * (upper - lower)}, computed in {@code double} and rounded down.
   *
   * @throws IllegalArgumentException if the values are records, the range is empty or too wide for
   *     that formula, there are 2^31 bins or more, or the arrays overlap or are on different
   *     devices
   */
  public static <T> void even(DeviceArray<T> values, double lower, double upper, I64Array counts) {
    DType<T> type = values.type();
    Operands.requireNumbers("Values", type);
    if (counts.length() > Integer.MAX_VALUE)
      throw new IllegalArgumentException(
          "There must be fewer than 2^31 bins, not " + counts.length());
    int bins = (int) counts.length();
    if (!(lower < upper) || !Double.isFinite((upper - lower) * bins))
      throw new IllegalArgumentException(
          "The range from " + lower + " to " + upper + " cannot be cut into " + bins + " bins");
    count(
        values,
        value -> {
          double x = type.toDouble(value);
          if (!(x >= lower && x < upper)) return -1;
          return Math.min((int) ((x - lower) * bins / (upper - lower)), bins - 1);
        },
        counts);
  }

  /** Atomics on one bin queue, so the lanes that agree with a wave's first share its atomic. */
  private static <T> void countByWaves(
      DeviceArray<T> values, Fn<T, Integer> binOf, I64Array counts) {
    long tiles = Math.ceilDiv(values.length(), BLOCK_SIZE);
    values
        .device()
        .launch(
            Striding.grid(values.device(), tiles, BLOCK_SIZE),
            t -> {
              Lanes wave = t.wave();
              for (long tile = t.block(); tile < tiles; tile += t.blockCount()) {
                long i = tile * BLOCK_SIZE + t.indexInBlock();
                int bin = i < values.length() ? binOf.apply(values.load(i)) : -1;
                boolean agrees = bin == wave.shuffle(bin, 0);
                int agreeing = Long.bitCount(wave.ballot(agrees));
                if (bin >= 0 && bin < counts.length() && (!agrees || wave.rank() == 0))
                  counts.atomicAdd(bin, agrees ? agreeing : 1);
              }
            });
  }

  private static <T> void countByBlocks(
      DeviceArray<T> values, Fn<T, Integer> binOf, I64Array counts) {
    int bins = (int) counts.length();
    long tiles = Math.ceilDiv(values.length(), BLOCK_SIZE * VALUES_PER_THREAD);
    values
        .device()
        .launch(
            Striding.grid(values.device(), tiles, BLOCK_SIZE),
            t -> {
              I32Array own = t.sharedI32(PRIVATE_BINS);
              for (int bin = t.indexInBlock(); bin < bins; bin += BLOCK_SIZE) own.set(bin, 0);
              t.barrier();
              for (long tile = t.block(); tile < tiles; tile += t.blockCount()) {
                long first = tile * BLOCK_SIZE * VALUES_PER_THREAD + t.indexInBlock();
                countStrided(values, binOf, first, own, bins);
              }
              t.barrier();
              for (int bin = t.indexInBlock(); bin < bins; bin += BLOCK_SIZE) {
                if (own.get(bin) != 0) counts.atomicAdd(bin, own.get(bin));
              }
            });
  }

  /** All loads come first, so that they wait for memory together. */
  private static <T> void countStrided(
      DeviceArray<T> values, Fn<T, Integer> binOf, long first, I32Array own, int bins) {
    DeviceArray<T> loaded = Kernels.local(values.type(), VALUES_PER_THREAD);
    for (int k = 0; k < VALUES_PER_THREAD; k++) {
      Kernels.unroll();
      loaded.store(k, values.load(Math.min(first + (long) k * BLOCK_SIZE, values.length() - 1)));
    }
    for (int k = 0; k < VALUES_PER_THREAD; k++) {
      Kernels.unroll();
      int bin = first + (long) k * BLOCK_SIZE < values.length() ? binOf.apply(loaded.load(k)) : -1;
      if (bin >= 0 && bin < bins) own.atomicAdd(bin, 1);
    }
  }

  /** Each core has a table. Its lanes find the bins of a batch, and one of them counts those. */
  private static <T> void countByVectors(
      DeviceArray<T> values, Fn<T, Integer> binOf, I64Array counts) {
    Device device = values.device();
    long length = values.length();
    int bins = (int) Math.min(counts.length(), Integer.MAX_VALUE);
    int cores = device.capabilities().multiprocessors();
    long tables = Math.clamp(length / Math.max(bins, MIN_VALUES_PER_TABLE), 1, cores);
    long share = Math.ceilDiv(length, tables);
    // Before the bins is a place for the values that are in none, and after them a gap to the next
    // core's.
    long pitch = counts.length() + 2 * VECTOR;
    try (I64Array own = I64Array.zeros(device, tables * pitch)) {
      device.launch(
          Grid.of(tables, VECTOR),
          t -> {
            I32Array found = t.sharedI32(BATCH);
            long table = t.block() * pitch;
            long end = Math.min((t.block() + 1) * share, length);
            for (long first = t.block() * share; first < end; first += BATCH) {
              int batch = (int) Math.min(BATCH, end - first);
              for (int k = 0; k < batch; k += VECTOR) {
                int j = k + t.indexInBlock();
                int bin = j < batch ? binOf.apply(values.load(first + j)) : -1;
                found.set(j, bin >= 0 && bin < bins ? bin : -1);
              }
              t.barrier();
              if (t.indexInBlock() == 0) {
                for (int j = 0; j < batch; j++) {
                  long place = table + 1 + found.get(j);
                  own.set(place, own.get(place) + 1);
                }
              }
              t.barrier();
            }
          });
      device.forEachLong(
          counts.length(),
          bin -> {
            long total = 0;
            for (long table = 0; table < tables; table++) total += own.get(table * pitch + 1 + bin);
            counts.set(bin, total);
          });
    }
  }

  private static <T> void countByChunks(
      DeviceArray<T> values, Fn<T, Integer> binOf, I64Array counts) {
    int bins = (int) counts.length();
    long chunkLength = Striding.chunkLength(values.device(), values.length());
    values
        .device()
        .forEach(
            Math.ceilDiv(values.length(), chunkLength),
            chunk -> {
              int[] own = new int[PRIVATE_BINS];
              long start = chunk * chunkLength;
              long end = Math.min(start + chunkLength, values.length());
              for (long i = start; i < end; i++) {
                int bin = binOf.apply(values.load(i));
                if (bin >= 0 && bin < bins) own[bin]++;
              }
              for (int bin = 0; bin < bins; bin++) {
                if (own[bin] != 0) counts.atomicAdd(bin, own[bin]);
              }
            });
  }
}
