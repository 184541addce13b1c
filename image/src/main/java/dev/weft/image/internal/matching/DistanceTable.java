package dev.weft.image.internal.matching;

import dev.weft.DType;
import dev.weft.DeviceArray;
import dev.weft.FastMath;
import dev.weft.Grid;
import dev.weft.I32Array;
import dev.weft.Kernels;
import dev.weft.Lanes;
import dev.weft.Unchecked;
import dev.weft.image.Distance;
import dev.weft.internal.tuning.Tuning;

/**
 * The distances between queries and points. A thread keeps a tile of them in registers, so each
 * element that it loads serves several. Its points lie far apart, and those of neighbouring threads
 * side by side.
 *
 * @param queries {@code [queries, length]}
 * @param points {@code [length, count]}
 */
@Unchecked
record DistanceTable(
    Distance distance,
    DeviceArray<Object> queries,
    DeviceArray<Object> points,
    int length,
    int count) {
  /** The neighbouring points that share a bound. */
  static final int GROUP = 32;

  private static final int BLOCK_SIZE = Tuning.NEAREST.blockSize();

  /** The loads that wait for memory together. */
  private static final int AHEAD = 32;

  private static final int TILE_QUERIES = 8;
  private static final int TILE_POINTS = 4;
  private static final int LANES = GROUP / TILE_POINTS;

  /** The matrix {@code [rows, count]} for the queries from {@code first} on. */
  DeviceArray<Object> rows(long first, int rows) {
    DeviceArray<Object> table =
        DeviceArray.uninitialized(points.device(), points.type(), rows, count);
    int spacing = Math.ceilDiv(count, TILE_POINTS);
    points
        .device()
        .forEach(
            Math.ceilDiv(rows, TILE_QUERIES),
            spacing,
            (band, column) -> {
              Tile tile = new Tile(band * TILE_QUERIES, rows, column, spacing);
              Object[] sums = zeros();
              for (int k = 0; k < length; k++) add(sums, first, tile, k);
              store(sums, tile, table);
            });
    return table;
  }

  /** Fills the open rows of {@code [rows, groups]} with the least distance to each group. */
  void minima(DeviceArray<Object> minima, long first, I32Array open) {
    int rows = (int) minima.extent(0);
    int down = Math.ceilDiv(rows, TILE_QUERIES);
    points
        .device()
        .launch(
            Grid.of(down * Math.ceilDiv(minima.extent(1) * LANES, BLOCK_SIZE), BLOCK_SIZE)
                .withBlocksPerMultiprocessor(4),
            t -> {
              Lanes lanes = t.lanes(LANES);
              int group = (t.block() / down * BLOCK_SIZE + t.indexInBlock()) / LANES;
              int top = t.block() % down * TILE_QUERIES;
              int wanted = 0;
              for (int i = 0; i < TILE_QUERIES; i++)
                wanted |= open.get(Math.min(top + i, rows - 1));
              if (wanted == 0) return;
              Tile tile = new Tile(top, rows, group * GROUP + lanes.rank(), LANES);
              Object[] sums = zeros();
              for (int k = 0; k < length; k++) {
                Kernels.unroll(4);
                add(sums, first, tile, k);
              }
              for (int i = 0; i < TILE_QUERIES; i++) {
                long least = Long.MAX_VALUE;
                for (int j = 0; j < TILE_POINTS; j++)
                  least = Math.min(least, key(sums[i * TILE_POINTS + j]));
                least =
                    points.type().bytes() == Long.BYTES ? lanes.min(least) : lanes.min((int) least);
                if (lanes.rank() == 0 && top + i < rows && group < minima.extent(1))
                  minima.store(top + i, group, distanceOf(least));
              }
            });
  }

  /** One entry, with the same bits as in a tile. */
  Object measure(long query, int point) {
    DType<Object> type = points.type();
    Object sum = type.zero();
    int k = 0;
    for (; k + AHEAD <= length; k += AHEAD) {
      Object[] own = new Object[AHEAD];
      for (int i = 0; i < AHEAD; i++) own[i] = points.load((long) (k + i) * count + point);
      for (int i = 0; i < AHEAD; i++)
        sum = addTerm(type, sum, queries.load(query * length + k + i), own[i]);
    }
    for (; k < length; k++)
      sum =
          addTerm(
              type, sum, queries.load(query * length + k), points.load((long) k * count + point));
    return sum;
  }

  /** Integers in the order of distances, which are never negative. NaN comes last. */
  static long key(Object distance) {
    if (distance instanceof Double wide) return Double.doubleToLongBits(wide);
    return distance instanceof Float narrow ? Float.floatToIntBits(narrow) : (Integer) distance;
  }

  Object distanceOf(long key) {
    if (distance == Distance.HAMMING) return (int) key;
    if (points.type().bytes() == Long.BYTES) return Double.longBitsToDouble(key);
    return Float.intBitsToFloat((int) key);
  }

  private record Tile(int top, int rows, int left, int spacing) {
    long row(int i) {
      return (long) top + i;
    }

    long column(int j) {
      return left + (long) j * spacing;
    }
  }

  private Object[] zeros() {
    Object[] sums = new Object[TILE_QUERIES * TILE_POINTS];
    for (int i = 0; i < sums.length; i++) sums[i] = points.type().zero();
    return sums;
  }

  /** A tile that passes the table's end repeats its last row and column. */
  private void add(Object[] sums, long first, Tile tile, int k) {
    DType<Object> type = points.type();
    Object[] own = new Object[TILE_POINTS];
    for (int j = 0; j < own.length; j++)
      own[j] = points.load((long) k * count + Math.min(tile.column(j), count - 1));
    for (int i = 0; i < TILE_QUERIES; i++) {
      Object query = queries.load((first + Math.min(tile.row(i), tile.rows - 1)) * length + k);
      for (int j = 0; j < own.length; j++)
        sums[i * TILE_POINTS + j] = addTerm(type, sums[i * TILE_POINTS + j], query, own[j]);
    }
  }

  /** A sum with the term of two more elements, which for Hamming's distance are i32. */
  @FastMath
  Object addTerm(DType<Object> type, Object sum, Object a, Object b) {
    if (distance == Distance.HAMMING)
      return (Integer) sum + Integer.bitCount((Integer) a ^ (Integer) b);
    Object difference = type.subtract(a, b);
    if (distance == Distance.SQUARED_EUCLIDEAN)
      return type.add(sum, type.multiply(difference, difference));
    if (difference instanceof Float narrow) return (Float) sum + Math.abs(narrow);
    return (Double) sum + Math.abs((Double) difference);
  }

  private void store(Object[] sums, Tile tile, DeviceArray<Object> table) {
    for (int i = 0; i < sums.length; i++) {
      long row = tile.row(i / TILE_POINTS);
      long column = tile.column(i % TILE_POINTS);
      Object sum = sums[i];
      if (row < tile.rows && column < count) table.store(row * count + column, sum);
    }
  }
}
