package dev.weft.sparse.internal.direct.symmetric;

import dev.weft.CounterRandom;
import dev.weft.DType;
import dev.weft.Device;
import dev.weft.DeviceArray;
import dev.weft.F64Array;
import dev.weft.Scope;
import dev.weft.parallel.Input;
import dev.weft.parallel.Monoid;
import dev.weft.parallel.Reduce;
import dev.weft.sparse.internal.direct.Refinement;
import dev.weft.sparse.internal.direct.SystemPattern;

/**
 * Shows that computed factors, whose product is M, have the inertia of the matrix A.
 *
 * <p>If their inertias differ, some matrix on the line from M to A is singular, and so I - M⁻¹ A
 * has an eigenvalue of 1 or more. Refinement multiplies the error by that matrix, so the part of a
 * random error along its eigenvector would never shrink. A small residual alone shows no such
 * thing.
 */
public final class InertiaCheck {
  /** The norm that the error must fall to, which is about the chance that such a part is missed. */
  private static final double GOAL = 1e-10;

  /** What each step must gain, so that rounding cannot get there by luck. */
  private static final double GAIN = 4;

  private InertiaCheck() {}

  /**
   * Whether refinement for A x = 0 takes a random x to zero. It waits for the device.
   *
   * @param scales the size that suits each element of x
   */
  public static <T> boolean holds(
      SystemPattern structure,
      DeviceArray<T> values,
      DeviceArray<T> factors,
      Refinement.Solves substitution,
      F64Array scales) {
    Device device = values.device();
    DType<T> type = values.type();
    int n = structure.rows.rows();
    CounterRandom random = CounterRandom.of(n);
    try (var _ = Scope.open()) {
      DeviceArray<T> x = DeviceArray.uninitialized(device, type, n);
      DeviceArray<T> error = DeviceArray.uninitialized(device, type, 1, n);
      F64Array total = F64Array.uninitialized(device, 1);
      device.forEach(
          n, i -> x.store(i, type.fromDouble((2 * random.doubleAt(i) - 1) * scales.get(i))));
      Input<Double> squares =
          Input.of(DType.F64, n, i -> Math.pow(type.abs(x.load(i)) / scales.get(i), 2));
      for (double norm = Double.POSITIVE_INFINITY; norm > GOAL; ) {
        structure.residuals(false).multiply(values.select(0, 0), x, error);
        substitution.run(factors, error, error);
        device.forEach(n, i -> x.store(i, type.subtract(x.load(i), error.load(i))));
        Reduce.all(squares, Monoid.sum(DType.F64), total);
        double before = norm;
        norm = Math.sqrt(total.get(0));
        if (!(norm * GAIN < before)) return false;
      }
      return true;
    }
  }
}
