package dev.weft.tensor.internal.kernels.batched;

import dev.weft.DType;
import dev.weft.DeviceArray;
import dev.weft.Kernels;
import dev.weft.Unchecked;
import java.util.function.IntConsumer;
import java.util.function.IntFunction;

/**
 * Subtracts products, which is most of the work of an elimination. It goes by panels of columns:
 * element by element within one, and in tiles beyond it. Both ways take the terms in the same
 * order, so equal rows cancel exactly.
 */
@Unchecked
final class Updates {
  static final int PANEL = 16;

  private Updates() {}

  /** Subtracts a range of products from a number. */
  static <T> T minusProducts(
      DType<T> type, T start, int from, int to, IntFunction<T> left, IntFunction<T> right) {
    T rest = start;
    for (int k = from; k < to; k++) {
      Kernels.unroll(4);
      rest = minus(type, rest, left.apply(k), right.apply(k));
    }
    return rest;
  }

  /** The same for the first elements of a local array, whose number must become a constant. */
  static <T> T minusProducts(DeviceArray<T> own, int count, IntFunction<T> factors) {
    T rest = own.load(count);
    for (int k = 0; k < count; k++) {
      Kernels.unroll();
      rest = minus(own.type(), rest, factors.apply(k), own.load(k));
    }
    return rest;
  }

  /** Takes steps within a panel, unrolled so that a local array can stay in registers. */
  static void forPanel(Extent order, int steps, IntConsumer step) {
    for (int k = 0; k < order.panel(); k++) {
      Kernels.unroll();
      if (k < steps) step.accept(k);
    }
  }

  /** Subtracts a product from an m x n matrix, and ends with a barrier. */
  static <T> void subtractProduct(
      Group group, Matrix<T> target, int m, int n, Elements<T> left, Elements<T> right, int depth) {
    DType<T> type = target.type();
    // A tile's rows lie this far apart, so that neighbouring lanes have neighbouring rows.
    int step = (m + 3) / 4;
    group.forEach(
        0,
        step * ((n + 3) / 4),
        number -> {
          Four<Integer> rows = Four.spaced(number % step, step, m);
          Four<Integer> columns = Four.spaced(number / step * 4, 1, n);
          Four<Four<T>> tile = rows.map(i -> columns.map(j -> target.get(i, j)));
          for (int term = 0; term < depth; term++) {
            // As many loads in flight as the registers allow.
            Kernels.unroll(
                group.width() >= Schedule.WIDE ? 32 / type.bytes() : type.bytes() > 8 ? 1 : 2);
            int k = term;
            Four<T> x = rows.map(i -> left.get(i, k));
            Four<T> y = columns.map(j -> right.get(k, j));
            Four<Four<T>> old = tile;
            tile = Four.of(i -> Four.of(j -> minus(type, old.get(i).get(j), x.get(i), y.get(j))));
          }
          tile.forEach(
              (row, i) -> row.forEach((x, j) -> target.set(rows.get(i), columns.get(j), x)));
        });
    group.barrier();
  }

  private static <T> T minus(DType<T> type, T x, T left, T right) {
    return type.multiplyAdd(type.negate(left), right, x);
  }
}
