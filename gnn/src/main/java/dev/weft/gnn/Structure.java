package dev.weft.gnn;

import static dev.weft.gnn.SparseTensor.scoped;

import dev.weft.I32Array;
import dev.weft.IndexFn;
import dev.weft.Scope;
import dev.weft.gnn.internal.algebra.Joins;
import dev.weft.gnn.internal.algebra.SparseMatrix;
import dev.weft.gnn.internal.operands.Operands;
import dev.weft.gnn.internal.pattern.Patterns;
import dev.weft.gnn.internal.pattern.SharedPattern;
import dev.weft.gnn.internal.products.Products;
import dev.weft.sparse.internal.pattern.DeviceIndices;
import dev.weft.sparse.internal.pattern.DevicePattern;
import dev.weft.sparse.internal.pattern.Limits;
import dev.weft.sparse.internal.pattern.Places;
import dev.weft.tensor.Elementwise;
import dev.weft.tensor.Index;
import dev.weft.tensor.ScalarType;
import dev.weft.tensor.Tensor;
import dev.weft.tensor.Tensors;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Changes and questions about where a sparse tensor's entries are. All run on the device and may
 * wait for it. Values go along with their entries, and so do their gradients. Results belong to the
 * current scope. A position out of range throws {@link IndexOutOfBoundsException}, and a shape that
 * does not fit {@link IllegalArgumentException}.
 *
 * <p>An {@link Index} is what a vector takes: a position, a range with any step, a mask, or a
 * tensor of positions in any order and with repeats. Negative positions count from the end. A
 * diagonal's offset is its columns less its rows.
 */
public final class Structure {
  private Structure() {}

  /** Merges the entries at each place by adding them. A pattern without values stays one. */
  public static SparseTensor coalesce(SparseTensor a) {
    return coalesce(a, Aggregation.SUM);
  }

  /** Merges the entries at each place. A pattern without values stays one. */
  public static SparseTensor coalesce(SparseTensor a, Aggregation aggregation) {
    return SparseTensor.build(() -> a.matrix().coalesced(aggregation));
  }

  /** Whether no two entries share a place. */
  public static boolean isCoalesced(SparseTensor a) {
    return !a.pattern().hasRepeats();
  }

  /** Some rows. A single position leaves a matrix of one row. */
  public static SparseTensor selectRows(SparseTensor a, Index rows) {
    return scoped(() -> a.derive(Patterns.selectRows(a.pattern(), positions(a, rows, a.rows()))));
  }

  /** Some columns. */
  public static SparseTensor selectColumns(SparseTensor a, Index columns) {
    return scoped(
        () -> a.derive(Patterns.selectColumns(a.pattern(), positions(a, columns, a.columns()))));
  }

  /** The matrix where some rows cross some columns. */
  public static SparseTensor select(SparseTensor a, Index rows, Index columns) {
    return scoped(
        () ->
            a.derive(
                Patterns.select(
                    a.pattern(),
                    positions(a, rows, a.rows()),
                    positions(a, columns, a.columns()))));
  }

  /** Some entries by their numbers, in a matrix of the same shape. */
  public static SparseTensor selectEntries(SparseTensor a, Index entries) {
    return scoped(() -> entries(a, positions(a, entries, a.entries())));
  }

  /** Numbers the nodes of a square matrix anew: node i of the result was node order[i]. */
  public static SparseTensor permute(SparseTensor a, Tensor order) {
    a.requireSquare("permute");
    return scoped(
        () -> {
          I32Array old = Operands.indices("order", order, a.device(), a.rows());
          I32Array fresh = I32Array.zeros(a.device(), a.rows());
          a.device().forEach(old.length(), i -> fresh.atomicMax(old.get(i), i));
          if (old.length() != a.rows()
              || DeviceIndices.firstWhere(a.device(), a.rows(), i -> fresh.get(old.get(i)) != i)
                  >= 0)
            throw new IllegalArgumentException(
                "order must hold each of the " + a.rows() + " nodes once");
          SharedPattern from = a.pattern();
          return a.derive(
              Patterns.ofIndices(
                  a.rows(),
                  a.rows(),
                  DeviceIndices.take(fresh, from.rowIndices()),
                  DeviceIndices.take(fresh, from.csr.indices())));
        });
  }

  /** Another shape, with each entry where it was. Those outside it are dropped. */
  public static SparseTensor resize(SparseTensor a, int rows, int columns) {
    Limits.checkShape(rows, columns);
    SharedPattern from = a.pattern();
    I32Array rowIndices = from.rowIndices();
    return scoped(
        () -> {
          I32Array inside =
              DeviceIndices.where(
                  a.device(),
                  a.entries(),
                  i -> rowIndices.get(i) < rows && from.csr.indices().get(i) < columns);
          return a.derive(Patterns.selectEntries(from, inside, rows, columns));
        });
  }

  /** Another shape with as many places, taken in row-major order. */
  public static SparseTensor reshape(SparseTensor a, int rows, int columns) {
    Limits.checkShape(rows, columns);
    if ((long) rows * columns != (long) a.rows() * a.columns())
      throw new IllegalArgumentException(
          "Cannot reshape the " + a + " to " + rows + " x " + columns);
    SharedPattern from = a.pattern();
    I32Array rowIndices = from.rowIndices();
    IndexFn<Long> place =
        i -> {
          long cell = (long) rowIndices.get(i) * from.columns + from.csr.indices().get(i);
          return Places.of(cell / columns, cell % columns);
        };
    return scoped(() -> a.derive(Patterns.sorted(a.device(), rows, columns, a.entries(), place)));
  }

  /** The elements of a diagonal, with zeros where nothing is stored. */
  public static Tensor diagonal(SparseTensor a, int offset) {
    return Operands.scoped(
        () -> {
          Products.checkType(a.type(), Aggregation.SUM);
          int firstRow = -Math.clamp(offset, -a.pattern().rows, 0);
          int firstColumn = Math.clamp(offset, 0, a.pattern().columns);
          long[] shape = Arrays.copyOfRange(a.shape(), 1, a.shape().length);
          shape[0] = Math.min(a.rows() - firstRow, a.columns() - firstColumn);
          if (a.entries() == 0) return Tensors.zeros(a.device(), a.type(), shape);
          SparseMatrix summed = a.matrix().summed();
          DevicePattern csr = summed.pattern().csr;
          I32Array found =
              DeviceIndices.generate(
                  a.device(), shape[0], i -> csr.find(firstRow + (int) i, firstColumn + (int) i));
          // An entry of -1 reads the last value, which is then dropped.
          Tensor taken = Operands.take(summed.values(), found);
          Arrays.fill(shape, 1, shape.length, 1);
          return Elementwise.where(Tensor.of(found).reshape(shape).greaterOrEqual(0), taken, 0)
              .eval();
        });
  }

  /** Drops the entries of a diagonal. */
  public static SparseTensor withoutDiagonal(SparseTensor a, int offset) {
    return scoped(() -> a.derive(Patterns.keepEntries(a.pattern(), offDiagonal(a, offset))));
  }

  /** Replaces a diagonal by ones, which for offset 0 gives each node one loop. */
  public static SparseTensor withDiagonal(SparseTensor a, int offset) {
    return SparseTensor.build(
        () ->
            replaceDiagonal(a, offset, a.hasValues() ? Tensors.ones(a.device(), a.type()) : null));
  }

  /** Replaces a diagonal by an entry at each place. The values are broadcast along it. */
  public static SparseTensor withDiagonal(SparseTensor a, int offset, Tensor values) {
    return SparseTensor.build(() -> replaceDiagonal(a, offset, values));
  }

  /**
   * Merges the entries with those of the transpose, in a square matrix that holds both. One on the
   * diagonal meets itself, so a sum doubles it.
   */
  public static SparseTensor symmetric(SparseTensor a, Aggregation aggregation) {
    int side = Math.max(a.rows(), a.columns());
    return SparseTensor.build(
        () ->
            Joins.overlaid(side, side, List.of(a.matrix(), a.matrix().transposed()))
                .coalesced(aggregation));
  }

  /** Whether it {@linkplain #equal equals} its transpose. */
  public static boolean isSymmetric(SparseTensor a) {
    try (var _ = Scope.open()) {
      SparseTensor summed = SparseTensor.build(() -> a.matrix().summed());
      return equal(summed, summed.transpose());
    }
  }

  /** Whether two tensors on one device have the same shape, entries and values. */
  public static boolean equal(SparseTensor a, SparseTensor b) {
    Operands.checkDevice("The other", b.device(), a.device());
    if (!Arrays.equals(a.shape(), b.shape()) || !samePattern(a, b)) return false;
    try (var _ = Scope.open()) {
      return a.values().equalTo(b.values()).all().booleanValue();
    }
  }

  /** The greatest distance of an entry from the main diagonal, or 0 if there are none. */
  public static int bandwidth(SparseTensor a) {
    try (var _ = Scope.open()) {
      return a.entries() == 0 ? 0 : (int) distances(a).max().longValue();
    }
  }

  /** The mean distance of an entry from the main diagonal, or 0 if there are none. */
  public static double meanBandwidth(SparseTensor a) {
    try (var _ = Scope.open()) {
      return a.entries() == 0 ? 0 : distances(a).mean().doubleValue();
    }
  }

  /** The fraction of the entries that are at most this far from the main diagonal. */
  public static double fractionInBand(SparseTensor a, int bandwidth) {
    try (var _ = Scope.open()) {
      return a.entries() == 0
          ? 1
          : distances(a).lessOrEqual(bandwidth).cast(ScalarType.F64).mean().doubleValue();
    }
  }

  static boolean samePattern(SparseTensor a, SparseTensor b) {
    SharedPattern first = a.pattern();
    SharedPattern second = b.pattern();
    if (first.equals(second)) return true;
    if (!a.device().equals(b.device()) || a.entries() != b.entries()) return false;
    I32Array firstRows = first.rowIndices();
    I32Array secondRows = second.rowIndices();
    IndexFn<Boolean> differs =
        i ->
            firstRows.get(i) != secondRows.get(i)
                || first.csr.indices().get(i) != second.csr.indices().get(i);
    return DeviceIndices.firstWhere(a.device(), a.entries(), differs) < 0;
  }

  private static SparseMatrix replaceDiagonal(SparseTensor a, int offset, @Nullable Tensor values) {
    SharedPattern line = Patterns.diagonal(a.device(), a.rows(), a.columns(), offset);
    long[] shape = Arrays.copyOfRange(a.shape(), 1, a.shape().length);
    shape[0] = line.entries;
    SparseTensor diagonal = new SparseTensor(line, null);
    if (values != null) diagonal = diagonal.withValues(values.broadcastTo(shape));
    return Joins.overlaid(
        a.rows(), a.columns(), List.of(withoutDiagonal(a, offset).matrix(), diagonal.matrix()));
  }

  private static Tensor distances(SparseTensor a) {
    return a.rowIndices().subtract(a.columnIndices()).abs();
  }

  private static I32Array offDiagonal(SparseTensor a, int offset) {
    I32Array rows = a.pattern().rowIndices();
    I32Array columns = a.pattern().csr.indices();
    return DeviceIndices.where(
        a.device(), a.entries(), i -> columns.get(i) - rows.get(i) != offset);
  }

  private static SparseTensor entries(SparseTensor a, I32Array entries) {
    return a.derive(Patterns.selectEntries(a.pattern(), entries, a.rows(), a.columns()));
  }

  private static I32Array positions(SparseTensor a, Index index, long extent) {
    SharedPattern.checkNotRecording(a.device());
    Tensor chosen = Tensors.range(a.device(), extent).get(index);
    return Operands.indices(
        "The index", chosen.rank() == 0 ? chosen.reshape(1) : chosen, a.device(), extent);
  }
}
