package dev.weft.sparse.internal.multigrid;

import dev.weft.DType;
import dev.weft.DeviceArray;
import dev.weft.F64Array;
import dev.weft.Owner;
import dev.weft.Unchecked;
import dev.weft.sparse.internal.pattern.DeviceIndices;
import dev.weft.sparse.internal.pattern.DevicePattern;
import dev.weft.sparse.internal.preconditioners.ApproximateInverse;
import dev.weft.sparse.internal.schedules.Schedule;
import dev.weft.sparse.internal.storage.BlockArrays;
import dev.weft.sparse.internal.storage.CsrArrays;
import dev.weft.sparse.internal.storage.MatrixRows;
import dev.weft.sparse.internal.vectors.Scalar;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A hierarchy of ever coarser matrices, and the cycle through it. The finest is a copy, since a
 * smoother that was made for other values than its matrix has can diverge.
 */
@Unchecked
public final class Multigrid<T> implements ApproximateInverse<T> {
  /**
   * The cycle goes to this level twice, which keeps the iterations from growing with the number of
   * levels. It is small enough to cost little.
   */
  private static final int VISITED_TWICE = 2;

  /**
   * A product may have so many terms for each block of the finest matrix. Meshes stay well below
   * it. Graphs with hubs or without locality do not, and their coarse matrices would be dense.
   */
  private static final long MAX_TERMS_PER_BLOCK = 32;

  /** A level's right-hand side and solution, and the other vector that its smoother writes. */
  private record Vectors<T>(DeviceArray<T> b, DeviceArray<T> x, DeviceArray<T> other) {}

  private final MatrixRows<T> matrix;
  private final int degree;
  private final Level<T> finest;
  private final DeviceArray<T> finestOther;
  private final List<Coarsening<T>> coarsenings = new ArrayList<>();
  private final List<Vectors<T>> coarseVectors = new ArrayList<>();

  /**
   * Builds and computes it, in the owner's memory. It waits for the device.
   *
   * @param nearNullSpace each vector as a row, or null for constants
   * @param degree of the smoother's polynomial
   * @param strength the share of a node's strongest coupling from which another one is strong
   */
  public Multigrid(
      Owner owner,
      MatrixRows<T> matrix,
      int size,
      @Nullable DeviceArray<?> nearNullSpace,
      int degree,
      double strength) {
    this.matrix = matrix;
    this.degree = degree;
    finest = Level.of(owner, withPatternOf(owner, matrix, size));
    finestOther = owner.add(finest.newVector());
    computeFinest();
    checkFinest(finest.a());
    NearNullSpace space = NearNullSpace.finest(owner, finest.a(), nearNullSpace);
    long maxTerms = MAX_TERMS_PER_BLOCK * finest.a().pattern().capacity();
    Level<T> level = finest;
    while (true) {
      Coarsening<T> next = Coarsening.of(owner, level, space, strength, maxTerms);
      if (next == null) break;
      next.compute();
      coarsenings.add(next);
      level = next.coarse;
      space = next.coarseSpace;
      coarseVectors.add(
          new Vectors<>(
              owner.add(level.newVector()),
              owner.add(level.newVector()),
              owner.add(level.newVector())));
    }
  }

  @Override
  public void apply(Schedule schedule, int phase, DeviceArray<T> vector, DeviceArray<T> result) {
    cycle(0, finest, new Vectors<>(vector, result, finestOther), true);
  }

  @Override
  public boolean fitsInKernel() {
    return false;
  }

  @Override
  public void compute() {
    computeFinest();
    coarsenings.forEach(Coarsening::compute);
  }

  /** Improves x, or sets it. The steps write the two vectors in turn, so the last one writes x. */
  private void cycle(int depth, Level<T> level, Vectors<T> v, boolean fromZero) {
    if (level.isDirect()) {
      level.solveBlocks(v.b, v.x);
      return;
    }
    DeviceArray<T> x = v.x;
    DeviceArray<T> other = v.other;
    for (int step = 0; step < 2 * degree; step++) {
      if (step == degree && depth < coarsenings.size()) correct(depth, v.b, x, other);
      double length = Level.stepLength(step % degree, degree);
      if (step == 0 && fromZero) level.firstStep(length, v.b, other);
      else level.step(length, v.b, x, other);
      DeviceArray<T> written = other;
      other = x;
      x = written;
    }
  }

  /** Adds the next level's solution for the residual to x. */
  private void correct(int depth, DeviceArray<T> b, DeviceArray<T> x, DeviceArray<T> residual) {
    Coarsening<T> next = coarsenings.get(depth);
    Vectors<T> coarse = coarseVectors.get(depth);
    Level.multiplyAdd(b, -1, next.fine.a(), x, residual);
    Level.multiply(next.restriction, residual, coarse.b);
    cycle(depth + 1, next.coarse, coarse, true);
    if (depth + 1 == VISITED_TWICE && !next.coarse.isDirect())
      cycle(depth + 1, next.coarse, coarse, false);
    Level.multiplyAdd(x, 1, next.prolongation, coarse.x, x);
  }

  private void computeFinest() {
    copy(matrix, finest.a(), finest.scales());
    finest.compute();
  }

  /** A block matrix's pattern may change, so it is copied. Only square blocks stay blocks. */
  private static <T> BlockArrays<T> withPatternOf(Owner owner, MatrixRows<T> matrix, int size) {
    DType<T> type = matrix.values().type();
    if (matrix instanceof CsrArrays<T> plain)
      return BlockArrays.of(
          owner, 1, 1, plain.pattern(), owner.zeros(type, plain.values().length()));
    if (matrix instanceof BlockArrays<T> blocks && blocks.height() == blocks.width()) {
      DevicePattern source = blocks.pattern();
      int count = source.count();
      int side = blocks.height();
      DevicePattern pattern =
          new DevicePattern(
              source.columns(),
              owner.add(source.starts().copy()),
              owner.add(source.indices().slice(0, count).copy()));
      return BlockArrays.of(
          owner, side, side, pattern, owner.zeros(type, (long) count * side * side));
    }
    CsrArrays<T> plain = CsrArrays.copyOf(owner, matrix, size);
    return BlockArrays.of(owner, 1, 1, plain.pattern(), plain.values());
  }

  private static <T> void copy(MatrixRows<T> matrix, BlockArrays<T> a, F64Array scales) {
    DType<T> type = a.values().type();
    if (matrix instanceof CsrArrays) a.values().copyFrom(matrix.values());
    else
      RowShares.forEach(
          scales.device(),
          a.rows(),
          a.values().length(),
          (row, offset, step) -> {
            for (int entry = a.start(row) + offset; entry < a.end(row); entry += step) {
              T value = matrix.element(row, a.column(entry));
              a.set(entry / a.width(), row % a.height(), entry % a.width(), value);
            }
          });
    scales
        .device()
        .forEach(
            a.rows(), row -> scales.set(row, Scalar.of(type, a.element(row, row)).largestPart()));
  }

  private static <T> void checkFinest(BlockArrays<T> a) {
    DType<T> type = a.values().type();
    DeviceIndices.refuseFirst(
        a.values().device(),
        a.rows(),
        row -> {
          boolean bad = type.isZero(a.element(row, row));
          for (int entry = a.start(row); entry < a.end(row); entry++)
            bad |= !type.isFinite(a.value(row, entry));
          return bad;
        },
        "The multigrid preconditioner needs finite values and no zero on the diagonal, unlike row %d (counted from 0)");
  }
}
