package dev.weft;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.weft.math.Vec3d;
import dev.weft.testing.OnEveryDevice;
import java.util.Random;
import java.util.stream.DoubleStream;
import org.junit.jupiter.api.Test;

class CalculusTest {
  private static double[] at(Device device, DoubleFn kernel, double... points) {
    F64Array x = F64Array.of(device, points);
    device.forEach(x.length(), i -> x.set(i, kernel.apply(x.get(i))));
    return x.toArray();
  }

  /** Against differences of Java's own values. */
  private static void check(Device device, DoubleFn f, double... points) {
    double[] slopes = at(device, x -> Calculus.derivative(f::apply, x), points);
    double[] curvatures = at(device, x -> Calculus.secondDerivative(f::apply, x), points);
    double h = 1e-4;
    for (int i = 0; i < points.length; i++) {
      double x = points[i];
      double slope = (f.apply(x + h) - f.apply(x - h)) / (2 * h);
      double curvature = (f.apply(x + h) - 2 * f.apply(x) + f.apply(x - h)) / (h * h);
      assertEquals(slope, slopes[i], 1e-6 * (1 + Math.abs(slope)), "at " + x);
      assertEquals(curvature, curvatures[i], 1e-5 * (1 + Math.abs(curvature)), "at " + x);
    }
  }

  @OnEveryDevice
  void everyFunctionHasBothDerivatives(Device device) {
    double[] points = new Random(1).doubles(20, 0.2, 0.8).toArray();
    check(device, x -> Math.sin(x) * Math.cos(2 * x) + Math.tan(x) / Math.exp(x), points);
    check(device, x -> Math.asin(x) * Math.acos(x) + Math.atan(x) * Math.atan2(x, 1 - x), points);
    check(device, x -> Math.sinh(x) * Math.cosh(x) + Math.tanh(x) * KernelMath.erf(x), points);
    check(device, x -> Math.log(x) * Math.log1p(x) + Math.log10(x) * Math.expm1(x), points);
    check(
        device, x -> Math.sqrt(x) * Math.cbrt(x) + Math.hypot(x, 2) * KernelMath.rsqrt(x), points);
    check(device, x -> Math.pow(x, x) + Math.pow(x, 2.5) + Math.fma(x, x, x) % 3, points);
    check(device, x -> Math.copySign(x * x, -1) + Math.max(x * x * x, 0.1) * Math.abs(-x), points);
    check(device, x -> new Vec3d(x, x * x, 1).normalize().y(), points);
  }

  @OnEveryDevice
  void aSlopeOfZeroCanStillChange(Device device) {
    check(device, x -> Math.exp(x * x), 0);
    check(device, x -> (x * x + 1) / (x * x + 2), 0);
    check(device, x -> Math.pow(x, 2) + Math.pow(x, 3) + Math.pow(x, 1) + Math.pow(x, 0), 0);
    check(device, x -> Math.pow(2 + x, x), 0);
    check(device, x -> x > 1 ? Math.sqrt(x - 1) : x * x, 0, 2);
    for (int power = 0; power < 4; power++) {
      int captured = power;
      check(device, x -> Math.pow(x, captured), 0, 1.5);
    }
  }

  @OnEveryDevice
  void nestedCallsKeepTheirVariablesApart(Device device) {
    DoubleFn third = x -> Calculus.derivative(s -> Calculus.secondDerivative(Math::sin, s), x);
    assertArrayEquals(new double[] {-1, -Math.cos(2)}, at(device, third, 0, 2), 1e-15);
    // The inner slope is 1 whatever s is.
    DoubleFn confusing = x -> Calculus.derivative(s -> s * Calculus.derivative(t -> s + t, s), x);
    assertArrayEquals(new double[] {1}, at(device, confusing, 3));
  }

  @OnEveryDevice
  void aGradientAndAHessianOfAVector(Device device) {
    F64Array x = F64Array.of(device, new double[] {2, 3, 5});
    F64Array found = F64Array.zeros(device, 12);
    device.forEach(
        1,
        _ -> {
          double[] point = {x.get(0), x.get(1), x.get(2)};
          double[] gradient = Calculus.gradient(CalculusTest::cubic, point);
          double[] hessian = Calculus.hessian(CalculusTest::cubic, point);
          for (int i = 0; i < 12; i++) found.set(i, i < 3 ? gradient[i] : hessian[i - 3]);
        });
    assertArrayEquals(new double[] {12, 4, 75, 6, 4, 0, 4, 0, 0, 0, 0, 30}, found.toArray());
  }

  private static double cubic(double[] v) {
    return v[0] * v[0] * v[1] + v[2] * v[2] * v[2];
  }

  @Derivative("doubled")
  private static double square(double x) {
    return Math.nextUp(x * x);
  }

  static double doubled(double x) {
    return 2 * x;
  }

  @OnEveryDevice
  void ownDerivativesAndDetachedValuesHold(Device device) {
    DoubleFn f = x -> Calculus.secondDerivative(t -> square(t) + KernelMath.detach(t * t * t), x);
    assertArrayEquals(new double[] {2, 2}, at(device, f, 0, 4));
  }

  @OnEveryDevice
  void aTapeDifferentiatesADerivative(Device device) {
    double[] points = {0, 0.5, -2};
    F64Array x = F64Array.of(device, points);
    F64Array force = F64Array.zeros(device, 3);
    try (Tape tape = Tape.open(device)) {
      tape.watch(x);
      device.forEach(3, i -> force.set(i, Calculus.derivative(t -> Math.exp(t * t), x.get(i))));
      tape.backward(force);
      assertArrayEquals(
          DoubleStream.of(points).map(t -> (2 + 4 * t * t) * Math.exp(t * t)).toArray(),
          tape.gradient(x).toArray(),
          1e-11);
    }
  }

  @OnEveryDevice
  void javaArraysTravelBothWays(Device device) {
    double[] scales = {2, 3};
    double[] found = new double[2];
    device.forEach(2, i -> found[i] = Calculus.derivative(t -> scales[i] * t * t, 5));
    assertArrayEquals(new double[] {20, 30}, found);
  }

  @OnEveryDevice
  void whatWouldLoseADerivativeIsRefused(Device device) {
    F64Array kept = F64Array.zeros(device, 1);
    DoubleFn storing =
        t -> {
          kept.set(0, t);
          return kept.get(0);
        };
    assertRefused(device, storing, "stores in an array of the device");
    assertRefused(device, Math::nextUp, "taken as bits");
  }

  private static void assertRefused(Device device, DoubleFn f, String cause) {
    String message =
        assertThrows(
                KernelCompileException.class,
                () -> at(device, x -> Calculus.derivative(f::apply, x), 1))
            .getMessage();
    assertTrue(message.contains(cause) && message.contains("CalculusTest.java"), message);
  }

  @Test
  void theHostCannotTakeThem() {
    assertThrows(UnsupportedOperationException.class, () -> Calculus.derivative(Math::sin, 1));
  }
}
