package dev.weft.sparse.internal.multigrid;

import dev.weft.DType;
import dev.weft.Device;
import dev.weft.DeviceArray;
import dev.weft.F64Array;
import dev.weft.Owner;
import dev.weft.Scope;
import dev.weft.Unchecked;
import dev.weft.sparse.internal.storage.BlockArrays;
import dev.weft.sparse.internal.vectors.Numbers;
import dev.weft.sparse.internal.vectors.Scalar;

/**
 * The inverses of square blocks along a diagonal that may be only semidefinite: a smoother's
 * blocks, or the whole of the coarsest matrix. A pivot that is lost in rounding is replaced by its
 * diagonal element, which still solves a singular system that has a solution. A row whose diagonal
 * element is lost gets zeros.
 *
 * @param elements by column within the block and then by row, so that neighbouring rows are near
 */
@Unchecked
record BlockInverses<T>(int rows, int size, DeviceArray<T> elements) {
  /** An element is lost if it is less than so many roundings of what it was summed from. */
  private static final double ROUNDINGS = 16;

  static <T> BlockInverses<T> of(Owner owner, BlockArrays<T> a, int size) {
    return new BlockInverses<>(
        a.rows(), size, owner.zeros(a.values().type(), (long) a.rows() * size));
  }

  /**
   * Queues Gauss-Jordan elimination in double precision, with a launch for each pivot.
   *
   * @param scales for each row, the size of the terms that its diagonal element was summed from
   */
  void compute(BlockArrays<T> a, F64Array scales) {
    Device device = elements.device();
    DType<T> type = elements.type();
    long length = elements.length();
    try (var _ = Scope.open()) {
      DeviceArray<?> first = DeviceArray.uninitialized(device, Numbers.wide(type), length);
      DeviceArray<?> second = DeviceArray.uninitialized(device, first.type(), length);
      DeviceArray<?> diagonal = DeviceArray.uninitialized(device, first.type(), rows);
      device.forEach(
          length,
          i -> {
            int row = i % rows;
            int column = row - row % size + i / rows;
            Scalar element = Scalar.of(type, a.element(row, column));
            element.store(first, i);
            if (column == row) element.store(diagonal, row);
          });
      for (int k = 0; k < size; k++)
        eliminate(k, k % 2 == 0 ? first : second, k % 2 == 0 ? second : first, diagonal, scales);
      DeviceArray<?> last = size % 2 == 0 ? first : second;
      device.forEach(length, i -> Scalar.at(last, i).store(elements, i));
    }
  }

  /** An element, in a column that is counted from the first of the row's block. */
  T at(int row, int k) {
    return elements.load(k * rows + row);
  }

  /** An element of the product with a vector. Zeros keep a NaN from spreading through a batch. */
  T times(int row, DeviceArray<T> vector) {
    DType<T> type = elements.type();
    if (size == 1) return type.multiply(at(row, 0), vector.load(row));
    int first = row - row % size;
    T sum = type.zero();
    for (int k = 0; k < size; k++) {
      T term = type.multiply(at(row, k), vector.load(first + k));
      sum = type.add(sum, type.isZero(at(row, k)) ? type.zero() : term);
    }
    return sum;
  }

  private void eliminate(
      int k, DeviceArray<?> from, DeviceArray<?> to, DeviceArray<?> diagonal, F64Array scales) {
    double roundoff = Numbers.roundoff(elements.type());
    double cancelled = Math.sqrt(roundoff);
    from.device()
        .forEach(
            from.length(),
            i -> {
              int row = i % rows;
              int column = i / rows;
              int pivotRow = row - row % size + k;
              double noise = ROUNDINGS * roundoff * scales.get(pivotRow);
              Scalar original = Scalar.at(diagonal, pivotRow);
              Scalar pivot = Scalar.at(from, k * rows + pivotRow);
              if (pivot.largestPart() < Math.max(noise, cancelled * original.largestPart()))
                pivot = original;
              Scalar above = column == k ? Scalar.of(1) : Scalar.at(from, column * rows + pivotRow);
              Scalar quotient = original.largestPart() < noise ? Scalar.of(0) : above.over(pivot);
              Scalar own = column == k ? Scalar.of(0) : Scalar.at(from, i);
              Scalar factor = Scalar.at(from, k * rows + row);
              (row == pivotRow ? quotient : own.minus(factor.times(quotient))).store(to, i);
            });
  }
}
