package dev.weft.sparse.lu;

import dev.weft.DType;
import dev.weft.Device;
import dev.weft.DeviceArray;
import dev.weft.I32Array;
import dev.weft.Owner;
import dev.weft.Scope;
import dev.weft.Scoped;
import dev.weft.Tangents;
import dev.weft.Tape;
import dev.weft.sparse.CsrMatrix;
import dev.weft.sparse.internal.direct.Batch;
import dev.weft.sparse.internal.direct.DirectSettings;
import dev.weft.sparse.internal.direct.LinearSystem;
import dev.weft.sparse.internal.direct.Pivoting;
import dev.weft.sparse.internal.direct.Pivots;
import dev.weft.sparse.internal.direct.Report;
import dev.weft.sparse.internal.direct.SystemPattern;
import dev.weft.sparse.internal.direct.Transfers;
import dev.weft.sparse.internal.pattern.HostPattern;
import java.util.Arrays;
import java.util.List;

/**
 * The factors of a sparse matrix whose values change while its pattern stays: {@link SparseLu} for
 * any square one, {@link SparseCholesky} for a positive definite one, and {@link SparseLdlt} for
 * any other symmetric one.
 *
 * {@snippet :
 * try (DirectSolver<Double> solver = SparseLu.factor(matrix, LuOptions.defaults())) {
 *   LuResult first = solver.solve(b, x);
 *   solver.refactor(newValues);
 *   LuResult second = solver.solve(b, x);
 * }
 * }
 *
 * <p>The host chooses the pivots, and a device reuses them for later values. When they have gone
 * bad the host chooses again, and the result says so. Values and vectors are on the matrix's
 * device, and may be views; b and x may overlap. They stay the caller's. One of the wrong shape,
 * type or device throws {@link IllegalArgumentException}, and one that has derivatives {@link
 * IllegalStateException}, as does work on closed factors.
 *
 * <p>One thread at a time may use it. Like an array, it is freed by {@link #close}, by the {@link
 * Scope} that it was made in, or at last by the garbage collector.
 *
 * @param <T> the type of an element
 */
public abstract sealed class DirectSolver<T> implements Scoped
    permits SparseLu, SparseCholesky, SparseLdlt {
  private final String kind;
  private final DType<T> type;
  private final DirectSettings settings;
  private final Device data;
  private final Owner owner;
  private final Pivoting pivoting;
  final SystemPattern structure;
  final LinearSystem<T> system;

  /** Sets up a kind of factorization for a matrix. */
  interface Method {
    Pivoting pivoting(SystemPattern structure, DirectSettings settings, Owner owner);
  }

  DirectSolver(String kind, CsrMatrix<T> matrix, LuOptions options, Method method) {
    this.kind = kind;
    if (matrix.rows() != matrix.columns())
      throw new IllegalArgumentException(
          kind + " needs a square matrix, not one of " + matrix.rows() + " x " + matrix.columns());
    checkConstant("the matrix", matrix.values());
    type = matrix.type();
    settings = options.settings(type);
    data = matrix.device();
    HostPattern rows =
        new HostPattern(
            matrix.columns(), matrix.rowStarts().toArray(), matrix.columnIndices().toArray());
    owner = Owner.open(options.computeDevice(data));
    try {
      structure = new SystemPattern(rows, owner);
      pivoting = method.pivoting(structure, settings, owner);
      system = new LinearSystem<>(owner, structure, pivoting, type, settings);
      system.factor(matrix.values(), Factorization.FIRST);
    } catch (RuntimeException e) {
      owner.close();
      throw e;
    }
  }

  /**
   * Factors a vector of new values, in the order of the first matrix's entries, with the present
   * pivots. If the values are on the device that computes, it does not wait and can be recorded in
   * a graph. The pivots are judged by the next solve or {@link #status}.
   */
  public void refactor(DeviceArray<T> values) {
    check("values", values, structure.rows.entries());
    system.refactor(values);
  }

  /**
   * Whether the present values have factors: solved, singular, not definite or not finite. It waits
   * for the device, and factors afresh if a pivot has become too small.
   */
  public LuStatus status() {
    checkOpen();
    return system.status();
  }

  /**
   * Queues the work that sets a flag to 1 if {@link #substitute} has factors for the present
   * values, and else to 0. It waits and can be recorded as that does, so a loop or branch on the
   * device can depend on a refactorization.
   *
   * @param flag one element, on the matrix's device
   */
  public void storeFactored(I32Array flag) {
    check("flag", flag, DType.I32, 1);
    try (I32Array own = I32Array.uninitialized(device(), 1)) {
      system.storeFactored(own);
      flag.copyFrom(own);
    }
  }

  /**
   * Solves A x = b to the tolerance, refining and factoring afresh as needed. It waits for the
   * device.
   *
   * @param b a vector of {@code size()}, or a matrix with such a row for each right-hand side
   * @param x has the shape of b, and is only written
   */
  public LuResult solve(DeviceArray<T> b, DeviceArray<T> x) {
    return solve(b, x, false);
  }

  /** Like {@link #solve}, with the transpose of A, which is not conjugated. */
  public LuResult solveTransposed(DeviceArray<T> b, DeviceArray<T> x) {
    return solve(b, x, true);
  }

  /**
   * The triangular solves alone, with no refinement and no check of the residual. It gives NaN if
   * the values have no factors, or need the fresh pivots that {@link #status} would choose.
   *
   * <p>Like {@link #refactor} it can be recorded, and a graph keeps the pivots that it was recorded
   * with. Its replay is a kernel's fault if the latest values were factored with others. It waits
   * for the device only if fresh pivots have been chosen since a {@code refactor} was recorded.
   *
   * @throws IllegalStateException if no matrix so far has been regular
   */
  public void substitute(DeviceArray<T> b, DeviceArray<T> x) {
    checkVectors(b, x);
    try (var _ = Scope.open()) {
      DeviceArray<T> solutions = Transfers.rows(b, device());
      system.substitute(solutions);
      x.copyFrom(solutions.reshape(x.shape()));
    }
  }

  /**
   * Solves a system for each row of the three arrays, and leaves this one's values and factors
   * alone. All start from the present pivots, and those that need it are factored afresh. It waits
   * for the device.
   *
   * @param values systems x entries
   * @param b systems x {@code size()}, as is x
   * @return a result for each system
   */
  public List<LuResult> solveBatch(DeviceArray<T> values, DeviceArray<T> b, DeviceArray<T> x) {
    long systems = values.rank() == 2 ? values.extent(0) : 1;
    check("values", values, systems, structure.rows.entries());
    check("b", b, systems, size());
    check("x", x, systems, size());
    try (var _ = Scope.open()) {
      // A pass must not overwrite what a later one reads.
      DeviceArray<T> solutions = x.overlaps(b) || x.overlaps(values) ? x.copy() : x;
      List<Report> reports =
          new Batch(structure, pivoting, system.pivots(), settings).solve(values, b, solutions);
      if (!solutions.overlaps(x)) x.copyFrom(solutions);
      return reports.stream().map(report -> new LuResult(report, data, device())).toList();
    }
  }

  /**
   * The determinant divided by its modulus, so 1 or -1 for a real matrix. It is zero if the matrix
   * is singular, and NaN if it has no factors otherwise. It waits, like {@link #status}.
   */
  public T determinantSign() {
    checkOpen();
    return system.determinantSign();
  }

  /** The number of rows. */
  public int size() {
    return structure.rows.rows();
  }

  /**
   * The entries that the present factors store: those of L and U with one diagonal, or of one
   * triangle of a symmetric matrix. It is 0 if there are none.
   */
  public long factorEntries() {
    checkOpen();
    Pivots pivots = system.pivots();
    return pivots == null ? 0 : pivots.entries();
  }

  /** How often the host has set out to choose pivots, the first time included. */
  public int freshFactorizations() {
    return system.analyses();
  }

  /** Where refactorizations and solves run. */
  public Device device() {
    return structure.device();
  }

  /** The mode in use, which is never {@link ComputeMode#AUTO}. */
  public ComputeMode mode() {
    return ComputeMode.of(data, device());
  }

  /** Lets the factors outlive the scope that holds them, by handing them to the one around that. */
  @Override
  public DirectSolver<T> keep() {
    owner.keep();
    return this;
  }

  /** Frees the memory. A second call does nothing. */
  @Override
  public void close() {
    owner.close();
  }

  private LuResult solve(DeviceArray<T> b, DeviceArray<T> x, boolean transposed) {
    checkVectors(b, x);
    try (var _ = Scope.open()) {
      DeviceArray<T> rightSides = Transfers.rows(b, device());
      DeviceArray<T> solutions = DeviceArray.uninitialized(device(), type, rightSides.shape());
      Report report = system.solve(rightSides, solutions, transposed);
      x.copyFrom(solutions.reshape(x.shape()));
      return new LuResult(report, data, device());
    }
  }

  private void checkVectors(DeviceArray<T> b, DeviceArray<T> x) {
    long[] shape = b.rank() == 2 ? new long[] {b.extent(0), size()} : new long[] {size()};
    check("b", b, shape);
    check("x", x, shape);
  }

  private void check(String name, DeviceArray<T> array, long... shape) {
    check(name, array, type, shape);
  }

  private void check(String name, DeviceArray<?> array, DType<?> wanted, long... shape) {
    checkOpen();
    checkConstant(name, array);
    if (array.type().equals(wanted)
        && array.device().equals(data)
        && Arrays.equals(array.shape(), shape)) return;
    throw new IllegalArgumentException(
        "%s must be %s%s on %s, not %s on %s"
            .formatted(name, wanted, Arrays.toString(shape), data, array, array.device()));
  }

  private void checkConstant(String name, DeviceArray<?> array) {
    if (Tape.current(array.device()).filter(tape -> tape.tracks(array)).isPresent())
      throw new IllegalStateException(
          "Weft cannot differentiate "
              + kind
              + ", and the tape tracks "
              + name
              + ". Use an iterative Solver, or tape.ignoring");
    if (Tangents.current(array.device()).filter(tangents -> tangents.tracks(array)).isPresent())
      throw new IllegalStateException(
          "Weft cannot differentiate "
              + kind
              + ", and "
              + name
              + " has tangents. Use tangents.ignoring");
  }

  void checkOpen() {
    if (owner.isClosed()) throw new IllegalStateException("The " + kind + " factors are closed");
  }
}
