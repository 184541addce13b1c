package dev.weft.parallel;

import static dev.weft.parallel.Operands.requireIndices;
import static dev.weft.parallel.Operands.requireSameDevice;
import static dev.weft.parallel.Operands.requireSameShape;
import static dev.weft.parallel.Operands.requireSameType;

import dev.weft.DType;
import dev.weft.Device;
import dev.weft.DeviceArray;
import dev.weft.Unchecked;
import dev.weft.internal.tuning.Tuning;
import dev.weft.parallel.internal.sort.KeyOrder;
import dev.weft.parallel.internal.sort.MergeSort;
import dev.weft.parallel.internal.sort.Pairs;
import dev.weft.parallel.internal.sort.Ranges;
import dev.weft.parallel.internal.sort.RankSort;
import dev.weft.parallel.internal.sort.TileSelection;
import java.util.Arrays;

/**
 * The greatest or least keys of each row, in order, with their columns. The result is the start of
 * what a stable {@link Sort} of the row would give, so among equal keys the lowest columns win.
 *
 * {@snippet :
 * F32Array best = F32Array.uninitialized(device, rows, 10);
 * I32Array columns = I32Array.uninitialized(device, rows, 10);
 * TopK.largest(scores, best, columns);
 * }
 *
 * <p>A row runs along the last axis. The two outputs have the shape of the keys, except that their
 * last extent is k, which is at most the length of a row. Columns are i32 or i64. The three arrays
 * must not overlap. No method waits for the device, and each throws {@link
 * IllegalArgumentException} if the keys are records or the arrays do not fit together.
 */
@Unchecked
public final class TopK {
  private TopK() {}

  /** Finds the greatest keys of each row, the greatest first. NaN is greater than all numbers. */
  public static <K> void largest(DeviceArray<K> keys, DeviceArray<K> best, DeviceArray<?> columns) {
    first(Operands.order(keys.type(), SortDirection.DESCENDING), keys, best, columns);
  }

  /** Finds the least keys of each row, the least first. */
  public static <K> void smallest(
      DeviceArray<K> keys, DeviceArray<K> best, DeviceArray<?> columns) {
    first(Operands.order(keys.type(), SortDirection.ASCENDING), keys, best, columns);
  }

  private static <B, I> void first(
      KeyOrder<B> order, DeviceArray<?> keys, DeviceArray<?> best, DeviceArray<I> columns) {
    requireSameDevice(keys, best);
    requireSameType(keys, best);
    requireSameShape(best, columns);
    int last = keys.rank() - 1;
    if (last < 0
        || best.rank() != keys.rank()
        || !Arrays.equals(keys.shape(), 0, last, best.shape(), 0, last)
        || best.extent(last) > keys.extent(last)) {
      throw new IllegalArgumentException(
          best + " must have the shape of " + keys + ", with rows that are no longer");
    }
    long width = keys.extent(last);
    long k = best.extent(last);
    requireIndices("columns", columns, width - 1);
    if (best.length() == 0) return;
    Pairs<B, I> input = new Pairs<>(order.bitsOf(keys), null);
    Pairs<B, I> output = new Pairs<>(order.bitsOf(best), columns);
    boolean ranks = width <= RankSort.MAX_LENGTH && Tuning.RANK_SORT.cooperates(keys.device());
    Runnable work =
        () -> {
          if (ranks && width > MergeSort.MAX_RANKED)
            MergeSort.of(order, input.keys(), (int) width).first((int) k, output.keys(), columns);
          else if (ranks)
            RankSort.first(
                order, input.keys(), Ranges.rows(keys.length() / width, width), (int) k, output);
          else if (k <= TileSelection.MAX_K)
            select(order, input, width, output, columns.type(), (int) k);
          else sortAndCut(order, input.keys(), width, output, columns.type(), k);
        };
    Taped.moving("TopK", work, keys, best);
  }

  /** Keeps the k first of each tile of a row, again and again until one tile is left. */
  private static <B, I> void select(
      KeyOrder<B> order, Pairs<B, I> input, long width, Pairs<B, I> output, DType<I> index, int k) {
    long rows = output.length() / k;
    TileSelection<B, I> selection = TileSelection.of(order, input, width, k);
    if (selection.tilesPerRow() == 1) {
      selection.into(output);
      if (!selection.isInOrder()) Sort.shortRows(order, output, k);
      return;
    }
    long kept = selection.keptPerRow();
    try (DeviceArray<B> keys = matrix(input, order.bitsType(), rows, kept);
        DeviceArray<I> columns = matrix(input, index, rows, kept)) {
      Pairs<B, I> candidates = new Pairs<>(keys, columns);
      selection.into(candidates);
      select(order, candidates, kept, output, index, k);
    }
  }

  private static <B, I> void sortAndCut(
      KeyOrder<B> order,
      DeviceArray<B> input,
      long width,
      Pairs<B, I> output,
      DType<I> index,
      long k) {
    long rows = output.length() / k;
    Device device = input.device();
    try (DeviceArray<B> keys = matrix(output, order.bitsType(), rows, width);
        DeviceArray<I> columns = matrix(output, index, rows, width)) {
      device.forEachLong(
          input.length(),
          i -> {
            keys.store(i, input.load(i));
            columns.store(i, columns.type().fromLong(i % width));
          });
      Pairs<B, I> all = new Pairs<>(keys, columns);
      Sort.rows(order, all);
      device.forEachLong(
          output.length(),
          i -> {
            long from = i / k * width + i % k;
            output.put(i, all.keys().load(from), all, from);
          });
    }
  }

  private static <T> DeviceArray<T> matrix(
      Pairs<?, ?> beside, DType<T> type, long rows, long width) {
    return DeviceArray.uninitialized(beside.device(), type, rows, width);
  }
}
