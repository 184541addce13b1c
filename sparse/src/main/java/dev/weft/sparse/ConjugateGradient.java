package dev.weft.sparse;

import dev.weft.DType;
import dev.weft.DeviceArray;
import dev.weft.Unchecked;
import dev.weft.sparse.Sweep.Pair;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/** The kernels and the workspace of preconditioned conjugate gradients. */
@Unchecked
final class ConjugateGradient<T> {
  private final CsrMatrix<T> matrix;
  private final DType<T> type;
  private final Sweep sweep;
  private final @Nullable DeviceArray<T> inverseDiagonal;
  private final DeviceArray<CgState> state;

  /** The scaled residual. */
  final DeviceArray<T> r;

  /** The search direction, which is free between runs. */
  final DeviceArray<T> p;

  /** The matrix times p, which is free between runs. */
  final DeviceArray<T> q;

  ConjugateGradient(CsrMatrix<T> matrix, Preconditioner preconditioner, Sweep sweep) {
    this.matrix = matrix;
    this.sweep = sweep;
    type = matrix.type();
    inverseDiagonal =
        preconditioner.equals(Preconditioner.jacobi()) ? invertDiagonal(matrix) : null;
    state = DeviceArray.uninitialized(matrix.device(), DType.of(CgState.class), 1);
    r = vector(matrix);
    p = vector(matrix);
    q = vector(matrix);
  }

  List<DeviceArray<?>> arrays() {
    List<DeviceArray<?>> arrays = new ArrayList<>(List.of(state, r, p, q));
    if (inverseDiagonal != null) arrays.add(inverseDiagonal);
    return arrays;
  }

  /** Begins a run from the residual in {@link #r}. */
  void start(int iterations, double norm) {
    sweep.sumIf(
        () -> true,
        i -> {
          T ri = r.load(i);
          T zi = precondition(i, ri);
          p.store(i, zi);
          return new Pair(product(ri, zi), 0);
        },
        sums -> state.store(0, CgState.start(iterations, sums.first(), norm)));
  }

  /**
   * Queues one iteration, which does nothing if the run has ended.
   *
   * @param unit what 1 in the scaled vectors stands for
   * @param target the norm of r at which the run ends
   */
  void step(DeviceArray<T> x, double unit, double target) {
    Sweep.Condition running = () -> state.load(0).isRunning();
    matrix.multiplyUnchecked(p, q);
    sweep.sumIf(
        running,
        i -> new Pair(product(p.load(i), q.load(i)), 0),
        sums -> state.store(0, state.load(0).withCurvature(sums.first())));
    sweep.sumIf(
        running,
        i -> {
          double alpha = state.load(0).alpha();
          x.store(i, plus(x.load(i), alpha * type.toDouble(p.load(i)) * unit));
          T ri = plus(r.load(i), -alpha * type.toDouble(q.load(i)));
          r.store(i, ri);
          return new Pair(product(ri, precondition(i, ri)), product(ri, ri));
        },
        sums ->
            state.store(
                0, state.load(0).afterStep(sums.first(), Math.sqrt(sums.second()), target)));
    matrix
        .device()
        .forEach(
            matrix.rows(),
            i -> {
              CgState now = state.load(0);
              if (now.isRunning())
                p.store(i, plus(precondition(i, r.load(i)), now.beta() * type.toDouble(p.load(i))));
            });
  }

  /** Waits for the queued iterations. */
  CgState await() {
    return state.load(0);
  }

  private T precondition(int i, T ri) {
    return inverseDiagonal == null ? ri : type.multiply(inverseDiagonal.load(i), ri);
  }

  private double product(T a, T b) {
    return type.toDouble(a) * type.toDouble(b);
  }

  private T plus(T a, double b) {
    return type.fromDouble(type.toDouble(a) + b);
  }

  private static <T> DeviceArray<T> vector(CsrMatrix<T> matrix) {
    return DeviceArray.uninitialized(matrix.device(), matrix.type(), matrix.rows());
  }

  private static <T> DeviceArray<T> invertDiagonal(CsrMatrix<T> matrix) {
    CsrArrays<T> arrays = matrix.arrays;
    DeviceArray<T> inverse = vector(matrix);
    OptionalInt zero =
        Vectors.findFirst(
            matrix.device(),
            matrix.rows(),
            row -> {
              double diagonal = arrays.diagonal(row);
              inverse.store(row, inverse.type().fromDouble(1 / diagonal));
              return diagonal == 0;
            });
    if (zero.isPresent())
      throw new IllegalArgumentException(
          "The Jacobi preconditioner divides by the diagonal, which is zero in row "
              + zero.getAsInt()
              + " (counted from 0)");
    return inverse;
  }
}
