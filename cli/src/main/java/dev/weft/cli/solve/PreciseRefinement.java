package dev.weft.cli.solve;

import dev.weft.DeviceArray;
import dev.weft.sparse.HostMatrix;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.function.BiConsumer;

/**
 * Refines a solution with residuals in twice the precision. Where b is far smaller than the terms
 * of A x, a plain residual is mostly rounding, and can neither mend x nor show that it is good.
 */
final class PreciseRefinement {
  private static final int MAX_STEPS = 5;

  /** Rounding x alone may leave this much. */
  private static final double LEAST_RESIDUAL = 1e-14;

  private final int[] starts;
  private final int[] columns;
  private final double[] real;
  private final double[] imaginary;
  private final double[] b;
  private final boolean isComplex;
  private double sum;
  private double lost;

  private PreciseRefinement(HostMatrix a, DeviceArray<?> b) {
    starts = a.rowStarts();
    columns = a.columnIndices();
    real = a.values();
    imaginary = a.isComplex() ? a.imaginaryValues() : new double[real.length];
    this.b = DirectSolve.parts(b);
    isComplex = b.type().isComplex();
  }

  /**
   * Improves x until it meets the tolerance or stops gaining, and gives ‖b - A x‖ / ‖b‖.
   *
   * @param b not zero
   * @param solver solves for its first argument into its second
   */
  static <T> double run(
      HostMatrix a,
      DeviceArray<T> b,
      DeviceArray<T> x,
      double tolerance,
      BiConsumer<DeviceArray<T>, DeviceArray<T>> solver) {
    PreciseRefinement system = new PreciseRefinement(a, b);
    double size = DirectSolve.norm(system.b);
    double goal = Math.max(tolerance, LEAST_RESIDUAL) * size;
    double[] best = DirectSolve.parts(x);
    double[] residual = system.residual(best);
    try (DeviceArray<T> missing = b.copy()) {
      for (int step = 0; step < MAX_STEPS && DirectSolve.norm(residual) > goal; step++) {
        missing.copyFrom(MemorySegment.ofArray(residual));
        solver.accept(missing, x);
        double[] next = DirectSolve.parts(x);
        for (int i = 0; i < next.length; i++) next[i] += best[i];
        double[] nextResidual = system.residual(next);
        if (!(DirectSolve.norm(nextResidual) < DirectSolve.norm(residual))) break;
        best = next;
        residual = nextResidual;
      }
    }
    x.copyFrom(MemorySegment.ofArray(best));
    return DirectSolve.norm(residual) / size;
  }

  private double[] residual(double[] x) {
    double[] residual = new double[b.length];
    Arrays.setAll(residual, i -> residual(x, i));
    return residual;
  }

  /** A complex vector has the real and the imaginary part of each element in turn. */
  private double residual(double[] x, int index) {
    int row = isComplex ? index / 2 : index;
    int part = isComplex ? index % 2 : 0;
    sum = b[index];
    lost = 0;
    for (int entry = starts[row]; entry < starts[row + 1]; entry++) {
      int first = isComplex ? 2 * columns[entry] : columns[entry];
      addProduct(-real[entry], x[first + part]);
      if (isComplex) addProduct((1 - 2 * part) * imaginary[entry], x[first + 1 - part]);
    }
    return sum + lost;
  }

  /** Keeps what the product and the sum round away. */
  private void addProduct(double left, double right) {
    double product = left * right;
    double total = sum + product;
    double added = total - sum;
    lost += Math.fma(left, right, -product) + ((sum - (total - added)) + (product - added));
    sum = total;
  }
}
