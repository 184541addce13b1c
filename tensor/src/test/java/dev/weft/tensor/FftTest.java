package dev.weft.tensor;

import static dev.weft.tensor.Host.shape;
import static dev.weft.tensor.Matrix.download;
import static dev.weft.tensor.ScalarType.COMPLEX128;
import static dev.weft.tensor.ScalarType.COMPLEX64;
import static dev.weft.tensor.ScalarType.F16;
import static dev.weft.tensor.ScalarType.F32;
import static dev.weft.tensor.ScalarType.F64;
import static dev.weft.tensor.ScalarType.U8;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.weft.Device;
import dev.weft.F32Array;
import dev.weft.testing.OnEveryDevice;
import dev.weft.testing.OnFastDevices;
import java.util.Arrays;
import java.util.List;

class FftTest {
  /** The first rows of the matrix that transforms a column. */
  private static Matrix fourier(long rows, long length) {
    Host angles =
        Host.of(
            shape(rows, length),
            p -> -2 * Math.PI * (double) (p[0] * p[1] % length) / (double) length);
    return new Matrix(angles.map(Math::cos), angles.map(Math::sin));
  }

  @OnEveryDevice
  void transformsAgreeWithTheDefinition(Device device) {
    for (ScalarType type : List.of(COMPLEX64, COMPLEX128)) {
      for (long[] s : List.of(shape(6, 17), shape(16, 4), shape(1, 1), shape(5, 1))) {
        Matrix signal = Matrix.random(type, 1, s[0], s[1]);
        Tensor x = signal.on(device, type);
        Matrix down = fourier(s[0], s[0]);
        Matrix along = fourier(s[1], s[1]);
        signal.times(along).assertNear(download(Fft.forward(x)), type);
        down.times(signal).assertNear(download(Fft.forward(x, 0)), type);
        Matrix both = down.times(signal).times(along);
        both.assertNear(download(Fft.forward(x, 0, 1)), type);
        signal.assertNear(download(Fft.inverse(both.on(device, type), 0, 1)), type);

        Matrix real = Matrix.random(F32, 2, s[0], s[1]);
        Matrix half = fourier(s[0] / 2 + 1, s[0]).times(real).times(along);
        half.assertNear(
            download(Fft.forwardReal(real.on(device, ScalarType.of(type.element.real())), 1, 0)),
            type);
        real.assertNear(download(Fft.inverseReal(half.on(device, type), s[0], 1, 0)), type);
      }
    }
  }

  /**
   * Lengths with large factors and with many, for one line and for a ragged batch along each axis.
   */
  @OnFastDevices
  void anyLengthGivesTheSumsOfItsDefinition(Device device) {
    for (int n : new int[] {96, 127, 262, 1155, 2048}) {
      ScalarType type = n % 3 == 0 ? COMPLEX128 : COMPLEX64;
      ScalarType parts = ScalarType.of(type.element.real());
      for (int lines : new int[] {1, 19}) {
        Host signal = Host.signed(n, lines, n);
        for (int axis = 0; axis < 2; axis++) {
          int[] order = {1 - axis, axis};
          Tensor x = signal.on(device, parts).transpose(order).eval();
          Tensor half = Fft.forwardReal(x, axis);
          double tolerance = 16 * Host.epsilon(type) * Math.sqrt(n);
          assertSums(signal, half.transpose(order), tolerance);
          Tensor whole = Fft.forward(x, axis);
          assertSums(signal, whole.transpose(order), tolerance);
          for (Tensor back : List.of(Fft.inverseReal(half, n, axis), Fft.inverse(whole, axis)))
            assertEquals(0, back.subtract(x).abs().max().doubleValue(), 64 * Host.epsilon(type));
        }
      }
    }
  }

  /** At some of the frequencies of each line. */
  private static void assertSums(Host signal, Tensor spectrum, double tolerance) {
    int n = (int) signal.shape[1];
    int kept = (int) spectrum.extent(1);
    double[] re = Elementwise.real(spectrum).toDoubleArray();
    double[] im = Elementwise.imaginary(spectrum).toDoubleArray();
    for (int i = re.length - 1; i >= 0; i -= 1 + re.length / 40) {
      double cosines = 0;
      double sines = 0;
      for (int j = 0; j < n; j++) {
        double angle = -2 * Math.PI * (double) ((long) j * (i % kept) % n) / n;
        cosines += signal.values[i / kept * n + j] * Math.cos(angle);
        sines += signal.values[i / kept * n + j] * Math.sin(angle);
      }
      assertEquals(0, Math.hypot(re[i] - cosines, im[i] - sines), 4 * tolerance);
    }
  }

  @OnFastDevices
  void aLongWaveHasOnePeak(Device device) {
    int n = 3 << 18;
    Tensor wave =
        Host.of(shape(n), p -> Math.cos(2 * Math.PI * (double) (p[0] * 70_001 % n) / n))
            .on(device, F64);
    Tensor sizes = Fft.forwardReal(wave).abs();
    assertEquals(n / 2.0, sizes.get(70_001).doubleValue(), 1e-6);
    assertEquals(n / 2.0, sizes.sum().doubleValue(), 1e-4);
  }

  @OnFastDevices
  void aLineThatIsNotFiniteSpoilsNoOther(Device device) {
    Tensor x = Host.of(shape(20, 12), p -> p[0] == 3 ? Double.NaN : 1).on(device, F32);
    Host.of(shape(20), p -> p[0] == 3 ? Double.NaN : 12)
        .assertNear(Fft.forwardReal(x).abs().sum(1), 1e-5, "");
  }

  @OnEveryDevice
  void aWaveInThreeAxesHasOnePeak(Device device) {
    Host wave =
        Host.of(
            shape(2, 3, 4, 5),
            p -> (double) p[0] * Math.cos(2 * Math.PI * (p[1] / 3.0 + p[2] / 2.0 + p[3] * 0.4)));
    Tensor spectrum = Fft.forwardReal(wave.strided(device, F64), 1, 2, 3);
    Host.of(shape(2, 3, 4, 3), p -> Arrays.equals(p, shape(1, 1, 2, 2)) ? 30 : 0)
        .assertNear(spectrum, 1e-12, "");
    wave.assertNear(Fft.inverseReal(spectrum, 5, 1, 2, 3), 1e-12, "");
  }

  @OnEveryDevice
  void anySpectrumHasTheRealInverseOfOneAxisAfterAnother(Device device) {
    Tensor z = Host.signed(1, 2, 3, 4, 3).on(device, COMPLEX64, Host.signed(2, 2, 3, 4, 3));
    for (long length : new long[] {4, 5}) {
      Tensor inTurn = Fft.inverseReal(Fft.inverse(z, 1, 2), length);
      assertArrayEquals(
          inTurn.toFloatArray(), Fft.inverseReal(z, length, 1, 2, 3).toFloatArray(), 1e-6f);
    }
  }

  @OnEveryDevice
  void oddInputsFollowNumPy(Device device) {
    Tensor impossible = Host.vector(4, 0, 4).on(device, COMPLEX64, Host.vector(9, 0, -9));
    Host.vector(2, 0, 2, 0).assertIs(Fft.inverseReal(impossible, 4));
    Tensor unaligned = Tensor.of(F32Array.of(device, new float[] {9, 1, 2}).slice(1, 3));
    Host.vector(3, -1).assertIs(Fft.forwardReal(unaligned));
    Host.vector(Double.NaN, Double.NaN)
        .assertIs(Fft.forward(Host.vector(1, Double.NaN).on(device, F16)));
    assertArrayEquals(shape(0, 3), Fft.forwardReal(Tensors.zeros(device, U8, 0, 4)).shape());
    Host.vector(-0.4, -0.2, 0, 0.2, 0.4).assertIs(Fft.shift(Fft.frequencies(device, 5, 1)));
    Host.vector(2, 3, 4, 0, 1).assertIs(Fft.inverseShift(Tensors.range(device, 5)));
    Host.refuses(() -> Fft.forward(Tensors.zeros(device, F32, 0)), "no element");
    Host.refuses(() -> Fft.forwardReal(impossible), "real", "complex64[3]");
  }

  @OnFastDevices
  void moreSizesThanThereArePlansStillWork(Device device) {
    for (int length = 2; length < 70; length++)
      assertEquals(
          length, Fft.forward(Tensors.ones(device, COMPLEX64, length)).toDoubleArray()[0], 1e-3);
  }
}
