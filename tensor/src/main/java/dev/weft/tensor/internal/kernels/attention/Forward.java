package dev.weft.tensor.internal.kernels.attention;

import dev.weft.Device;
import dev.weft.DeviceArray;
import dev.weft.F32Array;
import dev.weft.FastMath;
import dev.weft.Grid;
import dev.weft.KernelThread;
import dev.weft.Kernels;
import dev.weft.RegisterTile;
import dev.weft.TileColumn;
import dev.weft.Unchecked;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Attention in one pass over the keys. A block keeps a band of queries with the greatest score of
 * each so far, and rescales its sums whenever that rises.
 */
@FastMath
@Unchecked
public record Forward(Scores scores, Heads q, Heads k, Heads v) {
  /** Queries that fill no more than a tile are stacked, so that a group reads its keys once. */
  public static final int MAX_STACKED = Tiling.MAX_SIDE;

  private static final int MAX_PARTS = 64;

  /** The cost of starting and ending a block, and that of a merge, in steps. */
  private static final int START = 2;

  private static final int MERGE = 6;

  /**
   * For each query, its greatest masked score and the total of its weights. One that sees no key
   * has the least float and 0.
   */
  public record Softmax(F32Array tops, F32Array totals) {
    public static Softmax of(Device device, long queries) {
      return new Softmax(
          F32Array.uninitialized(device, queries), F32Array.uninitialized(device, queries));
    }
  }

  /**
   * Fills the vector of results, and the softmax if a gradient will need it. The caller has a
   * scope.
   */
  public void run(DeviceArray<Float> results, @Nullable Softmax softmax) {
    Device device = results.device();
    int rows = scores.rows();
    int size = (int) v.columns();
    Tiling tiling =
        Objects.requireNonNull(
            Tiling.of(device, k.pieces().get(), rows, k.columns(), size, size, false));
    int matrices = scores.batches() * scores.heads() / scores.stack();
    int bands = Math.ceilDiv(rows, tiling.band().get());
    int steps = Math.ceilDiv(scores.keys(), tiling.step().get());
    int parts = parts(matrices * bands, steps, device.capabilities().multiprocessors());
    Schedule schedule = Schedule.of(device, matrices * parts, bands, scores.causal().get());
    Grid grid = tiling.grid(schedule.blocks());
    if (parts == 1) {
      DeviceArray<Float> into = results.reshape(matrices, rows, size);
      device.launch(grid, t -> attend(t, tiling, schedule, null, into, softmax));
      return;
    }
    Split split = new Split(parts, Math.ceilDiv(steps, parts) * tiling.step().get());
    F32Array partial = F32Array.uninitialized(device, (long) matrices * parts, rows, size);
    Softmax each = Softmax.of(device, partial.length() / size);
    device.launch(grid, t -> attend(t, tiling, schedule, split, partial, each));
    merge(partial, each, parts, results, softmax);
  }

  /** The keys are cut into parts of {@code span}, each with blocks and results of its own. */
  private record Split(int parts, int span) {}

  /** Into how many parts to cut the keys, so that few blocks still fill the device. */
  private static int parts(int blocks, int steps, int processors) {
    int best = 1;
    long least = Long.MAX_VALUE;
    for (int parts = 1; parts <= MAX_PARTS && (long) blocks * parts <= 8L * processors; parts++) {
      long rounds = Math.ceilDiv(blocks * parts, processors);
      long time = rounds * (Math.ceilDiv(steps, parts) + START) + (parts > 1 ? MERGE : 0);
      // A small gain is lost again where the memory sets the pace.
      if (time < 0.9 * (double) least) {
        least = time;
        best = parts;
      }
    }
    return best;
  }

  private void attend(
      KernelThread t,
      Tiling tiling,
      Schedule schedule,
      @Nullable Split split,
      DeviceArray<Float> results,
      @Nullable Softmax softmax) {
    int band = tiling.band().get();
    int step = tiling.step().get();
    Schedule.Place place = schedule.of(t.block());
    if (schedule.isIdle(place)) return;
    int matrix = split == null ? place.matrix() : place.matrix() / split.parts;
    int batch = matrix * scores.stack() / scores.heads();
    int head = matrix * scores.stack() % scores.heads();
    int row = (schedule.uneven().get() ? schedule.bands() - 1 - place.band() : place.band()) * band;
    int start = split == null ? 0 : place.matrix() % split.parts * split.span;
    int reach = scores.stacked().get() ? scores.keys() : scores.reach(row + band - 1);
    int end = split == null ? reach : Math.min(reach, start + split.span);
    float factor = scores.factor();

    Factor queries = Factor.of(t, q, band, tiling.keySize().get());
    Factor keys = Factor.of(t, k, step, tiling.keySize().get());
    Factor values = Factor.of(t, v, step, tiling.valueSize().get());
    RegisterTile<Float> sums = RegisterTile.accumulator(t, band, tiling.valueSize().get());
    TileColumn<Float> top = TileColumn.of(t, band, -Float.MAX_VALUE);
    TileColumn<Float> total = TileColumn.of(t, band, 0);
    queries.load(q, batch, head / scores.stack(), row);
    for (int first = start; first < end; first += step) {
      keys.load(k, batch, head / scores.group(), first);
      RegisterTile<Float> weights = queries.dot(keys);
      scores.mask(weights, false, batch, head, row, first);

      TileColumn<Float> newTop = weights.reduceRows(Float.NEGATIVE_INFINITY, Math::max);
      newTop.combine(top, Math::max);
      top.combine(newTop, (old, most) -> (float) Math.pow(2, (old - most) * factor));
      // With no wait after this, all the other work fits between the slow powers.
      values.load(v, batch, head / scores.group(), first);
      sums.combineRows(top, (sum, shrink) -> sum * shrink);
      total.combine(top, (sum, shrink) -> sum * shrink);
      weights.combineRows(newTop, (score, most) -> (float) Math.pow(2, (score - most) * factor));
      total.combine(weights.reduceRows(0f, Float::sum), Float::sum);
      top.copyFrom(newTop);

      values.addWeighted(weights, sums);
    }
    if (softmax != null) {
      long own = (long) place.matrix() * scores.rows();
      top.store(softmax.tops.slice(own, own + scores.rows()), row);
      total.store(softmax.totals.slice(own, own + scores.rows()), row);
    }
    total.map(sum -> 1 / Math.max(sum, 1));
    sums.combineRows(total, (sum, share) -> sum * share);
    sums.store(results.select(0, place.matrix()), row, 0);
  }

  /** Weighs the parts' results by their shares of each softmax. */
  private void merge(
      F32Array partial,
      Softmax each,
      int parts,
      DeviceArray<Float> results,
      @Nullable Softmax all) {
    int rows = scores.rows();
    int size = (int) v.columns();
    float factor = scores.factor();
    results
        .device()
        .forEach(
            partial.extent(0) / parts,
            rows,
            size,
            (matrix, row, column) -> {
              long first = (long) matrix * parts * rows + row;
              float top = -Float.MAX_VALUE;
              for (int part = 0; part < parts; part++) {
                Kernels.unroll(8);
                top = Math.max(top, each.tops.get(first + (long) part * rows));
              }
              float total = 0;
              float sum = 0;
              for (int part = 0; part < parts; part++) {
                Kernels.unroll(8);
                long at = first + (long) part * rows;
                float weight =
                    each.totals.get(at) * (float) Math.pow(2, (each.tops.get(at) - top) * factor);
                total += weight;
                sum += weight * partial.get(at * size + column);
              }
              long query = (long) matrix * rows + row;
              results.store(query * size + column, sum / Math.max(total, 1));
              if (all == null || column > 0) return;
              all.tops.set(query, top);
              all.totals.set(query, total);
            });
  }
}
