package dev.weft.tensor;

import static dev.weft.tensor.ScalarType.BF16;
import static dev.weft.tensor.ScalarType.F16;
import static dev.weft.tensor.ScalarType.F32;
import static dev.weft.tensor.ScalarType.F64;
import static dev.weft.tensor.ScalarType.I32;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.weft.Device;
import dev.weft.Tape;
import dev.weft.testing.OnEveryDevice;
import dev.weft.testing.TestDevices;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/** Their gradients meet differences in {@link EveryFunctionTest}. */
class NormsAndActivationsTest {
  private static final List<ScalarType> FLOATS = List.of(F16, BF16, F32, F64);

  private static double[] normalized(double[] row, boolean centred, Host weight, double bias) {
    double mean = centred ? DoubleStream.of(row).average().orElseThrow() : 0;
    double square = DoubleStream.of(row).map(x -> (x - mean) * (x - mean)).average().orElseThrow();
    return IntStream.range(0, row.length)
        .mapToDouble(i -> (row[i] - mean) / Math.sqrt(square + 0.25) * weight.at(i) + bias)
        .toArray();
  }

  @OnEveryDevice
  void normsMatchTheirFormulas(Device device) {
    int half = TestDevices.size(device, 2049, 35);
    Host weight = Host.signed(2, 2L * half);
    for (ScalarType type : FLOATS) {
      // The squares, and their sums, are far beyond the range of f16, or of f32.
      Host x = Host.signed(1, 3, 2L * half).map(v -> (v + 1) * (type == F32 ? 0x1p100 : 1024));
      Tensor input = x.strided(device, type);
      Tensor w = weight.on(device, F32);
      Tensor layer = Normalization.layerNorm(input, w, weight.map(_ -> 3).on(device, type), 0.25);
      assertEquals(type, layer.type());
      x.mapLines(1, row -> normalized(row, true, weight, 3)).assertNear(layer, "layer");
      Tensor rms = Normalization.rmsNorm(input.reshape(3, 2, half), w.reshape(2, half), 0.25);
      x.mapLines(1, row -> normalized(row, false, weight, 0)).assertNear(rms.reshape(3, -1), "rms");
    }
  }

  @OnEveryDevice
  void normsAreRightWhereTheSquaresLeaveTheRange(Device device) {
    for (ScalarType type : List.of(BF16, F32, F64)) {
      for (int sign : new int[] {1, -1}) {
        double scale = Math.scalb(1.0, sign * (type == F64 ? 900 : 100));
        Tensor x = Host.vector(-scale, 7 * scale).on(device, type);
        Tensor ones = Host.vector(1, 1).on(device, type);
        Host.vector(-1, 1).assertNear(Normalization.layerNorm(x, ones, null, 0), "layer");
        Host.vector(-0.2, 1.4).assertNear(Normalization.rmsNorm(x, ones, 0), "rms");
      }
    }
  }

  @OnEveryDevice
  void normsOfEqualElementsAndOfNone(Device device) {
    Tensor ones = Host.vector(1, 1, 1).on(device, F32);
    Host.vector(0, 0, 0).assertIs(Normalization.layerNorm(ones.multiply(1000.1), ones, null, 1e-5));
    Host.vector(0.5, 0.5, 0.5).assertNear(Normalization.rmsNorm(ones, ones, 3), "epsilon");
    Host none = Host.signed(1, 0, 3);
    none.assertIs(Normalization.layerNorm(none.on(device, F32), ones, ones, 0));
    Host.refuses(() -> Normalization.rmsNorm(ones.reshape(3, 1), ones, 0), "last axes");
    Host.refuses(() -> Normalization.rmsNorm(ones.cast(I32), ones, 0), "real floats");
    Host.refuses(() -> Normalization.layerNorm(ones, ones, ones.get(0), 0), "bias");
    Host.refuses(() -> Normalization.rmsNorm(ones, ones, -1), "Epsilon");
  }

  @OnEveryDevice
  void activationsMatchTheirFormulas(Device device) {
    Host x = Host.vector(-3, -1, 0, 0.5, 2);
    // The normal distribution function at those points.
    Host chances =
        Host.vector(
            0.0013498980316300946,
            0.15865525393145705,
            0.5,
            0.6914624612740131,
            0.9772498680518208);
    for (ScalarType type : FLOATS) {
      Tensor input = x.on(device, type);
      assertEquals(type, Elementwise.gelu(input).type());
      try (Expectations expect = new Expectations()) {
        expect.near(
            "gelu", Host.of(Host.shape(5), i -> x.at(i) * chances.at(i)), Elementwise.gelu(input));
        expect.near("silu", x.map(v -> v / (1 + Math.exp(-v))), Elementwise.silu(input));
        expect.near(
            "geluTanh",
            x.map(
                v -> v / 2 * (1 + Math.tanh(Math.sqrt(2 / Math.PI) * (v + 0.044715 * v * v * v)))),
            Elementwise.geluTanh(input));
      }
    }
  }

  @OnEveryDevice
  void activationsOfHugeNumbersHaveTheirLimits(Device device) {
    Tensor x = Host.vector(-0x1p127, 0, 0x1p127).on(device, BF16);
    for (var function :
        List.<UnaryOperator<Tensor>>of(
            Elementwise::silu, Elementwise::gelu, Elementwise::geluTanh)) {
      try (Tape tape = Tape.open(device)) {
        Gradients.watch(tape, x);
        Tensor y = function.apply(x);
        Gradients.backward(tape, y);
        Host.vector(0, 0, 0x1p127).assertIs(y);
        Host.vector(0, 0.5, 1).assertIs(Gradients.of(tape, x));
      }
    }
  }
}
