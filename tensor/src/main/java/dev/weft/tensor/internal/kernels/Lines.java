package dev.weft.tensor.internal.kernels;

import dev.weft.DType;
import dev.weft.Device;
import dev.weft.DeviceArray;
import dev.weft.IndexFn;
import dev.weft.Kernels;
import dev.weft.Unchecked;
import dev.weft.internal.tuning.Tuning;
import dev.weft.parallel.Input;
import dev.weft.tensor.internal.layout.Extents;
import java.io.Serializable;

/**
 * The lines along one axis of a tensor, seen as the middle axis of three.
 *
 * @param outer the elements of the axes before it
 * @param inner the elements of the axes after it, and so the distance between neighbours in a line
 */
@Unchecked
public record Lines(long outer, long length, long inner) {
  /** What a grid of blocks can have, with room for rounding up to whole blocks. */
  public static final long MAX_THREADS = (1L << 32) - 1024;

  private static final int LOADS_IN_FLIGHT = 8;

  /** The most elements that one thread combines in a row, which bounds a sum's rounding error. */
  static final int RUN = 128;

  /** Adjacent axes, from {@code from} up to {@code to}, as one. */
  public static Lines of(long[] shape, int from, int to) {
    return new Lines(
        Extents.size(shape, 0, from),
        Extents.size(shape, from, to),
        Extents.size(shape, to, shape.length));
  }

  public long count() {
    return outer * inner;
  }

  public long size() {
    return count() * length;
  }

  public long[] shape() {
    return new long[] {outer, length, inner};
  }

  /** The positions at which rows start, and then the end. */
  public Input<Long> offsets() {
    long step = length;
    return Input.of(DType.I64, outer + 1, i -> i * step);
  }

  /** Part of a line: the index of its first element, and their number. */
  private record Run(long start, int count) {}

  private interface RunKernel extends Serializable {
    void run(long number, Run run);
  }

  /** The runs are numbered like the elements of lines of length {@code runs}. */
  private void forEachRun(Device device, long runs, RunKernel kernel) {
    long bands = outer * runs;
    // A CPU's lanes then lie side by side.
    if (inner > 1
        && !Tuning.ROW_REDUCTION.cooperates(device)
        && Math.max(bands, inner) <= Integer.MAX_VALUE)
      device.forEach(bands, inner, (band, j) -> kernel.run(band * inner + j, run(band, j, runs)));
    else
      device.forEachLong(
          bands * inner,
          i -> {
            long band = Long.divideUnsigned(i, inner);
            kernel.run(i, run(band, i - band * inner, runs));
          });
  }

  private Run run(long band, long column, long runs) {
    long line = Long.divideUnsigned(band, runs);
    long position = (band - line * runs) * RUN;
    long start = (line * length + position) * inner + column;
    return new Run(start, (int) Math.min(RUN, length - position));
  }

  private <A> A reduceRun(Run run, IndexFn<A> source, Fold<A> fold) {
    A total = fold.identity();
    for (int k = 0; k < run.count; k++) {
      Kernels.unroll(LOADS_IN_FLIGHT);
      total = fold.operator().apply(total, source.apply(run.start + k * inner));
    }
    return total;
  }

  /** Scans lines that lie side by side: the totals of their runs first, and then each run. */
  public <A> void scan(IndexFn<A> source, Fold<A> fold, boolean inclusive, DeviceArray<A> results) {
    Device device = results.device();
    long runs = Math.ceilDiv(length, RUN);
    if (runs == 1) {
      forEachRun(
          device, 1, (_, run) -> scanRun(run, fold.identity(), source, fold, inclusive, results));
      return;
    }
    try (var totals = DeviceArray.uninitialized(device, fold.type(), count() * runs);
        var before = DeviceArray.uninitialized(device, fold.type(), count() * runs)) {
      forEachRun(device, runs, (i, run) -> totals.store(i, reduceRun(run, source, fold)));
      new Lines(outer, runs, inner).scan(totals::load, fold, false, before);
      forEachRun(
          device, runs, (i, run) -> scanRun(run, before.load(i), source, fold, inclusive, results));
    }
  }

  private <A> void scanRun(
      Run run,
      A before,
      IndexFn<A> source,
      Fold<A> fold,
      boolean inclusive,
      DeviceArray<A> results) {
    A total = fold.identity();
    for (int k = 0; k < run.count; k++) {
      Kernels.unroll(LOADS_IN_FLIGHT);
      A through = fold.operator().apply(total, source.apply(run.start + k * inner));
      results.store(
          run.start + k * inner, fold.operator().apply(before, inclusive ? through : total));
      total = through;
    }
  }
}
