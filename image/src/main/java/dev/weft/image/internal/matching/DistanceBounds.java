package dev.weft.image.internal.matching;

import static dev.weft.image.internal.matching.DistanceTable.GROUP;
import static dev.weft.tensor.Elementwise.where;

import dev.weft.DType;
import dev.weft.DeviceArray;
import dev.weft.Grid;
import dev.weft.RegisterTile;
import dev.weft.SharedTile;
import dev.weft.Unchecked;
import dev.weft.image.Distance;
import dev.weft.tensor.Elementwise;
import dev.weft.tensor.Index;
import dev.weft.tensor.ScalarType;
import dev.weft.tensor.Shapes;
import dev.weft.tensor.Statistics;
import dev.weft.tensor.Tensor;

/**
 * Lower bounds of squared distances, from products in bf16 on matrix units.
 *
 * <p>A distance is {@code |x|^2 + |y|^2 - 2 x.y}, for vectors from any centre. Rounding x and y to
 * bf16 changes the last term by at most 2^-7 of the first two, and a little. The sums here and
 * those of the distance itself each add at most 2^-22 of them for each element. The squared norms
 * are lowered by more than all that.
 */
@Unchecked
record DistanceBounds(Rounded queries, Rounded points) {
  private static final int SIDE = 128;
  private static final int DEPTH = 64;
  private static final int SAMPLES = 63;

  /** Up to this squared norm nothing overflows. */
  private static final double MAX_NORM = 0x1p100;

  private static final double HUGE = 0x1p120;

  /** More than underflow can lose. */
  private static final double TINY = 0x1p-90;

  /**
   * @param vectors in bf16, with a row for each group
   * @param norms in f32, with a column for each group, filled up to whole tiles
   */
  record Rounded(DeviceArray<Float> vectors, DeviceArray<Float> norms) {
    /** A vector that is too long rules nothing out, and one with a NaN is far from all. */
    static Rounded of(Tensor rows, Tensor centre, int group) {
      long length = rows.extent(1);
      long groups = Math.ceilDiv(rows.extent(0), group);
      Tensor x = rows.subtract(centre);
      Tensor squares = x.multiply(x).sum(1).eval();
      Tensor isTame = squares.less(MAX_NORM);
      Tensor wild = where(Elementwise.isNaN(squares), x.scalar(HUGE), x.scalar(-HUGE));
      Tensor lowered = squares.multiply(1 - 0x1.1p-7 - length * 0x1p-20).subtract(TINY);
      long[] missing = {Math.ceilDiv(groups, SIDE) * SIDE * group - rows.extent(0)};
      Tensor norms = Shapes.pad(where(isTame, lowered, wild), new long[1], missing, HUGE);
      Tensor vectors = where(isTame.expandDims(1), x, x.scalar(0)).cast(ScalarType.BF16);
      // Rows of whole 16 bytes move faster.
      Tensor whole = Shapes.resize(vectors, 1, Math.ceilDiv(length, 8) * 8);
      return new Rounded(
          Shapes.resize(whole, 0, groups * group).reshape(groups, -1).array(DType.BF16),
          norms.reshape(-1, group).transpose().cast(ScalarType.F32).array(DType.F32));
    }
  }

  /** Shorter vectors are measured as fast, and in longer ones the errors of the sums prevail. */
  static boolean suit(DistanceTable table) {
    return table.distance() == Distance.SQUARED_EUCLIDEAN
        && table.length() >= 16
        && table.length() <= 1 << 14;
  }

  /** Both are matrices of one type. The caller has a scope. */
  static DistanceBounds of(Tensor queries, Tensor points) {
    // The nearer the centre, the tighter the bounds. Outliers do not move a median.
    Tensor sample = points.get(Index.all().step(Math.ceilDiv(points.extent(0), SAMPLES)));
    Tensor median = Statistics.median(sample, 0);
    Tensor centre = where(Elementwise.isFinite(median), median, sample.scalar(0)).eval();
    return new DistanceBounds(Rounded.of(queries, centre, 1), Rounded.of(points, centre, GROUP));
  }

  /** Fills {@code [rows, groups]} for the queries from {@code first} on. */
  void into(DeviceArray<Object> bounds, long first) {
    int down = (int) Math.ceilDiv(bounds.extent(0), SIDE);
    int length = (int) queries.vectors.extent(1);
    long lastQuery = queries.vectors.extent(0) - 1;
    bounds
        .device()
        .launch(
            Grid.of(down * Math.ceilDiv(bounds.extent(1), SIDE), 2 * SIDE),
            t -> {
              int row = t.block() % down * SIDE;
              int column = t.block() / down * SIDE;
              SharedTile<Float> left = SharedTile.of(t, DType.BF16, SIDE, DEPTH);
              SharedTile<Float> right = SharedTile.of(t, DType.BF16, SIDE, DEPTH);
              RegisterTile<Float> least = RegisterTile.accumulator(t, SIDE, SIDE);
              least.fill(Float.MAX_VALUE);
              for (int member = 0; member < GROUP; member++) {
                RegisterTile<Float> sums = RegisterTile.accumulator(t, SIDE, SIDE);
                // What a tile takes of the next member meets the zeros after the queries.
                for (int k = 0; k < length; k += DEPTH) {
                  left.load(queries.vectors, first + row, k);
                  right.load(points.vectors, column, member * length + k);
                  sums.addProduct(left, right.transpose());
                }
                long norms = member * points.norms.extent(1) + column;
                sums.update((_, j, sum) -> Math.fma(-2, sum, points.norms.load(norms + j)));
                least.combine(sums, Math::min);
              }
              least.update(
                  (i, _, rest) ->
                      Math.max(0, rest + queries.norms.load(Math.min(first + row + i, lastQuery))));
              least.store(bounds, row, column);
            });
  }
}
