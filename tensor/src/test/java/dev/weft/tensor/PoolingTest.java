package dev.weft.tensor;

import static dev.weft.tensor.Host.shape;
import static dev.weft.tensor.ScalarType.BF16;
import static dev.weft.tensor.ScalarType.F16;
import static dev.weft.tensor.ScalarType.F32;
import static dev.weft.tensor.ScalarType.F64;
import static dev.weft.tensor.ScalarType.I32;

import dev.weft.Device;
import dev.weft.Tape;
import dev.weft.testing.OnEveryDevice;
import dev.weft.testing.TestDevices;
import java.util.List;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

class PoolingTest {
  @OnEveryDevice
  void valuesAndGradientsMatchLoopsOverTheWindows(Device device) {
    int side = TestDevices.size(device, 57, 7);
    for (boolean max : new boolean[] {true, false}) {
      for (ScalarType type : List.of(F16, BF16, F32, F64))
        check(device, type, max, shape(4, side, side + 1), shape(3, 3), 2, 1, 1);
      check(device, F32, max, shape(3, 11), shape(2), 3, 1, 0);
      check(device, F32, max, shape(2, 5, 6, 7), shape(2, 3, 2), 1, max ? 2 : 1, 1);
      check(device, F32, max, shape(0, 4, 4), shape(2, 2), 2, 1, 0);
    }
  }

  @OnEveryDevice
  void windowsLieSideBySideByDefault(Device device) {
    Tensor x = Host.vector(1, 4, 2, 3, 9).on(device, F32);
    Host.vector(4, 3).assertIs(Pooling.max(x, 2));
    Host.vector(2.5, 2.5).assertIs(Pooling.average(x, 2));
  }

  /** The elements have many ties. */
  private static void check(
      Device device,
      ScalarType type,
      boolean max,
      long[] shape,
      long[] window,
      int stride,
      int dilation,
      int padding) {
    Host x = Host.digits(type, shape).map(v -> v - 9);
    long[] pooled = shape.clone();
    for (int a = 1; a < shape.length; a++)
      pooled[a] = (shape[a] + 2L * padding - dilation * (window[a - 1] - 1) - 1) / stride + 1;
    Host seed = Host.signed(2, pooled);
    double[] slopes = new double[x.values.length];
    double count = (double) LongStream.of(window).reduce(1, (a, b) -> a * b);
    Host expected =
        Host.of(
            pooled,
            place -> {
              // The row-major index of each element of the window, or -1 in the padding.
              Host indices =
                  Host.of(
                      window,
                      element -> {
                        long index = place[0];
                        for (int a = 1; a < shape.length; a++) {
                          long at = place[a] * stride + element[a - 1] * dilation - padding;
                          if (at < 0 || at >= shape[a]) return -1;
                          index = index * shape[a] + at;
                        }
                        return (double) index;
                      });
              IntStream inside =
                  DoubleStream.of(indices.values).mapToInt(i -> (int) i).filter(i -> i >= 0);
              if (max) inside = inside.reduce((a, b) -> x.values[b] > x.values[a] ? b : a).stream();
              double sum = 0;
              for (int i : inside.toArray()) {
                slopes[i] += seed.at(place) / (max ? 1 : count);
                sum += x.values[i];
              }
              return sum / (max ? 1 : count);
            });
    PatchOptions options =
        PatchOptions.defaults().withStride(stride).withDilation(dilation).withPadding(padding);
    Tensor input = x.on(device, type);
    try (Tape tape = Tape.open(device)) {
      Gradients.watch(tape, input);
      Tensor y =
          max ? Pooling.max(input, window, options) : Pooling.average(input, window, options);
      Gradients.backward(tape, y.multiply(seed.on(device, type)));
      expected.assertNear(y, "values");
      new Host(shape, slopes).assertNear(Gradients.of(tape, input), "slopes");
    }
  }

  @OnEveryDevice
  void specialValuesViewsAndRefusals(Device device) {
    double low = Double.NEGATIVE_INFINITY;
    Tensor x = Host.vector(1, Double.NaN, Double.NaN, 2, low, low, 7).strided(device, F32);
    PatchOptions apart = PatchOptions.defaults().withStride(2);
    Host.vector(Double.NaN, Double.NaN, low).assertIs(Pooling.max(x, shape(2), apart));
    Host.refuses(() -> Pooling.max(x, shape(8), apart), "No window");
    Host.refuses(() -> Pooling.max(x, shape(3), apart.withPadding(2)), "half a window");
    Host.refuses(() -> Pooling.average(x, shape(2), apart.withDilation(2)), "dilation");
    Host.refuses(() -> Pooling.average(x.cast(I32), shape(2), apart), "real floats");
  }
}
