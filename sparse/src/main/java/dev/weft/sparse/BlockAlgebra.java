package dev.weft.sparse;

import dev.weft.DType;
import dev.weft.I32Array;
import dev.weft.I64Array;
import dev.weft.IndexFn;
import dev.weft.KernelAction;
import dev.weft.Scope;
import dev.weft.Unchecked;
import dev.weft.internal.tuning.Tuning;
import dev.weft.sparse.internal.pattern.DevicePattern;
import dev.weft.sparse.internal.pattern.Places;
import dev.weft.sparse.internal.products.MatrixProduct;
import dev.weft.sparse.internal.products.ProductPattern;
import dev.weft.sparse.internal.storage.BlockArrays;
import dev.weft.sparse.internal.storage.PatternState;
import dev.weft.sparse.internal.vectors.Numbers;

/**
 * Sums, products, transposes and conversions of {@link BlockCsrMatrix}. The matrix that takes a
 * result may also be an operand, and a new matrix belongs to the current scope. Results repeat
 * exactly, and nothing waits for the device unless it says so. Operands of the wrong shape, type or
 * device throw {@link IllegalArgumentException}. One that has {@linkplain BlockCsrMatrix#overflowed
 * overflowed} is a kernel's fault.
 */
@Unchecked
public final class BlockAlgebra {
  private BlockAlgebra() {}

  /** A new matrix that is the transpose. Complex elements are not conjugated. */
  public static <T> BlockCsrMatrix<T> transposed(BlockCsrMatrix<T> x) {
    try (var _ = Scope.open()) {
      BlockCsrMatrix<T> result = like(x, x.shape().transposed(), x.capacity());
      transpose(x, result, Sparsity.REBUILD);
      return result.keep();
    }
  }

  /** Sets y to the transpose of x. */
  public static <T> void transpose(BlockCsrMatrix<T> x, BlockCsrMatrix<T> y, Sparsity sparsity) {
    check(y, x, x.shape().transposed());
    try (var _ = Scope.open()) {
      BlockArrays<T> source = apart(x, y);
      if (sparsity == Sparsity.REBUILD) {
        DevicePattern.Derived turned = source.pattern().transposed();
        I32Array origins = turned.sources();
        y.arrays.setPattern(turned.pattern());
        KernelAction check = guard(y, sparsity, source);
        BlockArrays.Elements<T> moved = (block, _, _, i, j) -> source.at(origins.get(block), j, i);
        if (Tuning.SPMV.cooperates(origins.device())) y.arrays.setValues(check, moved);
        else y.arrays.setValuesWithoutRows(check, moved);
        return;
      }
      y.arrays.setValues(
          guard(y, sparsity, source), (_, row, column, i, j) -> source.element(column, row, j, i));
    }
  }

  /** A new matrix that is alpha x + beta y, with the room of both. */
  public static <T> BlockCsrMatrix<T> sum(
      T alpha, BlockCsrMatrix<T> x, T beta, BlockCsrMatrix<T> y) {
    check(y, x, x.shape());
    try (var _ = Scope.open()) {
      BlockCsrMatrix<T> result = like(x, x.shape(), (long) x.capacity() + y.capacity());
      setSum(alpha, x.arrays, beta, y.arrays, result, Sparsity.REBUILD);
      return result.keep();
    }
  }

  /** Sets y = alpha x + beta y. If beta is zero, neither y's values nor its pattern count. */
  public static <T> void add(
      T alpha, BlockCsrMatrix<T> x, T beta, BlockCsrMatrix<T> y, Sparsity sparsity) {
    check(y, x, x.shape());
    try (var _ = Scope.open()) {
      if (sparsity == Sparsity.KEEP) setSum(alpha, x.arrays, beta, y.arrays, y, sparsity);
      else setSum(alpha, apart(x, y), beta, y.arrays.snapshot(), y, sparsity);
    }
  }

  /** A new matrix that is x times y, with no spare capacity. It waits for the device. */
  public static <T> BlockCsrMatrix<T> product(BlockCsrMatrix<T> x, BlockCsrMatrix<T> y) {
    check(y, x, y.shape());
    BlockShape shape = x.shape().times(y.shape());
    try (var _ = Scope.open()) {
      DevicePattern pattern = ProductPattern.of(x.pattern(), y.pattern());
      BlockCsrMatrix<T> result = like(x, shape, pattern.capacity());
      result.arrays.setPattern(pattern);
      multiply(x.type().one(), x, y, x.type().zero(), result, Sparsity.KEEP);
      return result.keep();
    }
  }

  /**
   * Sets z = alpha x y + beta z. If beta is zero, neither z's values nor its pattern count. With
   * {@link Sparsity#KEEP} only values are computed. Finding a new pattern waits for the device,
   * except in a recording.
   */
  public static <T> void multiply(
      T alpha,
      BlockCsrMatrix<T> x,
      BlockCsrMatrix<T> y,
      T beta,
      BlockCsrMatrix<T> z,
      Sparsity sparsity) {
    check(y, x, y.shape());
    check(z, x, x.shape().times(y.shape()));
    try (var _ = Scope.open()) {
      BlockArrays<T> left = apart(x, z);
      BlockArrays<T> right = apart(y, z);
      boolean adds = !z.type().isZero(beta);
      BlockArrays<T> old = adds && sparsity == Sparsity.REBUILD ? z.arrays.snapshot() : z.arrays;
      if (sparsity == Sparsity.REBUILD) {
        // One more than fits shows an overflow.
        DevicePattern found =
            ProductPattern.within(left.pattern(), right.pattern(), z.capacity() + 1);
        if (adds)
          z.arrays.setPattern(union(found.capacity(), k -> found.placeOf((int) k), old, true));
        else z.arrays.setPattern(found);
      }
      // A kernel that can throw pays for a check at each of its lane operations.
      KernelAction guard = guard(z, sparsity, left, right, adds ? old : right);
      z.device().forEach(1, _ -> guard.run());
      new MatrixProduct<>(alpha, left, right, beta, old, z.arrays).run();
    }
  }

  /**
   * Sets y to x, which has as many rows and columns of elements, but may have other blocks and
   * another type. A complex x needs a complex y.
   */
  public static <S, T> void assign(BlockCsrMatrix<S> x, BlockCsrMatrix<T> y, Sparsity sparsity) {
    if (x.rows() != y.rows()
        || x.columns() != y.columns()
        || !x.device().equals(y.device())
        || (x.type().isComplex() && !y.type().isComplex()))
      throw new IllegalArgumentException("Cannot assign the " + x + " to the " + y);
    try (var _ = Scope.open()) {
      BlockArrays<S> source = apart(x, y);
      BlockArrays<T> target = y.arrays;
      if (sparsity == Sparsity.REBUILD) target.setPattern(covering(source, target));
      target.setValues(
          guard(y, sparsity, source),
          (_, row, column, i, j) ->
              Numbers.convert(
                  target.values().type(),
                  source.values().type(),
                  source.element(row * target.height() + i, column * target.width() + j)));
    }
  }

  private static <T> void setSum(
      T alpha,
      BlockArrays<T> x,
      T beta,
      BlockArrays<T> y,
      BlockCsrMatrix<T> result,
      Sparsity sparsity) {
    boolean adds = !result.type().isZero(beta);
    if (sparsity == Sparsity.REBUILD)
      result.arrays.setPattern(
          union(x.pattern().capacity(), k -> x.pattern().placeOf((int) k), y, adds));
    DType<T> type = result.type();
    // Each element of y is read only by the thread that sets the same one, so y may be the result.
    result.arrays.setValues(
        guard(result, sparsity, x, adds ? y : x),
        (_, row, column, i, j) -> {
          T scaled = type.multiply(alpha, x.element(row, column, i, j));
          return adds ? Numbers.plus(type, scaled, beta, y.element(row, column, i, j)) : scaled;
        });
  }

  /** Refuses operands that have overflowed, and likewise a result whose pattern is kept. */
  private static KernelAction guard(
      BlockCsrMatrix<?> result, Sparsity sparsity, BlockArrays<?>... operands) {
    PatternState state = result.arrays.state();
    KernelAction guard = sparsity == Sparsity.KEEP ? () -> state.check() : () -> {};
    for (BlockArrays<?> operand : operands) {
      KernelAction others = guard;
      guard =
          () -> {
            state.checkOperand(operand.state());
            others.run();
          };
    }
    return guard;
  }

  private static I64Array union(
      long count, IndexFn<Long> places, BlockArrays<?> other, boolean withOther) {
    return Places.sorted(
        other.values().device(),
        count + (withOther ? other.pattern().capacity() : 0),
        k -> k < count ? places.apply(k) : other.pattern().placeOf((int) (k - count)));
  }

  /** The places of the target's blocks that the source's blocks reach into. */
  private static I64Array covering(BlockArrays<?> source, BlockArrays<?> target) {
    int down = reach(source.height(), target.height());
    int across = reach(source.width(), target.width());
    return Places.sorted(
        source.values().device(),
        (long) source.pattern().capacity() * down * across,
        k -> {
          int block = (int) (k / down / across);
          if (block >= source.pattern().count()) return Places.NONE;
          return Places.of(
              covered(
                  source.pattern().rowOf(block),
                  source.height(),
                  (int) (k / across % down),
                  target.height()),
              covered(
                  source.pattern().index(block),
                  source.width(),
                  (int) (k % across),
                  target.width()));
        });
  }

  /** Along one axis, the most blocks of the target that one of the source reaches into. */
  private static int reach(int source, int target) {
    boolean aligned = source % target == 0 || target % source == 0;
    return Math.ceilDiv(source, target) + (aligned ? 0 : 1);
  }

  /** The k-th of those, or the last if there are fewer. */
  private static int covered(int block, int source, int k, int target) {
    return Math.min(block * source / target + k, ((block + 1) * source - 1) / target);
  }

  private static <T> BlockArrays<T> apart(BlockCsrMatrix<T> operand, BlockCsrMatrix<?> result) {
    return operand.equals(result) ? operand.arrays.snapshot() : operand.arrays;
  }

  private static <T> BlockCsrMatrix<T> like(BlockCsrMatrix<T> x, BlockShape shape, long capacity) {
    return BlockCsrMatrix.zeros(x.device(), x.type(), shape, capacity);
  }

  private static void check(BlockCsrMatrix<?> matrix, BlockCsrMatrix<?> like, BlockShape shape) {
    if (!matrix.shape().equals(shape)
        || !matrix.type().equals(like.type())
        || !matrix.device().equals(like.device()))
      throw new IllegalArgumentException(
          "Expected a matrix of "
              + like.type()
              + " in "
              + shape
              + " on "
              + like.device()
              + ", not the "
              + matrix);
  }
}
