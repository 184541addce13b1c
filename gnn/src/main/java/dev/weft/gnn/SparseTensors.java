package dev.weft.gnn;

import static dev.weft.gnn.SparseTensor.scoped;

import dev.weft.DType;
import dev.weft.Device;
import dev.weft.DeviceArray;
import dev.weft.I32Array;
import dev.weft.gnn.internal.algebra.Conversions;
import dev.weft.gnn.internal.algebra.Joins;
import dev.weft.gnn.internal.algebra.Joins.Placement;
import dev.weft.gnn.internal.algebra.SparseMatrix;
import dev.weft.gnn.internal.operands.Operands;
import dev.weft.gnn.internal.pattern.Patterns;
import dev.weft.gnn.internal.pattern.SharedPattern;
import dev.weft.gnn.internal.pattern.SharedPattern.Derived;
import dev.weft.gnn.internal.products.Products;
import dev.weft.parallel.BinarySearch;
import dev.weft.sparse.CsrMatrix;
import dev.weft.sparse.HostMatrix;
import dev.weft.sparse.internal.pattern.DeviceIndices;
import dev.weft.sparse.internal.pattern.Limits;
import dev.weft.tensor.Elementwise;
import dev.weft.tensor.Indexing;
import dev.weft.tensor.ScalarType;
import dev.weft.tensor.Tensor;
import java.util.Arrays;
import java.util.List;

/**
 * Makes sparse tensors. Indices are vectors of any integer type, count from 0, and may be unsorted
 * and repeat. They are checked here, which waits for the device: one out of range throws {@link
 * IndexOutOfBoundsException}, and any other fault {@link IllegalArgumentException}. In a recording
 * they throw {@link IllegalStateException}.
 *
 * <p>Values are {@code [entries, ...]}, in the order of the indices. A result is on the device of
 * its arguments, and belongs to the current scope.
 */
public final class SparseTensors {
  private SparseTensors() {}

  /** A pattern from the row and the column of each entry. */
  public static SparseTensor ofCoo(int rows, int columns, Tensor rowIndices, Tensor columnIndices) {
    return scoped(() -> SparseTensor.of(coo(rows, columns, rowIndices, columnIndices), null));
  }

  /** From the row, the column and the value of each entry. */
  public static SparseTensor ofCoo(
      int rows, int columns, Tensor rowIndices, Tensor columnIndices, Tensor values) {
    return scoped(() -> valued(coo(rows, columns, rowIndices, columnIndices), values));
  }

  /** A pattern from where each row's entries start, followed by their number, and their columns. */
  public static SparseTensor ofCsr(int rows, int columns, Tensor rowStarts, Tensor columnIndices) {
    return scoped(() -> SparseTensor.of(csr(rows, columns, rowStarts, columnIndices), null));
  }

  /** From compressed sparse rows with values. */
  public static SparseTensor ofCsr(
      int rows, int columns, Tensor rowStarts, Tensor columnIndices, Tensor values) {
    return scoped(() -> valued(csr(rows, columns, rowStarts, columnIndices), values));
  }

  /** A pattern from where each column's entries start, followed by their number, and their rows. */
  public static SparseTensor ofCsc(int rows, int columns, Tensor columnStarts, Tensor rowIndices) {
    return scoped(() -> SparseTensor.of(csc(rows, columns, columnStarts, rowIndices), null));
  }

  /** From compressed sparse columns with values. */
  public static SparseTensor ofCsc(
      int rows, int columns, Tensor columnStarts, Tensor rowIndices, Tensor values) {
    return scoped(() -> valued(csc(rows, columns, columnStarts, rowIndices), values));
  }

  /** The places along the first two axes that hold anything but zeros. */
  public static SparseTensor ofDense(Tensor dense) {
    if (dense.rank() < 2)
      throw new IllegalArgumentException(
          "A sparse tensor has two axes or more, unlike " + Operands.describe(dense));
    long rows = dense.extent(0);
    long columns = dense.extent(1);
    Limits.checkShape(rows, columns);
    return scoped(
        () -> {
          long width = Products.product(dense.shape(), 2, dense.rank());
          Tensor present = dense.notEqualTo(0);
          if (dense.rank() > 2) present = present.reshape(rows * columns, width).any(1);
          Tensor chosen = Indexing.nonZero(present);
          Limits.checkEntries(chosen.size());
          DeviceArray<Long> cells = chosen.array(DType.I64);
          SharedPattern pattern =
              new SharedPattern(
                  (int) columns,
                  DeviceIndices.generate(
                      dense.device(),
                      rows + 1,
                      row -> (int) BinarySearch.lowerBound(cells, row * columns, (a, b) -> a < b)),
                  DeviceIndices.generate(
                      dense.device(), cells.length(), i -> (int) (cells.load(i) % columns)));
          return new SparseTensor(pattern, dense.get(Conversions.places(pattern)));
        });
  }

  /** A copy of a host matrix, in f64 or complex128. */
  public static SparseTensor of(Device device, HostMatrix matrix) {
    return scoped(
        () -> {
          SharedPattern pattern =
              new SharedPattern(
                  matrix.columns(),
                  I32Array.of(device, matrix.rowStarts()),
                  I32Array.of(device, matrix.columnIndices()));
          Tensor real = Tensor.of(device, matrix.values());
          return new SparseTensor(
              pattern,
              matrix.isComplex()
                  ? Elementwise.complex(real, Tensor.of(device, matrix.imaginaryValues()))
                  : real);
        });
  }

  /** A copy of a solver's matrix. */
  public static SparseTensor of(CsrMatrix<?> matrix) {
    return scoped(
        () ->
            new SparseTensor(
                new SharedPattern(
                    matrix.columns(), matrix.rowStarts().copy(), matrix.columnIndices().copy()),
                Tensor.of(matrix.values().copy())));
  }

  /** A pattern with no entries. */
  public static SparseTensor empty(Device device, int rows, int columns) {
    Limits.checkShape(rows, columns);
    return scoped(
        () ->
            new SparseTensor(
                new SharedPattern(
                    columns, I32Array.zeros(device, rows + 1L), I32Array.zeros(device, 0)),
                null));
  }

  /** The pattern of the main diagonal. */
  public static SparseTensor identity(Device device, int rows, int columns) {
    Limits.checkShape(rows, columns);
    return scoped(() -> new SparseTensor(Patterns.diagonal(device, rows, columns, 0), null));
  }

  /**
   * Joins sparse tensors: below each other along axis 0, side by side along axis 1, and along a
   * later axis by joining the values of equal patterns.
   */
  public static SparseTensor concatenate(int axis, SparseTensor... parts) {
    List<SparseTensor> all = atLeastOne(parts);
    SparseTensor first = parts[0];
    int rank = first.shape().length;
    int along = first.axis(axis);
    for (SparseTensor part : all) {
      long[] shape = part.shape();
      if (shape.length == rank) shape[along] = first.shape()[along];
      if (!Arrays.equals(shape, first.shape())
          || (along > 1 && !Structure.samePattern(first, part)))
        throw new IllegalArgumentException(
            "Cannot join the " + first + " and the " + part + " along axis " + axis);
    }
    long total = all.stream().mapToLong(part -> part.shape()[along]).sum();
    return SparseTensor.build(
        () ->
            switch (along) {
              case 0 -> Joins.placed(total, first.columns(), matrices(all), Placement.BELOW);
              case 1 -> Joins.placed(first.rows(), total, matrices(all), Placement.BESIDE);
              default -> new SparseMatrix(first.pattern(), Joins.values(matrices(all), along - 1));
            });
  }

  /** The parts along a diagonal, which makes several graphs into one. */
  public static SparseTensor blockDiagonal(SparseTensor... parts) {
    List<SparseTensor> all = atLeastOne(parts);
    long rows = all.stream().mapToLong(SparseTensor::rows).sum();
    long columns = all.stream().mapToLong(SparseTensor::columns).sum();
    return SparseTensor.build(() -> Joins.placed(rows, columns, matrices(all), Placement.DIAGONAL));
  }

  private static List<SparseMatrix> matrices(List<SparseTensor> parts) {
    return parts.stream().map(SparseTensor::matrix).toList();
  }

  private static List<SparseTensor> atLeastOne(SparseTensor[] parts) {
    if (parts.length == 0) throw new IllegalArgumentException("There is nothing to join");
    return List.of(parts);
  }

  private static SparseTensor valued(Derived sorted, Tensor values) {
    SparseTensor.checkValues(values, sorted.pattern().device, sorted.pattern().entries);
    return SparseTensor.of(sorted, values);
  }

  private static Derived coo(int rows, int columns, Tensor rowIndices, Tensor columnIndices) {
    Device device = checkStart(rows, columns, rowIndices);
    if (rowIndices.size() != columnIndices.size())
      throw new IllegalArgumentException(
          "There are %d row indices, but %d column indices"
              .formatted(rowIndices.size(), columnIndices.size()));
    return Patterns.ofIndices(
        rows,
        columns,
        Operands.indices("rowIndices", rowIndices, device, rows),
        Operands.indices("columnIndices", columnIndices, device, columns));
  }

  private static Derived csr(int rows, int columns, Tensor rowStarts, Tensor columnIndices) {
    Device device = checkStart(rows, columns, rowStarts);
    I32Array checked = Operands.indices("columnIndices", columnIndices, device, columns);
    return Patterns.ofIndices(
        rows, columns, expand("rowStarts", rowStarts, rows, checked), checked);
  }

  private static Derived csc(int rows, int columns, Tensor columnStarts, Tensor rowIndices) {
    Device device = checkStart(rows, columns, columnStarts);
    I32Array checked = Operands.indices("rowIndices", rowIndices, device, rows);
    return Patterns.ofIndices(
        rows, columns, checked, expand("columnStarts", columnStarts, columns, checked));
  }

  private static Device checkStart(int rows, int columns, Tensor first) {
    Limits.checkShape(rows, columns);
    SharedPattern.checkNotRecording(first.device());
    return first.device();
  }

  /** Checks compressed indices, and gives one for each entry. */
  private static I32Array expand(String name, Tensor starts, int count, I32Array others) {
    Device device = others.device();
    int entries = (int) others.length();
    Operands.checkIntegers(name, starts, device);
    if (starts.size() != count + 1L)
      throw new IllegalArgumentException(
          "%s needs %d elements, one more than it has rows or columns, not %d"
              .formatted(name, count + 1L, starts.size()));
    DeviceArray<Long> wide = Operands.flat(Operands.as(starts, ScalarType.I64).array(DType.I64));
    if (wide.load(0) != 0 || wide.load(count) != entries)
      throw new IllegalArgumentException(
          "%s must run from 0 to %d, not from %d to %d"
              .formatted(name, entries, wide.load(0), wide.load(count)));
    int bad = DeviceIndices.firstWhere(device, count, i -> wide.load(i + 1) < wide.load(i));
    if (bad >= 0)
      throw new IllegalArgumentException(
          "%s falls from %d to %d after element %d"
              .formatted(name, wide.load(bad), wide.load(bad + 1L), bad));
    return DeviceIndices.expand(
        DeviceIndices.generate(device, count + 1L, i -> wide.load(i).intValue()), entries);
  }
}
