package dev.weft.tensor;

import static dev.weft.tensor.ScalarType.BF16;
import static dev.weft.tensor.ScalarType.F16;
import static dev.weft.tensor.ScalarType.F32;
import static dev.weft.tensor.ScalarType.F64;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.weft.Device;
import dev.weft.testing.OnEveryDevice;
import dev.weft.testing.TestDevices;
import java.util.List;
import java.util.Random;
import java.util.function.BiConsumer;
import java.util.function.ToDoubleFunction;
import java.util.stream.DoubleStream;

class SkippingNaNTest {
  private static final double NAN = Double.NaN;
  private static final double INFINITY = Double.POSITIVE_INFINITY;

  @OnEveryDevice
  void statisticsAreThoseOfTheNumbers(Device device) {
    Random random = new Random(1);
    Host all = Host.signed(1, 6, TestDevices.size(device, 3001, 37));
    // The first row has no number, and the second has one.
    Host x =
        Host.of(
            all.shape, p -> (p[0] < 2 ? p[1] >= p[0] : random.nextInt(3) == 0) ? NAN : all.at(p));
    for (ScalarType type : TestDevices.isFast(device) ? List.of(F64, F32, BF16) : List.of(F32)) {
      Tensor t = x.on(device, type);
      BiConsumer<ToDoubleFunction<double[]>, Tensor> check =
          (oracle, found) -> {
            assertEquals(type, found.type());
            x.reduce(1, line -> oracle.applyAsDouble(numbers(line))).assertNear(found, "");
          };
      check.accept(SkippingNaNTest::mean, SkippingNaN.mean(t, 1));
      check.accept(line -> variance(line, 0), SkippingNaN.variance(t, 1));
      check.accept(line -> variance(line, 1), SkippingNaN.sampleVariance(t, 1));
      check.accept(line -> Math.sqrt(variance(line, 0)), SkippingNaN.standardDeviation(t, -1));
      check.accept(line -> Math.sqrt(variance(line, 1)), SkippingNaN.sampleStandardDeviation(t, 1));
      check.accept(line -> quantile(line, 0.5), SkippingNaN.median(t, 1));
      check.accept(
          line -> quantile(line, 0.37), SkippingNaN.quantiles(t, new double[] {1, 0.37}, 1).get(1));
    }
    assertEquals(mean(numbers(x.values)), SkippingNaN.mean(x.on(device, F64)).doubleValue(), 1e-15);
  }

  @OnEveryDevice
  void theyAreRightAtAnyScale(Device device) {
    for (double size : new double[] {1e308, 1e-300}) {
      Tensor x = Tensor.of(device, new double[] {1.5 * size, NAN, 1.5 * size, -1.5 * size});
      assertEquals(0.5, SkippingNaN.mean(x).doubleValue() / size, 1e-15);
      assertEquals(Math.sqrt(2), SkippingNaN.standardDeviation(x).doubleValue() / size, 1e-15);
    }
    assertEquals(
        0,
        SkippingNaN.variance(Tensor.of(device, new double[] {0.1, NAN, 0.1, 0.1})).doubleValue());
    assertEquals(0.25, SkippingNaN.variance(Tensor.of(device, new int[] {1, 2})).doubleValue());
  }

  @OnEveryDevice
  void aNaNIsNeverTheExtreme(Device device) {
    Tensor x =
        Tensor.of(device, new double[] {NAN, INFINITY, INFINITY, 0, NAN, -0.0, NAN, -3, -2}, 3, 3);
    assertArrayEquals(new long[] {1, 0, 1}, SkippingNaN.argMin(x, 1).toLongArray());
    assertArrayEquals(
        new long[] {1, 0, 1}, SkippingNaN.argMax(x.negate().cast(F16), 1).toLongArray());
    assertEquals(7, SkippingNaN.argMin(x).longValue());
    assertEquals(1, SkippingNaN.argMax(x).longValue());
    Host.refuses(() -> SkippingNaN.argMax(x.add(NAN), 0).toLongArray(), "only NaNs");
  }

  @OnEveryDevice
  void severalQuantilesLieAlongAFirstAxis(Device device) {
    Host x = Host.signed(3, 3, TestDevices.size(device, 1000, 10), 2);
    double[] fractions = {0.9, 0, 0.25, 1};
    Tensor t = x.on(device, F32);
    Tensor kept = t.keepingAxes((v, axes) -> Statistics.quantiles(v, fractions, axes), 1);
    Host.of(
            Host.shape(4, 3, 1, 2),
            p -> quantile(numbers(x.line(1, Host.shape(p[1], 0, p[3]))), fractions[(int) p[0]]))
        .assertNear(kept, "quantiles");
    assertArrayEquals(Host.shape(0), Statistics.quantiles(t, new double[0]).shape());
    assertArrayEquals(Host.shape(1, 1, 1), t.keepingAxes(Statistics::variance).shape());
    Host.refuses(() -> Statistics.quantiles(t, new double[] {0, 1.5}), "1.5");
    Host.refuses(() -> t.keepingAxes((v, _) -> v.sum(0), 1), "must remove the axes [1]");
  }

  private static double[] numbers(double[] line) {
    return DoubleStream.of(line).filter(v -> !Double.isNaN(v)).sorted().toArray();
  }

  private static double mean(double[] line) {
    return DoubleStream.of(line).sum() / line.length;
  }

  private static double variance(double[] line, int lost) {
    double mean = mean(line);
    return DoubleStream.of(line).map(v -> (v - mean) * (v - mean)).sum()
        / Math.max(0, line.length - lost);
  }

  private static double quantile(double[] sorted, double fraction) {
    if (sorted.length == 0) return NAN;
    double place = fraction * (sorted.length - 1);
    double low = sorted[(int) place];
    return low + (sorted[(int) Math.ceil(place)] - low) * (place % 1);
  }
}
