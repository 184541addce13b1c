package dev.weft.tensor.internal.linalg;

import static dev.weft.tensor.internal.elements.ElementType.BOOL;
import static dev.weft.tensor.internal.elements.ElementType.I32;
import static dev.weft.tensor.internal.elements.ElementType.I64;

import dev.weft.Device;
import dev.weft.DeviceArray;
import dev.weft.tensor.internal.elements.ElementType;
import dev.weft.tensor.internal.kernels.batched.Magnitudes;
import dev.weft.tensor.internal.layout.Extents;
import dev.weft.tensor.internal.ops.CreationOps;
import dev.weft.tensor.internal.ops.ElementwiseOps;
import dev.weft.tensor.internal.ops.Results;
import dev.weft.tensor.internal.ops.ShapeOps;
import dev.weft.tensor.internal.ops.Value;
import dev.weft.tensor.internal.vendor.LapackJob;
import dev.weft.tensor.internal.vendor.SolverCall;
import java.util.stream.Stream;

/**
 * The LU factors of matrices as LAPACK leaves them. The caller has a scope.
 *
 * @param columns both factors of each matrix, in column-major order
 * @param pivots row i was exchanged with row {@code pivots[i] - 1}
 * @param status LAPACK's {@code info} for each matrix
 */
@SuppressWarnings("ArrayRecordComponent") // Never changed or compared.
record PivotedLu(Value columns, Value pivots, int[] status) {
  /** Throws unless the matrices are finite. */
  static PivotedLu of(String function, Value a) {
    Matrices matrices = Matrices.finite(function, a);
    return new PivotedLu(matrices.columns, factor(matrices), matrices.infos());
  }

  /** Factors that have no zero pivot. */
  static PivotedLu regular(Value columns, Value pivots) {
    return new PivotedLu(
        columns, pivots, new int[Math.toIntExact(Extents.size(ProductOps.batchOf(columns)))]);
  }

  /** An upper triangle is its own factor. A zero on its diagonal gives solutions that overflow. */
  static PivotedLu ofTriangle(Value upper) {
    Value unmoved = CreationOps.range(upper.device(), 1, upper.extent(-1) + 1, 1);
    return regular(ShapeOps.swapAxes(upper, -1, -2), unmoved);
  }

  /** Overwrites matrices with their factors, and gives the pivots. */
  static Value factor(Matrices matrices) {
    Value pivots = matrices.output(I32, Math.min(matrices.m, matrices.n));
    matrices.run(SolverCall.LU, 0, 'N', pivots);
    return pivots;
  }

  Value lower() {
    Value packed = ShapeOps.resize(ShapeOps.swapAxes(columns, -1, -2), -1, steps());
    Value ones = CreationOps.identity(packed.device(), packed.type(), rows(), steps());
    return ShapeOps.lowerTriangle(packed, -1).add(ones);
  }

  Value upper() {
    return ShapeOps.upperTriangle(
        ShapeOps.resize(ShapeOps.swapAxes(columns, -1, -2), -2, steps()), 0);
  }

  /** For matrices of right-hand sides in the solution's type, whose batch broadcasts. */
  Value solve(Value sides) {
    return solve(sides, 'N');
  }

  /** The same for the adjoints of the matrices. */
  Value solveAdjoint(Value sides) {
    return sides.type().isComplex() ? solve(sides.conjugate(), 'T').conjugate() : solve(sides, 'T');
  }

  private Value solve(Value sides, char form) {
    long[] batch = Matrices.batchOfSystem(columns, sides);
    ElementType type = sides.type();
    Matrices.requireSuccess(status, pivot -> "is singular: pivot " + (pivot - 1) + " is zero");
    Matrices x = new Matrices(sides.as(type, Extents.append(batch, rows(), sides.extent(-1))));
    // The sides of one matrix lie one after another, so they need only one call.
    long count = x.columns.size() / Math.max(x.m, 1);
    boolean shared = status.length == 1 && count <= Integer.MAX_VALUE;
    long[] calls = shared ? ProductOps.batchOf(columns) : batch;
    x.run(
        new LapackJob(SolverCall.SOLVE, type, x.m, x.m, shared ? (int) count : x.n, form),
        Extents.size(calls),
        columns.as(type, Extents.append(calls, rows(), rows())),
        pivots.as(I32, Extents.append(calls, rows())),
        x.columns);
    return x.contents();
  }

  Value logAbsDeterminant() {
    return ShapeOps.diagonal(columns, 0).abs().log().sum(-1);
  }

  /** OpenBLAS does not divide by a subnormal pivot. */
  boolean fitsItsType() {
    return isWithin(Magnitudes.leastNormal(columns.type().storage()), Double.POSITIVE_INFINITY);
  }

  /** Whether all elements are below a bound, and each pivot is zero or at least another. */
  boolean isWithin(double least, double bound) {
    Value sizes = columns.abs();
    Value isPivot = CreationOps.identity(sizes.device(), BOOL, columns.extent(-2), rows());
    Value tiny = sizes.less(least).and(sizes.greater(0)).and(isPivot);
    return sizes.less(bound).and(tiny.not()).all().booleanValue();
  }

  static ArithmeticException outOfRange(Value a) {
    return new ArithmeticException(
        "The LU factors overflowed or underflowed %s. Scale the matrix, or cast it to a wider type"
            .formatted(a.type()));
  }

  Value permutation() {
    long rows = rows();
    long steps = steps();
    return Results.computed(
        pivots.device(),
        I64,
        Extents.append(ProductOps.batchOf(columns), rows),
        order -> pivots.withVector(swaps -> exchange(swaps, steps, rows, order)));
  }

  private static void exchange(
      DeviceArray<Object> swaps, long steps, long rows, DeviceArray<Object> order) {
    Device device = order.device();
    device.forEachLong(order.length(), i -> order.store(i, i % rows));
    device.forEachLong(
        order.length() / rows,
        matrix -> {
          for (long step = 0; step < steps; step++) {
            long other = matrix * rows + (Integer) swaps.load(matrix * steps + step) - 1;
            Object row = order.load(other);
            order.store(other, order.load(matrix * rows + step));
            order.store(matrix * rows + step, row);
          }
        });
  }

  /** The numbers whose product is the determinant. */
  Value signedDiagonal() {
    Value diagonal = ShapeOps.diagonal(columns, 0);
    Value stayed = pivots.equalTo(CreationOps.range(pivots.device(), 1, steps() + 1, 1));
    return ElementwiseOps.where(stayed, diagonal, diagonal.negate());
  }

  private long rows() {
    return columns.extent(-1);
  }

  private long steps() {
    return pivots.extent(-1);
  }

  Stream<Value> parts() {
    return Stream.of(columns, pivots);
  }
}
