package dev.weft.sparse;

import dev.weft.DType;
import dev.weft.Device;
import dev.weft.DeviceArray;
import dev.weft.I32Array;
import dev.weft.I64Array;
import dev.weft.RecordArray;
import dev.weft.Unchecked;
import dev.weft.parallel.Sort;
import dev.weft.parallel.SortDirection;

/**
 * Triplets' places in a {@link BlockCsrMatrix}, sorted once so that new values can be summed into
 * it by a single kernel. It is freed like an array.
 *
 * {@snippet :
 * Assembly<Double> assembly = matrix.assembly(rows, columns, Sparsity.REBUILD);
 * assembly.setValues(elementMatrices);   // again at each time step
 * }
 *
 * @param <T> the type of an element
 */
@Unchecked
public final class Assembly<T> implements AutoCloseable {
  private final BlockArrays<T> matrix;

  /** The triplets in the order of their places, and otherwise in their own. */
  private final I32Array order;

  /** The range in that order for each block. */
  private final RecordArray<Range> ranges;

  record Range(int from, int to) {}

  /** Its arrays, and temporary ones, go to the current scope. */
  Assembly(BlockCsrMatrix<T> target, I32Array rows, I32Array columns, Sparsity sparsity) {
    Device device = target.device();
    Vectors.check("rows", rows, device, DType.I32, rows.length());
    Vectors.check("columns", columns, device, DType.I32, rows.length());
    if (rows.length() > Limits.MAX_SIZE)
      throw new IllegalArgumentException(
          "There may be at most " + Limits.MAX_SIZE + " triplets, not " + rows.length());
    matrix = target.arrays;
    order = I32Array.uninitialized(device, rows.length());
    ranges = RecordArray.uninitialized(device, Range.class, matrix.capacity());
    I64Array places = sortedPlaces(rows, columns, target.shape().blockColumns());
    if (sparsity == Sparsity.REBUILD) target.setPattern(places);
    device.forEach(
        ranges.length(),
        block -> {
          long place = Places.of(matrix, block);
          int from = Places.firstNotBefore(places, place);
          ranges.set(
              block,
              new Range(
                  from, place == Places.NONE ? from : Places.firstNotBefore(places, place + 1)));
        });
  }

  /**
   * Sets each block of the matrix to the sum of its triplets, in their order, without waiting for
   * the device. The matrix must still have the pattern that it had when this was made.
   *
   * @param values a block for each triplet, each in row-major order
   * @throws IllegalArgumentException if they have the wrong length, type or device
   */
  public void setValues(DeviceArray<T> values) {
    checkValues(matrix, order.length(), values);
    Vectors.withApart(values, matrix.values(), this::sum);
  }

  /** Lets it outlive the scope that holds it, by handing it to the one around that. */
  public Assembly<T> keep() {
    order.keep();
    ranges.keep();
    return this;
  }

  /** Frees its memory, but not the matrix. A second call does nothing. */
  @Override
  public void close() {
    order.close();
    ranges.close();
  }

  static void checkValues(BlockArrays<?> matrix, long triplets, DeviceArray<?> values) {
    DeviceArray<?> own = matrix.values();
    Vectors.check(
        "values", values, own.device(), own.type(), triplets * matrix.height() * matrix.width());
  }

  private void sum(DeviceArray<T> values) {
    DType<T> type = values.type();
    values
        .device()
        .forEach(
            matrix.values().length(),
            index -> {
              int size = matrix.height() * matrix.width();
              Range range = ranges.get(index / size);
              T sum = type.zero();
              for (int k = range.from; k < range.to; k++)
                sum = type.add(sum, values.load((long) order.get(k) * size + index % size));
              matrix.values().store(index, sum);
            });
  }

  private I64Array sortedPlaces(I32Array rows, I32Array columns, int blockColumns) {
    I64Array places = I64Array.uninitialized(rows.device(), rows.length());
    rows.device()
        .forEach(
            rows.length(),
            k -> {
              int row = rows.get(k);
              int column = columns.get(k);
              boolean wanted = row >= 0 && column >= 0;
              boolean inside = wanted && row < matrix.blockRows() && column < blockColumns;
              order.set(k, k);
              places.set(k, inside ? Places.of(row, column) : Places.NONE);
              if (wanted && !inside)
                throw new IndexOutOfBoundsException(
                    "Triplet " + k + " at (" + row + ", " + column + ") is outside the matrix");
            });
    Sort.pairs(places, order, SortDirection.ASCENDING);
    return places;
  }
}
