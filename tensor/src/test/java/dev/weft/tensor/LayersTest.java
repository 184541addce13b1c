package dev.weft.tensor;

import static dev.weft.tensor.Host.shape;
import static dev.weft.tensor.ScalarType.BF16;
import static dev.weft.tensor.ScalarType.F16;
import static dev.weft.tensor.ScalarType.F32;
import static dev.weft.tensor.ScalarType.F64;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import dev.weft.Device;
import dev.weft.Tape;
import dev.weft.testing.OnEveryDevice;
import dev.weft.testing.OnFastDevices;
import dev.weft.testing.TestDevices;

/** {@link Convolutions#layer} and its gradients, against their definition. */
class LayersTest {
  @OnEveryDevice
  void manyChannelsMeetPaddedWindows(Device device) {
    int side = TestDevices.size(device, 24, 3);
    int channels = TestDevices.size(device, 128, 9);
    check(
        device,
        F16,
        shape(2, channels, side, side),
        shape(channels / 2 + 8, channels, 2, 2),
        1,
        1,
        1);
  }

  @OnEveryDevice
  void groupsOfManyChannelsTakeStridesAndDilations(Device device) {
    int length = TestDevices.size(device, 1001, 11);
    check(device, BF16, shape(1, 36, length), shape(6, 18, 3), 2, 3, 4);
  }

  @OnFastDevices
  void aFewChannelsMeetALargeWindowWithAStride(Device device) {
    check(device, F16, shape(3, 8, 30, 30), shape(24, 8, 5, 5), 2, 1, 2);
  }

  @OnEveryDevice
  void theColoursOfAnImageMeetAWindowWithAStride(Device device) {
    int side = TestDevices.size(device, 75, 6);
    check(device, F16, shape(2, 3, side, side + 1), shape(10, 3, 3, 5), 2, 1, 2);
    check(device, F32, shape(2, 2, side + 3), shape(18, 1, 3), 1, 2, 3);
  }

  @OnFastDevices
  void floatsAndDoublesAreImplicitProductsToo(Device device) {
    int images = device.capabilities().hostMemory() ? 1 : 12;
    check(device, F32, shape(images, 70, 28, 30), shape(90, 70, 3, 3), 1, 1, 1);
    check(device, F32, shape(2, 12, 15, 15), shape(20, 12, 3, 3), 2, 1, 1);
    check(device, F64, shape(2, 40, 15, 15), shape(20, 20, 3, 2), 1, 2, 1);
  }

  @OnFastDevices
  void blocksTakeSeveralTilesOfManyImages(Device device) {
    int images = device.capabilities().hostMemory() ? 1 : 24;
    check(device, F16, shape(images, 9, 62, 62), shape(10, 9, 3, 3), 1, 1, 1);
  }

  @OnEveryDevice
  void eachChannelCanHaveItsOwnWindow(Device device) {
    int side = TestDevices.size(device, 57, 5);
    check(device, F16, shape(3, 4, side, side + 1), shape(4, 1, 3, 3), 1, 1, 1);
    check(device, F32, shape(2, 3, side), shape(3, 1, 2), 1, 1, 3);
    check(device, F16, shape(3, 4, side, side + 1), shape(4, 1, 3, 3), 2, 1, 1);
    check(device, F64, shape(1, 2, side + 4, side), shape(2, 1, 3, 2), 3, 2, 4);
    check(device, BF16, shape(2, 2, side, side), shape(4, 1, 2, 2), 1, 1, 0);
  }

  @OnEveryDevice
  void windowsOfOneElementAreAPlainProduct(Device device) {
    check(device, F32, shape(2, 6, 3, 4), shape(4, 3, 1, 1), 1, 1, 0);
  }

  @OnEveryDevice
  void aVolumeIsReadWithGapsAndMorePaddingThanItsWindow(Device device) {
    check(device, F32, shape(2, 4, 4, 5, 3), shape(2, 2, 1, 2, 2), 3, 2, 4);
  }

  @OnEveryDevice
  void aZeroGradientHidesAnInputThatIsNotFinite(Device device) {
    for (int outputs : new int[] {1, 9}) {
      Tensor x = Host.vector(1, 2, 3, Double.NaN).on(device, F16).reshape(1, 4);
      Tensor w = Tensors.ones(device, F16, outputs, 1, 2).eval();
      try (Tape tape = Tape.open(device)) {
        Gradients.watch(tape, w);
        Tensor y = Convolutions.layer(x, w, PatchOptions.defaults());
        Gradients.backward(tape, y.get(Index.all(), Index.to(2)));
        Host.of(w.shape(), p -> 3 + 2 * p[2]).assertIs(Gradients.of(tape, w));
      }
    }
  }

  @OnEveryDevice
  void aBiasAndAnActivationChangeNoBitsByJoiningTheLayer(Device device) {
    int side = TestDevices.size(device, 40, 3);
    Tensor x = Host.signed(1, 1, 16, side, side).on(device, F16);
    Tensor w = Host.signed(2, 10, 16, 2, 2).on(device, F16);
    Tensor bias = Host.signed(3, 10, 1, 1).on(device, F16);
    PatchOptions options = PatchOptions.defaults();
    assertArrayEquals(
        Convolutions.layer(x, w, options).eval().add(bias).maximum(0).toFloatArray(),
        Convolutions.layer(x, w, options).add(bias).maximum(0).toFloatArray());
  }

  /** The elements are small whole numbers, so the sums are exact in any order. */
  private static void check(
      Device device,
      ScalarType type,
      long[] input,
      long[] filters,
      int stride,
      int dilation,
      int padding) {
    long[] output = input.clone();
    output[1] = filters[0];
    for (int i = 2; i < input.length; i++)
      output[i] = (input[i] + 2L * padding - dilation * (filters[i] - 1) - 1) / stride + 1;
    Host x = Host.signed(1, input).map(Math::rint);
    Host w = Host.signed(2, filters).map(Math::rint);
    Host g = Host.signed(3, output).map(Math::rint);
    Host y = g.map(_ -> 0);
    Host dx = x.map(_ -> 0);
    Host dw = w.map(_ -> 0);
    int places = (int) (y.values.length / output[0] / output[1]);
    int taps = (int) (w.values.length / filters[0] / filters[1]);
    int area = (int) (x.values.length / input[0] / input[1]);
    long group = filters[0] / (input[1] / filters[1]);
    for (int pair = 0; pair < places * taps; pair++) {
      long place = pair / taps;
      long tap = pair % taps;
      long pixel = 0;
      boolean inside = true;
      for (int i = input.length - 1, step = 1; i >= 2; step *= (int) input[i--]) {
        long at = place % output[i] * stride + tap % filters[i] * dilation - padding;
        inside &= at >= 0 && at < input[i];
        pixel += at * step;
        place /= output[i];
        tap /= filters[i];
      }
      for (int plane = 0; inside && plane < output[0] * output[1]; plane++) {
        long filter = plane % output[1];
        long first = plane / output[1] * input[1] + filter / group * filters[1];
        for (int c = 0; c < filters[1]; c++) {
          int xi = (int) ((first + c) * area + pixel);
          int wi = (int) ((filter * filters[1] + c) * taps + pair % taps);
          int yi = plane * places + pair / taps;
          y.values[yi] += x.values[xi] * w.values[wi];
          dx.values[xi] += g.values[yi] * w.values[wi];
          dw.values[wi] += g.values[yi] * x.values[xi];
        }
      }
    }
    PatchOptions options =
        PatchOptions.defaults().withStride(stride).withDilation(dilation).withPadding(padding);
    Tensor signal = x.on(device, type);
    Tensor weights = w.on(device, type);
    double rounding = type == F32 ? 0 : 2 * Host.epsilon(type);
    try (Tape tape = Tape.open(device)) {
      Gradients.watch(tape, signal, weights);
      Tensor found = Convolutions.layer(signal, weights, options);
      y.assertNear(found, rounding, "result");
      Gradients.backward(tape, found.multiply(g.on(device, type)));
      dx.assertNear(Gradients.of(tape, signal), rounding, "input");
      dw.assertNear(Gradients.of(tape, weights), rounding, "weights");
    }
  }
}
