package dev.weft.tensor.internal.kernels.columns;

import dev.weft.BlockKernel;
import dev.weft.DType;
import dev.weft.Device;
import dev.weft.DeviceArray;
import dev.weft.Grid;
import dev.weft.KernelThread;
import dev.weft.Kernels;
import dev.weft.Lanes;
import dev.weft.Unchecked;
import dev.weft.internal.tuning.Tuning;
import dev.weft.tensor.internal.kernels.batched.Magnitudes;
import java.util.function.IntConsumer;

/**
 * A column-major matrix in the shared memory of a block, whose lanes go down its columns. The
 * methods that change it end with a barrier.
 */
@Unchecked
public final class Columns {
  private static final int BYTES = 240 << 10;
  private static final int LANES = Tuning.VECTOR;

  final DType<Object> type;
  final Lanes lanes;
  private final DeviceArray<Object> memory;
  private final long pitch;

  Columns(KernelThread t, DType<Object> type, int rows) {
    this.type = type;
    lanes = t.lanes(LANES);
    memory = t.shared(type, BYTES / type.bytes());
    pitch = pitch(rows);
  }

  public static boolean fit(DType<?> type, long rows, long columns) {
    return columns <= BYTES / type.bytes() / pitch(rows);
  }

  /** An odd number of vectors, so that a row is spread over the cache. */
  private static long pitch(long rows) {
    return ((rows + LANES - 1) / LANES | 1) * LANES;
  }

  static void launch(Device device, long blocks, BlockKernel kernel) {
    device.launch(Grid.of(blocks, LANES), kernel);
  }

  Object get(long row, long column) {
    return memory.load(column * pitch + row);
  }

  void set(long row, long column, Object value) {
    memory.store(column * pitch + row, value);
  }

  /** Gives each row of a range to a lane, which is always the same one. */
  void forRows(int from, int to, IntConsumer action) {
    for (int first = from & -LANES; first < to; first += LANES) {
      int row = first + lanes.rank();
      if (Integer.compareUnsigned(row - from, to - from) < 0) action.accept(row);
    }
    lanes.barrier();
  }

  /** Work for one lane. */
  void alone(Runnable action) {
    lanes.barrier();
    if (lanes.rank() == 0) action.run();
    lanes.barrier();
  }

  /** From columns that follow each other. */
  void load(DeviceArray<Object> source, long first, int rows, int columns) {
    forRows(
        0,
        rows,
        i -> {
          for (long j = 0; j < columns; j++) set(i, j, source.load(first + j * rows + i));
        });
  }

  void store(DeviceArray<Object> target, long first, int rows, int columns) {
    forRows(
        0,
        rows,
        i -> {
          for (long j = 0; j < columns; j++) target.store(first + j * rows + i, get(i, j));
        });
  }

  /** With the rows that fill up the last vector. */
  void clear(int columns) {
    for (long i = 0; i < columns * pitch; i += LANES) memory.store(i + lanes.rank(), type.zero());
    lanes.barrier();
  }

  /**
   * Fills some columns from one of many matrices that lie by rows, and says whether its elements
   * are below the {@link #limit}.
   *
   * @param lower whether to leave out what is above the diagonal
   */
  boolean loadRows(
      DeviceArray<Object> source, long matrix, int rows, int first, int columns, boolean lower) {
    Object limit = type.fromDouble(limit());
    boolean[] small = {true};
    for (int column = 0; column < columns; column++) {
      int j = column;
      forRows(
          lower ? j : 0,
          rows,
          i -> {
            int within = i * columns + j;
            Object value = source.load(matrix * rows * columns + within);
            small[0] &= type.lessThan(abs(value), limit);
            set(i, first + j, value);
          });
    }
    return lanes.all(small[0]);
  }

  interface Elements {
    Object get(int row, int column);
  }

  void storeRows(
      DeviceArray<Object> target, long matrix, int rows, int columns, Elements elements) {
    for (int row = 0; row < rows; row++) {
      int i = row;
      forRows(0, columns, j -> target.store((matrix * rows + i) * columns + j, elements.get(i, j)));
    }
  }

  /** Subtracts multiples of row k from some columns of another row. */
  void eliminate(int row, Object multiple, int k, int from, int to) {
    Object factor = type.negate(multiple);
    for (long j = from; j < to; j++) set(row, j, type.multiplyAdd(factor, get(k, j), get(row, j)));
  }

  void exchangeRows(int first, int second, int columns) {
    if (first == second) return;
    alone(
        () -> {
          for (long j = 0; j < columns; j++) {
            Object value = get(first, j);
            set(first, j, get(second, j));
            set(second, j, value);
          }
        });
  }

  void divideRow(int row, int from, int to, Object divisor) {
    alone(
        () -> {
          for (long j = from; j < to; j++) set(row, j, type.divide(get(row, j), divisor));
        });
  }

  /** Of a range of a column. */
  double sumOfSquares(int from, int to, int column) {
    DeviceArray<Object> own = Kernels.local(type, 1);
    forRows(
        from, to, i -> own.store(0, type.multiplyAdd(get(i, column), get(i, column), own.load(0))));
    return type.toDouble(lanes.shuffle(type, lanes.reduce(type, own.load(0), type::add), 0));
  }

  /** See {@link Magnitudes#safeLimit}. */
  double limit() {
    return Magnitudes.powerOfTwo(Magnitudes.safeLimit(type));
  }

  Object abs(Object value) {
    if (value instanceof Float single) return Math.abs(single);
    return Math.abs((Double) value);
  }

  boolean isClearOfZero(Object value) {
    return Math.abs(type.toDouble(value)) >= 1 / limit();
  }

  /** The first row of a range with the column's greatest magnitude. NaNs lose. */
  int greatest(int from, int to, int column) {
    DeviceArray<Object> size = Kernels.local(type, 1);
    int[] place = {from};
    forRows(
        from,
        to,
        i -> {
          Object own = abs(get(i, column));
          if (!type.lessThan(size.load(0), own)) return;
          size.store(0, own);
          place[0] = i;
        });
    Object most = lanes.reduce(type, size.load(0), (a, b) -> type.lessThan(a, b) ? b : a);
    // The shuffle shows the compiler that all lanes agree.
    return lanes.shuffle(lanes.min(type.lessThan(size.load(0), most) ? to : place[0]), 0);
  }
}
