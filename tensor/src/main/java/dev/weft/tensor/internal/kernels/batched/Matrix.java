package dev.weft.tensor.internal.kernels.batched;

import dev.weft.DType;
import dev.weft.DeviceArray;
import dev.weft.Unchecked;

/**
 * One matrix in a kernel, in memory of any kind. The methods that take a group are collective, and
 * those that fill the matrix end with a barrier.
 */
@Unchecked
record Matrix<T>(DeviceArray<T> memory, long offset, long rowStride, long columnStride)
    implements Elements<T> {
  DType<T> type() {
    return memory.type();
  }

  @Override
  public T get(int row, int column) {
    return memory.load(position(row, column));
  }

  void set(int row, int column, T value) {
    memory.store(position(row, column), value);
  }

  @Override
  public Matrix<T> from(int row, int column) {
    return new Matrix<>(memory, position(row, column), rowStride, columnStride);
  }

  Matrix<T> transposed() {
    return new Matrix<>(memory, offset, columnStride, rowStride);
  }

  Elements<T> adjoint() {
    return (i, j) -> type().conjugate(get(j, i));
  }

  /** With the order of its rows reversed. */
  Matrix<T> upsideDown(int rows) {
    return new Matrix<>(memory, position(rows - 1, 0), -rowStride, columnStride);
  }

  void fill(Group group, int rows, int columns, Elements<T> source) {
    group.visit(
        rows,
        columns,
        (i, j) -> {
          set(i, j, source.get(i, j));
          return true;
        });
    group.barrier();
  }

  /** Fills scratch memory, and says whether all elements were finite. The others become zero. */
  boolean load(Group group, int rows, int columns, Elements<T> source) {
    boolean finite =
        group.all(
            rows,
            columns,
            (i, j) -> {
              T value = source.get(i, j);
              set(i, j, type().isFinite(value) ? value : type().zero());
              return type().isFinite(value);
            });
    group.barrier();
    return finite;
  }

  /** Fills a result, with NaNs unless it is sound. */
  void store(Group group, int rows, int columns, boolean sound, Elements<T> source) {
    T none = type().fromDouble(Double.NaN);
    fill(group.writers(), rows, columns, (i, j) -> sound ? source.get(i, j) : none);
  }

  /** The binary exponent of the greatest element in a part of a column, or 0 if there is none. */
  int exponent(Group group, int from, int to, int column) {
    double size = group.greatest(from, to, i -> Magnitudes.greaterPart(type(), get(i, column)));
    return Magnitudes.exponentOrZero(DType.F64, size);
  }

  /** Each lane takes columns of its own. */
  void exchangeRows(Group group, int first, int second, int columns) {
    group.forEach(
        0,
        first == second ? 0 : columns,
        j -> {
          T value = get(first, j);
          set(first, j, get(second, j));
          set(second, j, value);
        });
  }

  private long position(int row, int column) {
    return offset + row * rowStride + column * columnStride;
  }
}
