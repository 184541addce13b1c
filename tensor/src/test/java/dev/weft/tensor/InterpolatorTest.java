package dev.weft.tensor;

import static dev.weft.tensor.Host.shape;
import static dev.weft.tensor.ScalarType.F32;
import static dev.weft.tensor.ScalarType.F64;
import static dev.weft.tensor.ScalarType.U8;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.weft.Device;
import dev.weft.I8Array;
import dev.weft.testing.OnEveryDevice;
import dev.weft.testing.TestDevices;
import java.util.Arrays;
import java.util.List;

class InterpolatorTest {
  /** The weight of a sample, as a function of how far past it the position is. */
  private static double weight(Interpolation interpolation, double past) {
    double d = Math.abs(past);
    return switch (interpolation) {
      case NEAREST -> past >= -0.5 && past < 0.5 ? 1 : 0;
      case LOWER -> past >= 0 && past < 1 ? 1 : 0;
      case LINEAR -> Math.max(0, 1 - d);
      case COSINE -> d < 1 ? Math.pow(Math.cos(Math.PI * d / 2), 2) : 0;
      case CUBIC ->
          d < 1 ? (d + 1) * (d - 1) * (d - 2) / 2 : d < 2 ? (1 - d) * (d - 2) * (d - 3) / 6 : 0;
      case CUBIC_SPLINE ->
          d < 1 ? 1 + d * d * (1.5 * d - 2.5) : d < 2 ? (1 - d) * (d - 2) * (d - 2) / 2 : 0;
    };
  }

  @OnEveryDevice
  void unevenPointsAreJoinedByLines(Device device) {
    int n = TestDevices.size(device, 500, 9);
    // Some of the points repeat, and some of the places are points or lie beyond them.
    double[] points = Arrays.stream(Host.signed(1, n).values).sorted().toArray();
    Host values = Host.signed(2, 2, n);
    Host x = Host.signed(3, 3, 4L * n).map(v -> v * 1.25);
    Host expected =
        Host.of(
            Host.shape(2, 3, 4L * n),
            p -> {
              double at = x.at(p[1], p[2]);
              int k = (int) Arrays.stream(points).filter(point -> point <= at).count();
              if (k == 0 || k == n) return values.at(p[0], Math.max(0, k - 1));
              double slope =
                  (values.at(p[0], k) - values.at(p[0], k - 1)) / (points[k] - points[k - 1]);
              return values.at(p[0], k - 1) + slope * (at - points[k - 1]);
            });
    ScalarType type = ScalarType.F32;
    Tensor known = Host.vector(points).on(device, type);
    expected.assertNear(
        Interpolator.piecewiseLinear(x.on(device, type), known, values.on(device, type)), "lines");

    double infinity = Double.POSITIVE_INFINITY;
    Tensor at = Tensor.of(device, new double[] {0.5, 1, 1.5, Double.NaN, -infinity});
    Tensor huge = Tensor.of(device, new double[] {-1e308, 1e308, infinity});
    Host.vector(0, 1e308, infinity, Double.NaN, -1e308)
        .assertIs(Interpolator.piecewiseLinear(at, Tensors.range(device, 3), huge));
    Tensor one = Tensor.of(device, new int[] {7});
    Host.vector(7, 7)
        .assertIs(Interpolator.piecewiseLinear(Tensors.range(device, 6, 8, 1), one, one));
    Host.refuses(() -> Interpolator.piecewiseLinear(at, known, huge), "as long as");
  }

  @OnEveryDevice
  void eachInterpolationIsItsKernelSummedOverThePaddedSamples(Device device) {
    Host x = Host.signed(1, 2, 3, 4);
    Host rows = Host.vector(-4.25, -0.5, 0, 0.5, 1.75, 2, 7.125);
    Host columns = Host.vector(-1, 0.375, 2.5, 3.25);
    List<Padding> paddings = List.of(Padding.values());
    int turn = 3;
    for (Interpolation interpolation : Interpolation.values()) {
      Padding padding = paddings.get(turn++ % paddings.size());
      Host.of(
              shape(2, 7, 4),
              p -> {
                double sum = 0;
                for (int i = -7; i < 10; i++) {
                  for (int j = -3; j < 6; j++)
                    sum +=
                        weight(interpolation, rows.at(p[1]) - i)
                            * weight(interpolation, columns.at(p[2]) - j)
                            * Windows.padded(x, padding, p[0], i, j);
                }
                return sum;
              })
          .assertNear(
              Interpolator.of(interpolation)
                  .withPadding(padding)
                  .sample(
                      x.on(device, F64),
                      rows.on(device, F32).reshape(7, 1),
                      columns.on(device, F32)),
              1e-14,
              interpolation.name());
    }
  }

  @OnEveryDevice
  void oddPositionsAndSamplesHaveDefinedResults(Device device) {
    double nan = Double.NaN;
    double infinity = Double.POSITIVE_INFINITY;
    Tensor x = Host.vector(1, infinity, 3).on(device, F32);
    Tensor at = Host.vector(0, 2, 2.01, -infinity, nan).on(device, F32);
    Interpolator linear = Interpolator.of(Interpolation.LINEAR);
    Host.vector(1, 3, 3, 1, nan).assertNear(linear.sample(x, at), "");
    Host.vector(1, 3, -1, -1, -1).assertIs(linear.withOutside(-1).sample(x, at));

    Tensor bytes = new Host(shape(2, 2), new double[] {10, 200, 30, 40}).on(device, U8);
    Tensor own = Host.vector(0.75, 0.25).on(device, F32);
    Host.vector(152.5, 32.5).assertIs(linear.sampleEach(bytes, own));
    Tensor nearest = Interpolator.of(Interpolation.NEAREST).sampleEach(bytes, own);
    assertEquals(U8, nearest.type());
    Host.vector(200, 30).assertIs(nearest);

    Tensor flags = Tensor.of(I8Array.of(device, new byte[] {-1, 2}), ScalarType.BOOL);
    Host.vector(1, 1).assertIs(linear.sample(flags, own));

    Host.refuses(() -> linear.sample(x, at, at), "not for 2", "f32[3]");
    Host.refuses(() -> linear.sampleEach(bytes, at), "batch");
    Host.refuses(() -> linear.sample(Tensors.ones(device, F32, 0), at), "no element");
  }
}
