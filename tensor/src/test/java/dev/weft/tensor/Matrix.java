package dev.weft.tensor;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import dev.weft.Complex128;
import dev.weft.Device;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A complex matrix on the host, for checking products and factors. */
record Matrix(Host re, Host im) {
  static Matrix random(ScalarType type, long seed, long rows, long columns) {
    return new Matrix(
        Host.signed(seed, rows, columns),
        Host.signed(seed + 1000, rows, columns).map(v -> type.isComplex() ? v : 0));
  }

  /** A vector is a column. */
  static Matrix download(Tensor x) {
    long[] shape = x.rank() == 1 ? Host.shape(x.size(), 1) : x.shape();
    Complex128[] values = x.toComplexArray();
    return new Matrix(
        new Host(shape, Stream.of(values).mapToDouble(Complex128::re).toArray()),
        new Host(shape, Stream.of(values).mapToDouble(Complex128::im).toArray()));
  }

  static Matrix diagonal(long rows, long columns, double[] values) {
    Host re = Host.of(Host.shape(rows, columns), p -> p[0] == p[1] ? values[(int) p[0]] : 0);
    return new Matrix(re, re.map(_ -> 0));
  }

  static Matrix identity(long side) {
    return diagonal(side, side, DoubleStream.generate(() -> 1).limit(side).toArray());
  }

  Tensor on(Device device, ScalarType type) {
    return re.on(device, type, im);
  }

  Matrix adjoint() {
    long[] shape = Host.shape(re.shape[1], re.shape[0]);
    return new Matrix(
        Host.of(shape, p -> re.at(p[1], p[0])), Host.of(shape, p -> -im.at(p[1], p[0])));
  }

  Matrix times(Matrix other) {
    int inner = (int) re.shape[1];
    int columns = (int) other.re.shape[1];
    long[] shape = Host.shape(re.shape[0], columns);
    double[] real = new double[(int) shape[0] * columns];
    double[] imaginary = new double[real.length];
    for (int e = 0; e < real.length; e++) {
      int left = e / columns * inner;
      for (int k = 0, right = e % columns; k < inner; k++, left++, right += columns) {
        real[e] +=
            re.values[left] * other.re.values[right] - im.values[left] * other.im.values[right];
        imaginary[e] +=
            re.values[left] * other.im.values[right] + im.values[left] * other.re.values[right];
      }
    }
    return new Matrix(new Host(shape, real), new Host(shape, imaginary));
  }

  /** The greatest magnitude of an element. */
  double greatest() {
    return IntStream.range(0, re.values.length)
        .mapToDouble(i -> Math.hypot(re.values[i], im.values[i]))
        .max()
        .orElse(0);
  }

  /** Within the rounding of a few hundred operations of a type. */
  void assertNear(Matrix actual, ScalarType type) {
    assertArrayEquals(re.shape, actual.re.shape);
    double size = DoubleStream.of(re.values).map(Math::abs).max().orElse(0);
    double tolerance = Host.epsilon(type) * (type.bytes() == 2 ? 4 : 400) * Math.max(1, size);
    assertArrayEquals(re.values, actual.re.values, tolerance, type.toString());
    assertArrayEquals(im.values, actual.im.values, tolerance, type.toString());
  }
}
