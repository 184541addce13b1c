package dev.weft.image.internal.matching;

import static dev.weft.image.internal.matching.DistanceTable.GROUP;
import static dev.weft.tensor.ScalarType.I32;

import dev.weft.DType;
import dev.weft.DeviceArray;
import dev.weft.I32Array;
import dev.weft.I64Array;
import dev.weft.Scope;
import dev.weft.image.Distance;
import dev.weft.image.internal.pixels.Images;
import dev.weft.internal.tuning.Tuning;
import dev.weft.parallel.TopK;
import dev.weft.tensor.Elementwise;
import dev.weft.tensor.Index;
import dev.weft.tensor.Indexing;
import dev.weft.tensor.ScalarType;
import dev.weft.tensor.Shapes;
import dev.weft.tensor.Tensor;
import dev.weft.tensor.Tensors;
import org.jspecify.annotations.Nullable;

/** The k nearest points of each query, exactly as measuring every distance gives them. */
public record Nearest(Tensor distances, Tensor indices) {
  /** A search by groups gives each query few threads. */
  private static final int MIN_QUERIES = 64;

  /** Measuring all groups takes about as long as picking out one in this many. */
  private static final int PATIENCE = 32;

  /**
   * Holds at most {@code tableSize} distances or bounds in memory at once, unless one query has
   * more.
   */
  public static Nearest searchAtAnyScale(
      Tensor queries, Tensor points, int k, Distance distance, int tableSize) {
    if (!needsUnit(queries, points, distance))
      return search(queries, points, k, distance, tableSize);
    try (var _ = Scope.open()) {
      Tensor unit = unit(queries, points);
      Nearest found = search(scaled(queries, unit), scaled(points, unit), k, distance, tableSize);
      return new Nearest(
          found.distances.divide(unit).divide(unit).eval().keep(), found.indices.keep());
    }
  }

  /** Squares that leave the range would all be equal, though the order of the points is plain. */
  private static boolean needsUnit(Tensor queries, Tensor points, Distance distance) {
    return distance == Distance.SQUARED_EUCLIDEAN
        && points.type().isFloatingPoint()
        && queries.size() > 0;
  }

  /** Vectors grow as far as the largest allows, and shrink only as far as the smallest needs. */
  private static Tensor unit(Tensor queries, Tensor points) {
    Tensor sizes = Images.floats(points).abs().max(1).eval();
    Tensor largest = sizes.max().maximum(Images.floats(queries).abs().max());
    return Images.unit(Elementwise.where(largest.less(1), largest, sizes.min().maximum(1)));
  }

  private static Tensor scaled(Tensor vectors, Tensor unit) {
    return vectors.cast(Images.floatType(vectors).promote(unit.type())).multiply(unit);
  }

  private static Nearest search(
      Tensor queries, Tensor points, int k, Distance distance, int tableSize) {
    try (var _ = Scope.open()) {
      boolean bits = distance == Distance.HAMMING;
      ScalarType type = bits ? I32 : Images.floatType(queries).promote(Images.floatType(points));
      long total = queries.size() / queries.extent(-1);
      Tensor rows = queries.reshape(total, queries.extent(-1));
      Tensor columns = (bits ? words(points) : points).transpose();
      DistanceTable table =
          new DistanceTable(
              distance,
              Images.elements(bits ? words(rows) : rows, type),
              Images.elements(columns, type),
              (int) columns.extent(0),
              (int) columns.extent(1));
      var nearest = DeviceArray.uninitialized(points.device(), Images.boxes(type), total, k);
      I64Array indices = I64Array.uninitialized(points.device(), total, k);
      boolean byGroups = suitsGroups(table, total, k, tableSize);
      DistanceBounds rough =
          byGroups && DistanceBounds.suit(table)
              ? DistanceBounds.of(Images.as(rows, type), Images.as(points, type))
              : null;
      boolean inVectors = VectorSearch.suits(table, total, k);
      long step =
          inVectors
              ? total
              : Math.max(1, tableSize / Math.ceilDiv(table.count(), byGroups ? GROUP : 1));
      for (long first = 0; first < total; first += step) {
        long end = Math.min(first + step, total);
        try (var _ = Scope.open()) {
          DeviceArray<Object> distances = nearest.slice(first, end);
          if (inVectors) new VectorSearch(table, distances, indices).run();
          else if (byGroups)
            searchGroups(table, rough, first, distances, indices.slice(first, end));
          else
            TopK.smallest(
                table.rows(first, (int) (end - first)), distances, indices.slice(first, end));
        }
      }
      long[] shape = queries.shape();
      shape[shape.length - 1] = k;
      return new Nearest(
          Tensor.of(nearest.reshape(shape)).keep(), Tensor.of(indices.reshape(shape)).keep());
    }
  }

  /** Whether the table is large, and most groups of points need not be measured a second time. */
  private static boolean suitsGroups(DistanceTable table, long queries, int k, int tableSize) {
    return Tuning.NEAREST.cooperates(table.points().device())
        && queries >= MIN_QUERIES
        && queries > 2L * tableSize / table.count()
        && k <= Math.min(GroupSearch.MAX_K, table.count() / GROUP / 8)
        && table.count() <= 1 << 30;
  }

  /** The queries that rough bounds do not settle get exact ones. */
  private static void searchGroups(
      DistanceTable table,
      @Nullable DistanceBounds rough,
      long first,
      DeviceArray<Object> distances,
      I64Array indices) {
    long rows = indices.extent(0);
    int groups = Math.ceilDiv(table.count(), GROUP);
    var bounds = DeviceArray.uninitialized(indices.device(), distances.type(), rows, groups);
    I32Array open = I32Array.uninitialized(indices.device(), rows);
    open.fill(1);
    GroupSearch search = new GroupSearch(table, first, bounds, open, distances, indices);
    if (rough != null) {
      rough.into(bounds, first);
      search.run((int) indices.extent(1) + groups / PATIENCE);
    }
    table.minima(bounds, first, open);
    search.run(groups);
  }

  /** The bits of each row as i32, filled up with zeros. */
  private static Tensor words(Tensor rows) {
    long perWord = Math.ceilDiv(Integer.BYTES, rows.type().bytes());
    Tensor whole = Shapes.resize(rows, 1, Math.ceilDiv(rows.extent(1), perWord) * perWord);
    return Tensor.of(whole.copy().array().reinterpret(DType.I32));
  }

  /**
   * The pairs of rows that are each other's nearest, and nearer than a share of the second nearest.
   * The caller has a scope.
   */
  public static Tensor mutual(Tensor a, Tensor b, Distance distance, double share, int tableSize) {
    Tensor unit = needsUnit(a, b, distance) ? unit(a, b) : null;
    Tensor from = unit == null ? a : scaled(a, unit);
    Tensor to = unit == null ? b : scaled(b, unit);
    Nearest forth = search(from, to, (int) Math.min(2, b.extent(0)), distance, tableSize);
    Tensor back = column(search(to, from, 1, distance, tableSize).indices, 0);
    Tensor partner = column(forth.indices, 0);
    Tensor own = Tensors.range(a.device(), a.extent(0));
    Tensor second =
        b.extent(0) > 1
            ? column(forth.distances, 1).multiply(share)
            : Tensors.full(a.device(), ScalarType.F64, Double.POSITIVE_INFINITY);
    Tensor isClear = column(forth.distances, 0).less(second);
    Tensor kept = Indexing.nonZero(isClear.and(Indexing.take(back, partner, 0).equalTo(own)));
    return Shapes.stack(1, kept, Indexing.take(partner, kept, 0));
  }

  private static Tensor column(Tensor matrix, int number) {
    return matrix.get(Index.all(), Index.at(number));
  }
}
