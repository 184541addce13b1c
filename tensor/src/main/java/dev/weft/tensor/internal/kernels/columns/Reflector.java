package dev.weft.tensor.internal.kernels.columns;

import dev.weft.DType;
import dev.weft.DeviceArray;
import dev.weft.Kernels;
import dev.weft.Unchecked;
import dev.weft.internal.tuning.Tuning;
import dev.weft.tensor.internal.elements.ElementType;
import dev.weft.tensor.internal.kernels.RegisterTile;
import dev.weft.tensor.internal.kernels.batched.Magnitudes;

/**
 * Householder reflections with LAPACK's signs, in columns that were cleared at first.
 *
 * @param vector a column for the present reflection. The next one keeps the factors of all
 */
@Unchecked
record Reflector(Columns a, int vector) {
  /** The columns that are reflected together. So many of zeros must follow the last. */
  static final int GROUP = 4;

  /** Clears a range of a column but for its first element, and leaves the reflection there. */
  Object make(int column, int from, int to) {
    DType<Object> type = a.type;
    double alpha = type.toDouble(a.get(from, column));
    double below = a.sumOfSquares(from + 1, to, column);
    double squares = alpha * alpha + below;
    // Subnormal squares have lost bits. Callers can neglect such a column, or give up.
    boolean clear = below == 0 || squares < Magnitudes.leastNormal(type) / Magnitudes.epsilon(type);
    double beta = clear ? alpha : -Math.copySign(Math.sqrt(squares), alpha);
    Object shrink = type.fromDouble(clear ? 0 : 1 / (alpha - beta));
    a.forRows(from + 1, to, i -> a.set(i, column, type.multiply(a.get(i, column), shrink)));
    a.alone(() -> a.set(from, column, type.fromDouble(beta)));
    load(column, from, to);
    return type.fromDouble(clear ? 0 : (beta - alpha) / beta);
  }

  /** The vector gets zeros at both ends, so that no lane needs a mask. */
  private void load(int column, int from, int to) {
    for (int first = from & -Tuning.VECTOR; first < to; first += Tuning.VECTOR) {
      int i = first + a.lanes.rank();
      Object stored = a.get(i, column);
      a.set(i, vector, i > from ? stored : i == from ? a.type.one() : a.type.zero());
    }
    a.lanes.barrier();
  }

  /** A step of QR on m rows, for the columns before the end. */
  void eliminate(int k, int m, int end) {
    Object factor = make(k, k, m);
    a.alone(() -> a.set(k, vector + 1, factor));
    fromLeft(factor, k, m, k + 1, end);
  }

  /** Replaces the reflections of n such steps by the first columns of their product. */
  void formQ(int m, int n) {
    DType<Object> type = a.type;
    for (int step = n - 1; step >= 0; step--) {
      int k = step;
      Object factor = a.get(k, vector + 1);
      load(k, k, m);
      fromLeft(factor, k, m, k + 1, n);
      a.forRows(
          0,
          m,
          i -> {
            Object part = i < k ? type.zero() : type.multiply(factor, a.get(i, vector));
            a.set(i, k, type.subtract(i == k ? type.one() : type.zero(), part));
          });
    }
  }

  /** Reflects a range of the rows, in the columns from the first to before the end. */
  void fromLeft(Object factor, int from, int to, int first, int end) {
    DType<Object> type = a.type;
    int lane = a.lanes.rank();
    int top = from & -Tuning.VECTOR;
    RegisterTile tile = new RegisterTile(ElementType.of(type), 1, GROUP);
    for (long next = first; next < end; next += GROUP) {
      long j = next;
      DeviceArray<Object> steps = tile.zeros();
      tile.add(
          steps,
          top,
          to,
          Tuning.VECTOR,
          (_, i) -> a.get(i + lane, vector),
          (c, i) -> a.get(i + lane, j + c));
      Object own = type.negate(type.multiply(factor, tile.total(a.lanes, steps, 0)));
      for (int c = 0; c < GROUP; c++) {
        Kernels.unroll();
        steps.store(c, a.lanes.shuffle(type, own, c));
      }
      for (long i = top; i < to; i += Tuning.VECTOR) {
        Object part = a.get(i + lane, vector);
        for (int c = 0; c < GROUP; c++) {
          Kernels.unroll();
          a.set(i + lane, j + c, type.multiplyAdd(steps.load(c), part, a.get(i + lane, j + c)));
        }
      }
    }
    a.lanes.barrier();
  }

  /**
   * Reflects a range of the columns after {@code origin}, in the rows from the first to before the
   * end.
   */
  void fromRight(Object factor, int origin, int from, int to, int first, int end) {
    DType<Object> type = a.type;
    a.forRows(
        first,
        end,
        i -> {
          Object sum = type.zero();
          for (long j = from; j < to; j++)
            sum = type.multiplyAdd(a.get(i, origin + j), a.get(j, vector), sum);
          Object step = type.negate(type.multiply(factor, sum));
          for (long j = from; j < to; j++)
            a.set(i, origin + j, type.multiplyAdd(step, a.get(j, vector), a.get(i, origin + j)));
        });
  }
}
