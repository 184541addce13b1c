package dev.weft.sparse;

import dev.weft.DeviceArray;
import dev.weft.F64Array;
import dev.weft.Scope;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An iterative solver of A x = b for one matrix, which keeps its workspace between solves.
 *
 * {@snippet :
 * try (var a = CsrMatrix.of(device, DType.F64, HostMatrix.poisson3d(100));
 *     var solver = Solver.cg(a, SolveOptions.defaults())) {
 *   SolveResult result = solver.solve(b, x);
 * }
 * }
 *
 * <p>One thread at a time may use it, and the matrix must stay open. Like an array, it is freed by
 * {@link #close}, by the {@link Scope} that it was made in, or at last by the garbage collector.
 *
 * @param <T> the type of an element
 */
public final class Solver<T> implements AutoCloseable {
  /** The iterations between the host's looks at a GPU, where each look empties its queue. */
  private static final int ITERATIONS_PER_LOOK = 16;

  /** A restart that does not shrink the true residual by this factor is the last. */
  private static final double MIN_RESTART_GAIN = 2;

  /** A residual within this factor of the rounding level is mostly rounding. */
  private static final double ROUNDING_MARGIN = 8;

  private final CsrMatrix<T> matrix;
  private final SolveOptions options;
  private final Sweep sweep;
  private final ConjugateGradient<T> method;
  private final F64Array wideInput;
  private final F64Array wideOutput;

  private Solver(CsrMatrix<T> matrix, SolveOptions options) {
    this.matrix = matrix;
    this.options = options;
    sweep = new Sweep(matrix.device(), matrix.rows(), matrix.cooperative);
    method = new ConjugateGradient<>(matrix, options.preconditioner(), sweep);
    wideInput = reuseOrWiden(method.p);
    wideOutput = reuseOrWiden(method.q);
  }

  /**
   * Conjugate gradients, for a symmetric matrix that is positive or negative definite. Other
   * matrices are not detected here: their solves end with a status that says what happened.
   *
   * @throws IllegalArgumentException if the matrix is not square, or the preconditioner cannot be
   *     built from it
   */
  public static <T> Solver<T> cg(CsrMatrix<T> matrix, SolveOptions options) {
    if (matrix.rows() != matrix.columns())
      throw new IllegalArgumentException(
          "A solver needs a square matrix, not one of " + matrix.rows() + " x " + matrix.columns());
    try (var _ = Scope.open()) {
      return new Solver<>(matrix, options).keep();
    }
  }

  /**
   * Improves the initial guess in x, and waits for the result. Whatever the status, x holds the
   * last iterate. If b is zero, so is x.
   *
   * @throws IllegalArgumentException if a vector has the wrong length, type or device
   */
  public SolveResult solve(DeviceArray<T> b, DeviceArray<T> x) {
    Vectors.check("The right-hand side", b, matrix.device(), matrix.type(), matrix.rows());
    Vectors.check("The initial guess", x, matrix.device(), matrix.type(), matrix.rows());
    if (!Vectors.mayOverlap(b, x)) return solveDisjoint(b, x);
    try (DeviceArray<T> copy = b.copy()) {
      return solveDisjoint(copy, x);
    }
  }

  /** Lets the solver outlive the scope that holds it, by handing it to the one around that. */
  public Solver<T> keep() {
    owned().forEach(DeviceArray::keep);
    return this;
  }

  /** Frees the workspace, but not the matrix. A second call does nothing. */
  @Override
  public void close() {
    owned().forEach(DeviceArray::close);
  }

  /** Restarts from the true residual for as long as that helps, since the recurrence drifts. */
  private SolveResult solveDisjoint(DeviceArray<T> b, DeviceArray<T> x) {
    if (Residual.largest(sweep, b, x).first() == 0) {
      x.fill(matrix.type().zero());
      return new SolveResult(SolveStatus.CONVERGED, 0, 0, matrix.device());
    }
    int iterations = 0;
    int phase = CgState.RUNNING;
    double previous = Double.POSITIVE_INFINITY;
    while (true) {
      Residual residual = Residual.measure(matrix, sweep, b, x, method.r, wideInput, wideOutput);
      SolveStatus status = verdict(residual, previous, phase, iterations, x);
      if (status != null)
        return new SolveResult(status, iterations, residual.relative(), matrix.device());
      if (iterations > 0) previous = residual.relative();
      CgState end = run(x, residual, iterations);
      iterations = end.iterations();
      phase = end.phase();
    }
  }

  /** How the solve ends, or null if it goes on. */
  private @Nullable SolveStatus verdict(
      Residual residual, double previous, int phase, int iterations, DeviceArray<T> x) {
    if (residual.relative() <= options.tolerance()) return SolveStatus.CONVERGED;
    if (phase == CgState.NOT_FINITE || !Double.isFinite(residual.relative()))
      return SolveStatus.NOT_FINITE;
    if (phase == CgState.BROKE_DOWN) return SolveStatus.BREAKDOWN;
    if (phase == CgState.REACHED_TARGET && hasStagnated(residual, previous, x))
      return SolveStatus.STAGNATED;
    return iterations == options.maxIterations() ? SolveStatus.ITERATION_LIMIT : null;
  }

  private CgState run(DeviceArray<T> x, Residual start, int iterations) {
    // One run gains at most the type's precision. A restart aims well past the gain it must show.
    double reduction =
        Math.clamp(
            options.tolerance() / start.relative(),
            Residual.roundoff(matrix.type()),
            iterations == 0 ? 1 : 0.5 / MIN_RESTART_GAIN);
    int perLook = matrix.cooperative ? ITERATIONS_PER_LOOK : 1;
    method.start(iterations, start.scaledNorm());
    CgState state;
    do {
      int steps = Math.min(perLook, options.maxIterations() - iterations);
      for (int i = 0; i < steps; i++) method.step(x, start.unit(), reduction * start.scaledNorm());
      state = method.await();
      iterations = state.iterations();
      options.progress.report(iterations, start.relativeAt(state.norm()));
    } while (state.isRunning() && iterations < options.maxIterations());
    return state;
  }

  private boolean hasStagnated(Residual residual, double previous, DeviceArray<T> x) {
    if (residual.relative() * MIN_RESTART_GAIN > previous) return true;
    double level = residual.roundingLevel(matrix, sweep, x);
    return Double.isFinite(level)
        && level > options.tolerance()
        && residual.relative() < ROUNDING_MARGIN * level;
  }

  private Stream<DeviceArray<?>> owned() {
    return Stream.of(
            sweep.arrays(), method.arrays(), List.<DeviceArray<?>>of(wideInput, wideOutput))
        .flatMap(List::stream)
        .distinct();
  }

  private static F64Array reuseOrWiden(DeviceArray<?> spare) {
    return spare instanceof F64Array wide
        ? wide
        : F64Array.uninitialized(spare.device(), spare.length());
  }
}
