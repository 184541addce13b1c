package dev.weft.tensor.internal.linalg;

import dev.weft.DeviceArray;
import dev.weft.I32Array;
import dev.weft.tensor.internal.elements.ElementType;
import dev.weft.tensor.internal.kernels.Derivatives;
import dev.weft.tensor.internal.kernels.batched.Magnitudes;
import dev.weft.tensor.internal.layout.Extents;
import dev.weft.tensor.internal.ops.Autograd;
import dev.weft.tensor.internal.ops.Checks;
import dev.weft.tensor.internal.ops.CreationOps;
import dev.weft.tensor.internal.ops.Results;
import dev.weft.tensor.internal.ops.ShapeOps;
import dev.weft.tensor.internal.ops.Value;
import dev.weft.tensor.internal.vendor.LapackJob;
import dev.weft.tensor.internal.vendor.SolverCall;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;

/** A batch of matrices, copied in column-major order for LAPACK to overwrite. It needs a scope. */
final class Matrices {
  /** What a refused gradient names. */
  static final String OPERATION = "a matrix factorization or solution";

  /** The transposed matrices, in memory of their own. */
  final Value columns;

  final ElementType type;
  final long[] batch;
  final int m;
  final int n;

  /** LAPACK's {@code info} for each matrix, and then a flag for elements that are out of range. */
  private final I32Array status;

  Matrices(Value a) {
    if (Math.max(a.extent(-1), a.extent(-2)) > Integer.MAX_VALUE)
      throw Checks.mismatch("LAPACK takes extents below 2^31", a);
    type = typeFor(a.type());
    columns = Autograd.refusing(OPERATION, a, () -> ShapeOps.swapAxes(a.as(type), -1, -2).eval());
    batch = ProductOps.batchOf(a);
    m = (int) a.extent(-2);
    n = (int) a.extent(-1);
    status = I32Array.zeros(a.device(), Extents.size(batch) + 1);
  }

  /** For routines that iterate, some of which never return from a NaN. */
  static Matrices finite(String function, Value a) {
    requireFinite(function, a);
    return new Matrices(a);
  }

  static void requireFinite(String function, Value a) {
    if (!a.isFinite().all().booleanValue())
      throw new ArithmeticException(
          function + " needs finite elements, but " + a.signature() + " has a NaN or an infinity");
  }

  static void requireSquare(String function, Value a) {
    if (a.rank() < 2 || a.extent(-1) != a.extent(-2))
      throw Checks.mismatch(function + " takes square matrices", a);
  }

  static ElementType typeFor(ElementType type) {
    return type.fractional().widened();
  }

  /** Gives a routine these matrices and then the others. It does not wait. */
  void run(SolverCall call, int k, char option, Value... more) {
    // A factorization need not hand a NaN on: one GPU library's LU does not.
    if (call == SolverCall.LU || call == SolverCall.CHOLESKY || call == SolverCall.QR)
      flagUnsafe(0);
    Value[] all = new Value[1 + more.length];
    all[0] = columns;
    System.arraycopy(more, 0, all, 1, more.length);
    run(new LapackJob(call, type, m, n, k, option), Extents.size(batch), all);
  }

  /** Runs a job on the memory of values, whose results then refuse a gradient. */
  void run(LapackJob job, long calls, Value... values) {
    Derivatives.untaped(
        columns.device(),
        () -> {
          DeviceArray<?>[] arrays = new DeviceArray<?>[values.length];
          for (int i = 0; i < arrays.length; i++) arrays[i] = values[i].array();
          job.run(arrays, status.slice(0, calls));
        });
    // A solution only reads its factors.
    for (int i = job.call() == SolverCall.SOLVE ? values.length - 1 : 0; i < values.length; i++)
      Autograd.addRule(values[i], rule -> List.of(values).forEach(x -> rule.refuse(OPERATION, x)));
  }

  /**
   * Waits, and says whether no routine has failed, all elements are below the {@linkplain
   * Magnitudes#safeLimit safe limit}, and the first few on each diagonal are above its reciprocal.
   * A factorization also checks its input, and what passes was finite and needed no scaling, so the
   * common case has no other check.
   */
  boolean areOrdinary(long few) {
    if (columns.size() == 0) return true;
    flagUnsafe(few);
    for (int each : status.toArray()) {
      if (each != 0) return false;
    }
    return true;
  }

  private void flagUnsafe(long few) {
    if (columns.size() == 0) return;
    I32Array flag = status.slice(status.length() - 1, status.length());
    Derivatives.untaped(
        columns.device(), () -> columns.withVector(x -> Magnitudes.flagUnsafe(x, m, n, few, flag)));
  }

  /** Waits for LAPACK's {@code info} of each matrix. */
  int[] infos() {
    int[] infos = status.slice(0, status.length() - 1).toArray();
    for (int info : infos) {
      if (info < 0) throw new IllegalStateException("LAPACK refused its argument " + -info);
    }
    return infos;
  }

  /** The present contents, as row-major matrices. */
  Value contents() {
    return ShapeOps.swapAxes(columns, -1, -2);
  }

  /** Memory for a result with this shape for each matrix. */
  Value output(ElementType resultType, long... shape) {
    return Results.computed(columns.device(), resultType, Extents.append(batch, shape), _ -> {});
  }

  Value identity(long rows, long count) {
    return CreationOps.identity(columns.device(), type, rows, count)
        .broadcastTo(Extents.append(batch, rows, count));
  }

  /**
   * Throws for the first matrix with a failure.
   *
   * @param problem what is wrong with a matrix, given LAPACK's {@code info}
   */
  static void requireSuccess(int[] status, IntFunction<String> problem) {
    for (int i = 0; i < status.length; i++) {
      if (status[i] != 0)
        throw new ArithmeticException(
            (status.length == 1 ? "The matrix " : "Matrix " + i + " of the batch ")
                + problem.apply(status[i]));
    }
  }

  /** Checks a square system, and gives the type of its solution. */
  static ElementType typeOfSystem(String function, Value a, Value b) {
    requireSquare(function, a);
    batchOfSystem(a, b);
    return typeFor(a.type()).promote(typeFor(b.type()));
  }

  /** Solves for a vector or matrices, with a solver that takes only matrices of one type. */
  static Value asColumns(Value b, ElementType type, UnaryOperator<Value> solver) {
    Value x = solver.apply((b.rank() == 1 ? b.expandDims(1) : b).as(type));
    return b.rank() == 1 ? x.squeeze(-1) : x;
  }

  /** The batch of the solutions of {@code A x = b}. */
  static long[] batchOfSystem(Value a, Value b) {
    Checks.requireSameDevice(a, b);
    long[] batch = Extents.broadcast(ProductOps.batchOf(a), ProductOps.batchOf(b));
    if (batch == null || b.rank() == 0 || b.extent(b.rank() == 1 ? 0 : -2) != a.extent(-2))
      throw Checks.mismatch(
          "The matrix and the right-hand side need the same rows and batch", a, b);
    return batch;
  }
}
