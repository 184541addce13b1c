package dev.weft.sparse.internal.products;

import dev.weft.DType;
import dev.weft.Device;
import dev.weft.I32Array;
import dev.weft.I64Array;
import dev.weft.Scope;
import dev.weft.Unchecked;
import dev.weft.internal.tuning.Tuning;
import dev.weft.parallel.Input;
import dev.weft.parallel.Monoid;
import dev.weft.parallel.Reduce;
import dev.weft.parallel.Scan;
import dev.weft.sparse.internal.pattern.DeviceIndices;
import dev.weft.sparse.internal.pattern.DevicePattern;
import java.util.function.Function;

/**
 * The pattern of a product of sparse matrices, with ascending columns. One pass counts each row's
 * columns, and a second one lists them. Results go to the current scope.
 */
@Unchecked
public final class ProductPattern {
  /** A schedule of the two passes. */
  sealed interface Passes permits MarkedColumns, HashedColumns {
    /** Sets the lengths that it was made with. */
    void count();

    /** A row that has too little room gets ascending columns that mean nothing. */
    void list(DevicePattern result);
  }

  private ProductPattern() {}

  /** The pattern with no room to spare. It waits for the device. */
  public static DevicePattern of(DevicePattern left, DevicePattern right) {
    return find(
        left,
        right,
        lengths -> {
          I32Array starts = DeviceIndices.starts(lengths);
          return withRoom(right.columns(), starts, DeviceIndices.last(starts));
        });
  }

  /** At most {@code room} of its entries. It can be recorded, and otherwise may wait. */
  public static DevicePattern within(DevicePattern left, DevicePattern right, int room) {
    return find(
        left,
        right,
        lengths -> {
          int rows = left.rows();
          I32Array starts = I32Array.uninitialized(left.device(), rows + 1L);
          Scan.exclusive(
              Input.of(DType.I32, rows + 1L, i -> i < rows ? Math.min(lengths.get(i), room) : 0),
              Monoid.of(DType.I32, 0, (a, b) -> (int) Math.min((long) a + b, room)),
              starts);
          return withRoom(right.columns(), starts, room);
        });
  }

  /** The pairs of entries that meet, if the left has no room to spare. It waits for the device. */
  public static long terms(DevicePattern left, DevicePattern right) {
    try (I64Array sum = I64Array.uninitialized(left.device(), 1)) {
      Reduce.all(
          Input.of(DType.I64, left.capacity(), k -> (long) right.length(left.index((int) k))),
          Monoid.sum(DType.I64),
          sum);
      return sum.get(0);
    }
  }

  private static DevicePattern find(
      DevicePattern left, DevicePattern right, Function<I32Array, DevicePattern> layOut) {
    Device device = left.device();
    try (var _ = Scope.open()) {
      I32Array lengths = I32Array.uninitialized(device, left.rows());
      Passes passes =
          Tuning.SPMV.cooperates(device)
              ? new HashedColumns(new ProductTerms(left, right), lengths)
              : MarkedColumns.of(left, right, lengths);
      passes.count();
      DevicePattern result = layOut.apply(lengths);
      passes.list(result);
      result.starts().keep();
      result.indices().keep();
      return result;
    }
  }

  private static DevicePattern withRoom(int columns, I32Array starts, int room) {
    return new DevicePattern(columns, starts, I32Array.uninitialized(starts.device(), room));
  }
}
