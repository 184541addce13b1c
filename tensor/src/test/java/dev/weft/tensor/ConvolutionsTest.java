package dev.weft.tensor;

import static dev.weft.tensor.Host.shape;
import static dev.weft.tensor.OutputSize.FULL;
import static dev.weft.tensor.OutputSize.SAME;
import static dev.weft.tensor.OutputSize.VALID;
import static dev.weft.tensor.ScalarType.COMPLEX64;
import static dev.weft.tensor.ScalarType.F16;
import static dev.weft.tensor.ScalarType.F32;
import static dev.weft.tensor.ScalarType.F64;
import static dev.weft.tensor.ScalarType.U8;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.weft.Device;
import dev.weft.Tape;
import dev.weft.tensor.ConvolutionOptions.Method;
import dev.weft.testing.OnEveryDevice;
import dev.weft.testing.TestDevices;
import java.util.Arrays;
import java.util.List;
import java.util.function.BinaryOperator;
import java.util.stream.IntStream;

/** The inputs are multiples of 1/32, so direct sums are exact. */
class ConvolutionsTest {
  private static final ConvolutionOptions DIRECT =
      ConvolutionOptions.defaults().withMethod(Method.DIRECT);

  private static void check(
      Device device, long[] signal, long[] window, ConvolutionOptions options) {
    Host x = Host.signed(1, signal);
    Host weights = Host.signed(2, window);
    Windows.convolve(x, weights, options.size, options.padding)
        .assertNear(
            Convolutions.convolve(x.on(device, F32), weights.on(device, F32), options),
            options.method == Method.DIRECT ? 0 : 1e-4,
            Arrays.toString(signal) + " " + options.size + " " + options.padding);
  }

  @OnEveryDevice
  void tilesInsideAndAtEveryBorderAgreeWithTheDefinition(Device device) {
    check(device, shape(131, 133), shape(3, 2), DIRECT);
    check(device, shape(2, 700), shape(4), DIRECT.withSize(FULL));
    check(device, shape(2, 3, 5, 6), shape(2, 9, 3), DIRECT.withPadding(Padding.REFLECT));
  }

  @OnEveryDevice
  void everyBorderAndSizeWorksWithWindowsLargerThanTheSignal(Device device) {
    for (Padding padding : Padding.values()) {
      for (OutputSize size : OutputSize.values()) {
        ConvolutionOptions options = DIRECT.withPadding(padding).withSize(size);
        check(device, shape(2, 2, 3), shape(7, 4), options);
        check(device, shape(2, 9, 11), shape(7, 4), options);
      }
    }
    check(device, shape(3, 9001), shape(4), DIRECT.withSize(FULL));
    check(device, shape(900, 2, 3), shape(7, 4), DIRECT);
  }

  @OnEveryDevice
  void spectraGiveTheSameSums(Device device) {
    ConvolutionOptions fft = DIRECT.withMethod(Method.FFT);
    for (OutputSize size : OutputSize.values()) {
      for (long length : shape(2, 5, 9, 14))
        check(device, shape(2, length), shape(6), fft.withSize(size));
    }
    check(device, shape(3, 4, 5), shape(2, 7, 3), fft.withPadding(Padding.WRAP));
    // The automatic choice is FFT here.
    check(device, shape(1000), shape(2000), ConvolutionOptions.defaults());
  }

  @OnEveryDevice
  void aLongSignalIsTransformedInFrames(Device device) {
    assumeTrue(TestDevices.isFast(device));
    ConvolutionOptions fft = DIRECT.withMethod(Method.FFT);
    for (OutputSize size : OutputSize.values())
      check(device, shape(2, 66_001), shape(6), fft.withSize(size));
    check(device, shape(70_000), shape(101), fft.withPadding(Padding.WRAP));
  }

  @OnEveryDevice
  void complexWeightsAreConjugatedOnlyInACorrelation(Device device) {
    Tensor x = Host.vector(1, 0, 2).on(device, COMPLEX64, Host.vector(0, 1, 0));
    Tensor weights = Host.vector(1, 0).on(device, COMPLEX64, Host.vector(0, 1));
    for (Method method : List.of(Method.DIRECT, Method.FFT)) {
      ConvolutionOptions options = DIRECT.withSize(FULL).withMethod(method);
      Matrix convolved = Matrix.download(Convolutions.convolve(x, weights, options));
      assertArrayEquals(new double[] {1, 0, 1, 0}, convolved.re().values, 1e-6);
      assertArrayEquals(new double[] {0, 2, 0, 2}, convolved.im().values, 1e-6);
      Matrix correlated = Matrix.download(Convolutions.correlate(x, weights, options));
      assertArrayEquals(new double[] {0, 2, 0, 2}, correlated.re().values, 1e-6);
      assertArrayEquals(new double[] {-1, 0, -1, 0}, correlated.im().values, 1e-6);
    }
  }

  @OnEveryDevice
  void aBankOfWeightsBroadcastsWithTheBatch(Device device) {
    Host x = Host.signed(1, 2, 1, 9);
    Host bank = Host.signed(2, 3, 4);
    Host spread = Host.of(shape(2, 3, 9), p -> x.at(p[0], 0, p[2]));
    Windows.slide(
            spread,
            shape(4),
            SAME,
            Padding.ZERO,
            (p, window) -> Windows.reversedDot(window, bank.line(1, shape(p[1], 0))))
        .assertIs(
            Convolutions.convolve(x.on(device, F32), bank.on(device, F32), DIRECT.withAxes(1)));
  }

  @OnEveryDevice
  void separablePassesEqualTheOuterProductInEachType(Device device) {
    Host x = Host.digits(U8, 2, 6, 7);
    Host down = Host.vector(1, -2, 3);
    Host across = Host.vector(2, 1);
    Host outer = Host.of(shape(3, 2), p -> down.at(p[0]) * across.at(p[1]));
    Tensor y =
        Convolutions.separable(
            x.on(device, U8),
            List.of(down.on(device, F16), across.on(device, F16)),
            DIRECT.withPadding(Padding.EDGE));
    assertEquals(F16, y.type());
    Windows.convolve(x, outer, SAME, Padding.EDGE).assertIs(y);
    Tensor bytes = Host.vector(200, 100).on(device, U8);
    Host.vector(40_000, 40_000).assertIs(Convolutions.convolve(bytes, bytes));
  }

  private static Host layer(Host x, Host w) {
    // Strides (2, 1), dilations (1, 2) and paddings (1, 2), in two groups.
    return Host.of(
        shape(2, 4, 3, 6),
        p ->
            Arrays.stream(
                    Host.of(
                            shape(2, 3, 3),
                            k ->
                                w.at(p[1], k[0], k[1], k[2])
                                    * Windows.padded(
                                        x,
                                        Padding.ZERO,
                                        p[0],
                                        p[1] / 2 * 2 + k[0],
                                        2 * p[2] + k[1] - 1,
                                        p[3] + 2 * k[2] - 2))
                        .values)
                .sum());
  }

  @OnEveryDevice
  void aLayerAndItsGradientsAgreeWithTheDefinition(Device device) {
    PatchOptions options =
        PatchOptions.defaults().withStride(2, 1).withDilation(1, 2).withPadding(1, 2);
    checkWithGradients(
        device,
        Host.signed(1, 2, 4, 5, 6),
        Host.signed(2, 4, 2, 3, 3),
        ConvolutionsTest::layer,
        (x, w) -> Convolutions.layer(x, w, options));
  }

  @OnEveryDevice
  void gradientsPassThroughTheBorders(Device device) {
    checkWithGradients(
        device,
        Host.signed(1, 2, 5),
        Host.signed(2, 4),
        (x, w) -> Windows.convolve(x, w, SAME, Padding.SYMMETRIC),
        (x, w) -> Convolutions.convolve(x, w, DIRECT.withPadding(Padding.SYMMETRIC)));
  }

  /** The function is linear in each operand, so its value at a unit vector gives a slope. */
  private static void checkWithGradients(
      Device device, Host x, Host w, BinaryOperator<Host> oracle, BinaryOperator<Tensor> function) {
    Host expected = oracle.apply(x, w);
    Host seed = Host.signed(3, expected.shape);
    Tensor signal = x.on(device, F64);
    Tensor weights = w.on(device, F64);
    try (Tape tape = Tape.open(device)) {
      Gradients.watch(tape, signal, weights);
      Tensor y = function.apply(signal, weights);
      expected.assertIs(y);
      Gradients.backward(tape, y.multiply(seed.on(device, F64)));
      Host.of(x.shape, p -> dot(seed, oracle.apply(unit(x, p), w)))
          .assertIs(Gradients.of(tape, signal));
      Host.of(w.shape, p -> dot(seed, oracle.apply(x, unit(w, p))))
          .assertIs(Gradients.of(tape, weights));
    }
  }

  private static Host unit(Host like, long[] place) {
    return Host.of(like.shape, p -> Arrays.equals(p, place) ? 1 : 0);
  }

  private static double dot(Host a, Host b) {
    return IntStream.range(0, a.values.length).mapToDouble(i -> a.values[i] * b.values[i]).sum();
  }

  @OnEveryDevice
  void wrappingCountsEachElementOnceForEachOfItsWindows(Device device) {
    Host x = Host.signed(1, 3, 4, 5);
    Patches patches = Patches.of(shape(2, 2, 2), PatchOptions.defaults().withStride(1, 2, 2));
    Tensor columns = patches.unwrap(x.on(device, F64));
    Host.of(
            shape(8, 8),
            p ->
                x.at(p[1] / 4 + p[0] / 4, p[1] / 2 % 2 * 2 + p[0] / 2 % 2, p[1] % 2 * 2 + p[0] % 2))
        .assertIs(columns);
    Host.of(x.shape, p -> x.at(p) * (p[2] == 4 ? 0 : p[0] == 1 ? 2 : 1))
        .assertIs(patches.wrap(columns, x.shape));
    Tensor none = patches.unwrap(Tensors.ones(device, F64, 1, 2, 2));
    Host.of(shape(1, 2, 2), _ -> 0).assertIs(patches.wrap(none, 1, 2, 2));
  }

  @OnEveryDevice
  void emptySignalsWorkAndMisfitsAreRefused(Device device) {
    Tensor three = Tensors.ones(device, F32, 3);
    Tensor empty = Tensors.ones(device, F32, 2, 0);
    assertArrayEquals(shape(2, 0), Convolutions.convolve(empty, three).shape());
    assertArrayEquals(
        shape(0),
        Convolutions.convolve(three, Tensors.ones(device, F32, 5), DIRECT.withSize(VALID)).shape());
    Host.refuses(() -> Convolutions.convolve(three, three.reshape(1, 3)), "2 axes", "f32[3]");
    Host.refuses(() -> Convolutions.convolve(empty, empty), "[2, 0]");
    Host.refuses(() -> Convolutions.convolve(three, three.sum()), "1 to 3 axes");
    Host.refuses(
        () -> Convolutions.convolve(empty, three.reshape(3, 1), DIRECT.withAxes(1)), "batches");
    Host.refuses(
        () ->
            Convolutions.layer(
                three.reshape(3, 1), Tensors.ones(device, F32, 1, 2, 1), PatchOptions.defaults()),
        "groups");
    Host.refuses(() -> PatchOptions.defaults().withStride(0), "stride");
  }
}
