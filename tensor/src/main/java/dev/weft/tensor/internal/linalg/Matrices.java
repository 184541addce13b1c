package dev.weft.tensor.internal.linalg;

import dev.weft.DeviceArray;
import dev.weft.tensor.internal.elements.ElementType;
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
import java.util.stream.Stream;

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

  Matrices(Value a) {
    if (Math.max(a.extent(-1), a.extent(-2)) > Integer.MAX_VALUE)
      throw Checks.mismatch("LAPACK takes extents below 2^31", a);
    type = typeFor(a.type());
    columns = ShapeOps.swapAxes(a.as(type), -1, -2).eval();
    batch = ProductOps.batchOf(a);
    m = (int) a.extent(-2);
    n = (int) a.extent(-1);
  }

  /** Libraries differ in what they make of NaNs, and some never return. */
  static Matrices finite(String function, Value a) {
    Checks.requireMatrices(function, a);
    Matrices matrices = new Matrices(a);
    if (!matrices.columns.isFinite().all().booleanValue())
      throw new ArithmeticException(
          function + " needs finite elements, but " + a.signature() + " has a NaN or an infinity");
    return matrices;
  }

  static void requireSquare(String function, Value a) {
    if (a.rank() < 2 || a.extent(-1) != a.extent(-2))
      throw Checks.mismatch(function + " takes square matrices", a);
  }

  static ElementType typeFor(ElementType type) {
    return type.fractional().widened();
  }

  int[] run(SolverCall call, int k, char option, Value... more) {
    Value[] all = Stream.concat(Stream.of(columns), Stream.of(more)).toArray(Value[]::new);
    return run(new LapackJob(call, type, m, n, k, option), Extents.size(batch), all);
  }

  /** Runs {@link LapackJob#run} on the memory of values, whose results then refuse a gradient. */
  static int[] run(LapackJob job, long batch, Value... values) {
    List<Value> all = List.of(values);
    int[] status =
        Autograd.ignoring(
            values[0].device(),
            () -> job.run(batch, all.stream().map(Value::array).toArray(DeviceArray<?>[]::new)));
    // A solution only reads its factors.
    int firstOutput = job.call() == SolverCall.SOLVE ? values.length - 1 : 0;
    for (Value output : all.subList(firstOutput, values.length))
      Autograd.addRule(output, rule -> all.forEach(x -> rule.refuse(OPERATION, x)));
    return status;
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
