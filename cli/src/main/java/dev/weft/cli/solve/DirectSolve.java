package dev.weft.cli.solve;

import dev.weft.DType;
import dev.weft.DeviceArray;
import dev.weft.F64Array;
import dev.weft.sparse.CsrMatrix;
import dev.weft.sparse.lu.DirectSolver;
import dev.weft.sparse.lu.LuResult;
import dev.weft.sparse.lu.LuStatus;
import java.util.Arrays;
import java.util.function.Supplier;

/**
 * A solve by a direct method, as the commands report it.
 *
 * @param residual ‖b - A x‖ / ‖b‖, or ‖A x‖ if b is zero, or NaN without a solution
 * @param seconds for factoring and solving
 */
record DirectSolve(LuResult result, double residual, double seconds) {
  static <T> DirectSolve run(
      CsrMatrix<T> a, Supplier<DirectSolver<T>> factors, DeviceArray<T> b, DeviceArray<T> x) {
    a.device().synchronize();
    long start = System.nanoTime();
    LuResult result = factors.get().solve(b, x);
    double seconds = (double) (System.nanoTime() - start) / 1e9;
    // The product below would not show the NaNs of x in columns that have no entries.
    if (!hasSolution(result)) return new DirectSolve(result, Double.NaN, seconds);
    try (DeviceArray<T> product = x.copy()) {
      a.multiply(x, product);
      double[] wanted = parts(b);
      double[] missing = parts(product);
      Arrays.setAll(missing, i -> wanted[i] - missing[i]);
      double size = norm(wanted);
      return new DirectSolve(result, norm(missing) / (size == 0 ? 1 : size), seconds);
    }
  }

  static <T> DeviceArray<T> timesOnes(CsrMatrix<T> a) {
    DeviceArray<T> vector = DeviceArray.uninitialized(a.device(), a.type(), a.rows());
    vector.fill(a.type().one());
    a.multiply(vector, vector);
    return vector;
  }

  boolean isSolved() {
    return result.status() == LuStatus.SOLVED;
  }

  boolean hasSolution() {
    return hasSolution(result);
  }

  private static boolean hasSolution(LuResult result) {
    return result.status() == LuStatus.SOLVED || result.status() == LuStatus.INACCURATE;
  }

  String advice() {
    return switch (result.status()) {
      case SINGULAR -> "The matrix is singular, or within rounding of it";
      case NOT_FINITE -> "The input holds a NaN or an infinity, or the solution overflowed";
      default -> "Refinement left the backward error above the tolerance";
    };
  }

  static double[] parts(DeviceArray<?> vector) {
    return ((F64Array) vector.reinterpret(DType.F64)).toArray();
  }

  static double norm(double[] vector) {
    return Arrays.stream(vector).reduce(0, Math::hypot);
  }
}
