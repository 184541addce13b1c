package dev.weft.tensor;

import static dev.weft.tensor.ScalarType.BF16;
import static dev.weft.tensor.ScalarType.F16;
import static dev.weft.tensor.ScalarType.F32;
import static dev.weft.tensor.ScalarType.F64;
import static dev.weft.tensor.ScalarType.I32;
import static dev.weft.tensor.ScalarType.I8;
import static dev.weft.tensor.ScalarType.U8;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.weft.Device;
import dev.weft.F32Array;
import dev.weft.Graph;
import dev.weft.Scope;
import dev.weft.tensor.internal.layout.Extents;
import dev.weft.testing.OnEveryDevice;
import dev.weft.testing.TestDevices;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.io.TempDir;

class QuantizedMatrixTest {
  @OnEveryDevice
  void codesAreTheNearestMultiplesOfTheScales(Device device) {
    Random random = new Random(1);
    Host weights =
        Host.of(
            Host.shape(5, 128),
            p ->
                p[0] == 0
                    ? 0
                    : (float)
                        Math.scalb(random.nextGaussian(), (int) (p[1] / 64 * 70 - p[0] * 20)));
    for (int bits : new int[] {4, 8}) {
      QuantizedMatrix matrix = QuantizedMatrix.quantize(weights.on(device, F32), bits, 64);
      Host unpacked = unpacked(matrix);
      unpacked.assertIs(matrix.dequantize(F32));
      double[] scales = matrix.scales().toDoubleArray();
      for (int i = 0; i < weights.values.length; i++) {
        double greatest =
            Arrays.stream(weights.values, i & -64, (i & -64) + 64)
                .map(Math::abs)
                .max()
                .orElseThrow();
        assertEquals(greatest, scales[i / 64] * (bits == 4 ? 7 : 127), greatest * 0x1p-8);
        assertEquals(weights.values[i], unpacked.values[i], scales[i / 64] * 0.50001);
      }
    }
  }

  @OnEveryDevice
  void productsAreThoseOfTheUnpackedWeights(Device device) {
    check(device, 4, 7, 96, 32, BF16, 1);
    check(device, 8, 5, 1056, 1056, F32, 2);
    if (!TestDevices.isFast(device)) {
      check(device, 4, 2, 32, 32, F16, 5);
      return;
    }
    check(device, 4, 4099, 4096, 128, BF16, 1);
    check(device, 8, 14337, 1024, 1024, BF16, 3);
    check(device, 4, 301, 14336, 64, F16, 2, 7);
    check(device, 4, 1, 32, 32, F32);
    check(device, 8, 130, 192, 96, BF16, 40);
    check(device, 4, 130, 192, 96, F64, 2);
    check(device, 4, 3, 32, 32, F32, 0);
  }

  @OnEveryDevice
  void aSavedMatrixServesAGraph(Device device, @TempDir Path folder) throws IOException {
    Path file = folder.resolve("w.safetensors");
    Host unpacked;
    try (var matrix = QuantizedMatrix.quantize(Host.signed(1, 3, 64).on(device, BF16), 4, 32)) {
      unpacked = unpacked(matrix);
      Safetensors.write(file, Map.of("c", matrix.codes(), "s", matrix.scales()), Map.of());
    }
    QuantizedMatrix matrix;
    try (var _ = Scope.open();
        Safetensors saved = Safetensors.open(file)) {
      matrix = QuantizedMatrix.of(saved.read(device, "c"), saved.read(device, "s"), 4).keep();
    }
    // It starts at no multiple of 16 bytes.
    Tensor x = Tensor.of(F32Array.zeros(device, 65).slice(1, 65));
    Tensor[] y = new Tensor[1];
    try (Graph graph = device.record(() -> y[0] = matrix.linear(x))) {
      for (int column : new int[] {5, 62}) {
        x.set(Tensors.range(device, 64).equalTo(column));
        graph.replay();
        Host.of(Host.shape(3), p -> unpacked.at(p[0], column)).assertIs(y[0]);
      }
    }
  }

  @OnEveryDevice
  void badInputIsRefusedOrShows(Device device) {
    Tensor w = Tensors.ones(device, F32, 3, 96);
    Host.refuses(() -> QuantizedMatrix.quantize(w, 3, 32), "4 or 8");
    Host.refuses(() -> QuantizedMatrix.quantize(w, 4, 64), "96 columns, not 64");
    Host.refuses(() -> QuantizedMatrix.quantize(w, 4, 48), "multiple of 32");
    Host.refuses(() -> QuantizedMatrix.quantize(w.get(0), 4, 32), "matrix");
    Host.refuses(() -> QuantizedMatrix.quantize(w.get(Index.to(0)), 4, 32), "rows");
    w.set(Double.NaN, Index.at(0), Index.at(3));
    w.set(Double.POSITIVE_INFINITY, Index.at(1), Index.at(40));
    QuantizedMatrix matrix = QuantizedMatrix.quantize(w, 8, 32);
    assertArrayEquals(
        new boolean[] {true, true, false},
        Elementwise.isNaN(matrix.linear(w.get(2))).toBooleanArray());
    Host.refuses(() -> matrix.linear(w.transpose()), "3 x 96", "f32[96, 3]");
    Host.refuses(() -> matrix.linear(w.cast(I32)), "floats");
    Host.refuses(() -> matrix.dequantize(I8), "floats");
    Host.refuses(
        () -> QuantizedMatrix.of(matrix.codes(), matrix.scales().get(Index.to(1)), 8), "each");
  }

  private static void check(
      Device device, int bits, int outputs, int inputs, int group, ScalarType type, long... batch) {
    try (var _ = Scope.open()) {
      byte[] codes = new byte[outputs * inputs / 8 * bits];
      new Random(outputs).nextBytes(codes);
      Host scales = Host.signed(1, outputs, inputs / group).map(v -> v / (1 << bits));
      Tensor bytes = Tensor.of(device, codes, outputs, codes.length / outputs).cast(U8);
      QuantizedMatrix matrix = QuantizedMatrix.of(bytes, scales.on(device, BF16), bits);
      long rows = LongStream.of(batch).reduce(1, (a, b) -> a * b);
      Host x = Host.signed(2, rows, inputs);
      Tensor y = matrix.linear(x.on(device, type).reshape(Extents.append(batch, inputs)));
      assertEquals(type, y.type());
      assertArrayEquals(Extents.append(batch, outputs), y.shape());
      double[] found = y.toDoubleArray();
      for (int i = 0; i < found.length; i++) {
        double sum = 0;
        double squares = 0;
        for (int k = 0; k < inputs; k++) {
          double weight = weight(codes, scales.values, bits, group, i % outputs * inputs + k);
          double term = weight * x.values[i / outputs * inputs + k];
          sum += term;
          squares += term * term;
        }
        assertEquals(sum, found[i], 8 * Host.epsilon(type) * (Math.abs(sum) + Math.sqrt(squares)));
      }
    }
  }

  private static Host unpacked(QuantizedMatrix matrix) {
    byte[] codes = new byte[(int) matrix.codes().size()];
    matrix.codes().copyInto(MemorySegment.ofArray(codes));
    double[] scales = matrix.scales().toDoubleArray();
    double[] all = new double[codes.length * 8 / matrix.bits()];
    Arrays.setAll(all, i -> weight(codes, scales, matrix.bits(), all.length / scales.length, i));
    long rows = matrix.codes().extent(0);
    return new Host(Host.shape(rows, all.length / rows), all);
  }

  private static double weight(byte[] codes, double[] scales, int bits, int group, int i) {
    int code = bits == 8 ? (codes[i] & 255) - 128 : (codes[i / 2] >> (i % 2 * 4) & 15) - 8;
    return code * scales[i / group];
  }
}
