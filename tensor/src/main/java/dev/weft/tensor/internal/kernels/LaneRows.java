package dev.weft.tensor.internal.kernels;

import dev.weft.Const;
import dev.weft.DType;
import dev.weft.Device;
import dev.weft.DeviceArray;
import dev.weft.Grid;
import dev.weft.IndexFn;
import dev.weft.KernelThread;
import dev.weft.Kernels;
import dev.weft.Lanes;
import dev.weft.Unchecked;
import dev.weft.internal.tuning.Tuning;

/**
 * A scan of {@link Lines} whose elements are adjacent: a group of lanes takes a row. A row is
 * counted in bundles of neighbours, each of which a lane loads at once.
 *
 * @param inRuns whether a row is so long that the totals of its runs are kept apart
 */
@Unchecked
public record LaneRows(long rows, long bundles, Const<Integer> neighbours, Const<Boolean> inRuns) {
  private static final int LANES = 32;
  private static final int MAX_LENGTH = LANES * Lines.RUN;

  private static final int BLOCK_SIZE = Tuning.ROW_REDUCTION.blockSize();
  private static final int BUNDLES_AT_ONCE = 4;
  private static final int ROWS_PER_MULTIPROCESSOR = 4;

  /** Only if bundles divide the rows are they all aligned. */
  public static LaneRows of(Lines lines, Device device) {
    int wide = Tuning.hasVectors(device) ? 1 : ElementwiseKernels.NEIGHBOURS;
    int neighbours = lines.length() % wide == 0 && lines.length() >= (long) wide * LANES ? wide : 1;
    return new LaneRows(
        lines.outer(),
        lines.length() / neighbours,
        Const.of(neighbours),
        Const.of(lines.length() > MAX_LENGTH));
  }

  /** Whether there are enough rows, and short enough, for a group of lanes to scan each. */
  public static boolean suitScan(Lines lines, Device device) {
    return (Tuning.ROW_REDUCTION.cooperates(device) || Tuning.hasVectors(device))
        && !Derivatives.inForwardMode(device)
        && lines.inner() == 1
        && lines.length() >= LANES
        && lines.length() <= (long) MAX_LENGTH * (Tuning.hasVectors(device) ? Lines.RUN : 1)
        && lines.outer() * LANES <= Lines.MAX_THREADS
        && lines.outer()
            >= (long) ROWS_PER_MULTIPROCESSOR * device.capabilities().multiprocessors();
  }

  public <A> void scan(IndexFn<A> source, Fold<A> fold, boolean inclusive, DeviceArray<A> results) {
    Grid grid =
        Grid.covering(rows * LANES, Tuning.hasVectors(results.device()) ? LANES : BLOCK_SIZE);
    results.device().launch(grid, t -> scanRow(t, source, fold, inclusive, results));
  }

  private <A> void scanRow(
      KernelThread t, IndexFn<A> source, Fold<A> fold, boolean inclusive, DeviceArray<A> results) {
    Lanes lanes = t.lanes(LANES);
    DType<A> type = fold.type();
    int size = neighbours.get();
    long row = t.longIndex() / LANES;
    int count = row < rows ? (int) bundles : 0;
    A carry = fold.identity();
    A earlier = fold.identity();
    for (int first = 0; first < bundles; first += BUNDLES_AT_ONCE * LANES) {
      if (inRuns.get() && first % MAX_LENGTH == 0) {
        earlier = fold.operator().apply(earlier, carry);
        carry = fold.identity();
      }
      DeviceArray<A> held = Kernels.local(type, BUNDLES_AT_ONCE * size);
      for (int b = 0; b < BUNDLES_AT_ONCE; b++) {
        Kernels.unroll();
        int at = first + b * LANES + lanes.rank();
        if (at >= count) continue;
        for (int k = 0; k < size; k++) {
          Kernels.unroll();
          held.store(b * size + k, source.apply(index(row, at, k)));
        }
      }
      // What a lane past the end holds reaches only later lanes, which store nothing either.
      for (int b = 0; b < BUNDLES_AT_ONCE; b++) {
        Kernels.unroll();
        A own = held.load((long) b * size);
        for (int k = 1; k < size; k++) {
          Kernels.unroll();
          own = fold.operator().apply(own, held.load(b * size + k));
        }
        A through = fold.operator().apply(carry, lanes.inclusiveScan(type, own, fold.operator()));
        A lower = lanes.shuffleUp(type, through, 1);
        A before = lanes.rank() == 0 ? carry : lower;
        carry = lanes.shuffle(type, through, LANES - 1);
        int at = first + b * LANES + lanes.rank();
        if (at >= count) continue;
        for (int k = 0; k < size; k++) {
          Kernels.unroll();
          A next = fold.operator().apply(before, held.load(b * size + k));
          A total = inclusive ? next : before;
          if (inRuns.get()) total = fold.operator().apply(earlier, total);
          results.withKnownAlignment().store(index(row, at, k), total);
          before = next;
        }
      }
    }
  }

  private long index(long row, long bundle, int neighbour) {
    return (row * bundles + bundle) * neighbours.get() + neighbour;
  }
}
