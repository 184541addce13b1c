package dev.weft.tensor;

import static dev.weft.tensor.LinearAlgebra.norm;
import static dev.weft.tensor.LinearAlgebra.vectorNorm;
import static dev.weft.tensor.ScalarType.BF16;
import static dev.weft.tensor.ScalarType.F16;
import static dev.weft.tensor.ScalarType.F32;
import static dev.weft.tensor.ScalarType.F64;
import static dev.weft.tensor.ScalarType.I32;
import static java.lang.Double.NaN;
import static java.lang.Double.POSITIVE_INFINITY;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.weft.Complex128;
import dev.weft.DType;
import dev.weft.Device;
import dev.weft.Scope;
import dev.weft.testing.OnEveryDevice;
import dev.weft.testing.TestDevices;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.DoubleStream;
import org.junit.jupiter.api.Test;

/** Answers that fit their type, though the plain formula leaves it on the way. */
class RangeTest {
  private static final Device CPU = Device.of("cpu");

  /** A type, and a number that leaves its range when it is squared, or multiplied by 6. */
  private record Unit(Device device, ScalarType type, double size) {
    static List<Unit> all(Device device) {
      if (!TestDevices.isFast(device)) return List.of(new Unit(device, F64, 3.1e307));
      return List.of(
          new Unit(device, F32, 6e37),
          new Unit(device, F32, 1e-36),
          new Unit(device, F64, 3.1e307),
          new Unit(device, F64, 1e-305));
    }

    Tensor times(double... factors) {
      return of(device, type, DoubleStream.of(factors).map(factor -> factor * size).toArray());
    }
  }

  private static Tensor of(Device device, ScalarType type, double... values) {
    return Tensor.of(device, values).cast(type).eval();
  }

  private static void check(Tensor found, double... expected) {
    assertClose(found.toDoubleArray(), 100 * Host.epsilon(found.type()), expected);
  }

  private static void checkGradient(Tensor x, UnaryOperator<Tensor> function, double... expected) {
    assertClose(GradientsTest.gradient(x, function), 100 * Host.epsilon(x.type()), expected);
  }

  private static void assertClose(double[] found, double tolerance, double[] expected) {
    assertEquals(expected.length, found.length);
    for (int i = 0; i < found.length; i++) {
      double allowed =
          Double.isFinite(expected[i]) ? Math.abs(expected[i]) * Math.min(tolerance, 0.01) : 0;
      assertEquals(expected[i] + 0.0, found[i] + 0.0, allowed, "at " + i);
    }
  }

  @OnEveryDevice
  void longLinesHaveNorms(Device device) {
    for (Unit unit : List.of(new Unit(device, F32, 1e30), new Unit(device, F64, 1e-300))) {
      Tensor x = unit.times(3, 4).expandDims(1).broadcastTo(2, 4900).eval();
      check(norm(x, 1), 210 * unit.size, 280 * unit.size);
      check(norm(x), 350 * unit.size);
    }
  }

  @OnEveryDevice
  void norms(Device device) {
    for (Unit unit : Unit.all(device)) {
      Tensor x = unit.times(3, -4);
      check(norm(x), 5 * unit.size);
      check(norm(Elementwise.complex(x.get(0), x.get(1))), 5 * unit.size);
      check(vectorNorm(x, 3), Math.cbrt(91) * unit.size);
      check(vectorNorm(x, -3), 12 / Math.cbrt(91) * unit.size);
      checkGradient(x, LinearAlgebra::norm, 0.6, -0.8);
      // This norm is too large for its type, and its gradient is not.
      checkGradient(unit.times(3.9, -5.2), LinearAlgebra::norm, 0.6, -0.8);
      checkGradient(x, v -> vectorNorm(v, 3), 9 / Math.cbrt(91 * 91), -16 / Math.cbrt(91 * 91));
    }
    check(vectorNorm(of(device, F32, 100, 100), 20), 100 * Math.pow(2, 0.05));
    check(norm(of(device, F64, 0x3p479, 0x1p479, 1e-300)), Math.sqrt(10) * 0x1p479);
    check(norm(of(device, F64, 0x3p-481, 0x1p-481)), Math.sqrt(10) * 0x1p-481);
    check(norm(of(device, F64, 1e300, NaN)), NaN);
    check(norm(of(device, F64, 1e-300, POSITIVE_INFINITY)), POSITIVE_INFINITY);
    check(vectorNorm(of(device, F64, 1, POSITIVE_INFINITY), 3), POSITIVE_INFINITY);
    check(norm(of(device, F16, 3000, 4000)), 5000);
    check(norm(of(device, BF16, 0x3p100, 0x4p100)), 0x5p100);
    check(norm(of(device, I32, Integer.MIN_VALUE, 0)), 0x1p31);
  }

  @OnEveryDevice
  void meansAndSpreads(Device device) {
    for (Unit unit : Unit.all(device)) {
      double size = unit.size;
      Tensor x = unit.times(5, 5, 5, 5, -5);
      check(x.mean(), 3 * size);
      check(Statistics.standardDeviation(x), 4 * size);
      checkGradient(x, Statistics::standardDeviation, 0.1, 0.1, 0.1, 0.1, -0.4);
      check(Statistics.weightedMean(x, unit.times(1, 1, 5, 5, 4)), 2.5 * size);
      check(Statistics.variance(unit.times(1.1, 1.1, 1.1)), 0);
      Tensor rows = unit.times(1, 2, 3, 4, 4, 2, 3, 1).reshape(2, 4);
      check(Statistics.correlation(rows), 1, -0.8, -0.8, 1);
      checkGradient(
          rows,
          v -> Statistics.covariance(v).get(0, 1),
          DoubleStream.of(3, -1, 1, -3, -3, -1, 1, 3).map(k -> k / 6 * size).toArray());

      double root = Math.sqrt(size);
      Tensor signs = new Unit(device, unit.type, root).times(2, -2, 2, -2, 0);
      check(Statistics.sampleVariance(signs), 4 * size);
      check(Statistics.covariance(signs.expandDims(0)), 4 * size);
      check(Statistics.weightedVariance(signs, unit.times(1, 1, 1, 1, 4)), 2 * size);
    }
    check(Statistics.variance(of(device, F32, 0x1p24, 0x1p24 + 2)), 1);
    check(of(device, F64, 1, POSITIVE_INFINITY).mean(), POSITIVE_INFINITY);
    check(of(device, BF16, 0x1p127, 0x1p127).mean(), 0x1p127);
    check(Tensors.linspace(device, -1e308, 1e308, 5), -1e308, -5e307, 0, 5e307, 1e308);
  }

  @OnEveryDevice
  void partialProducts(Device device) {
    Tensor x = of(device, F64, 0x1p900, 0x1p-900).expandDims(1).broadcastTo(2, 300).flatten();
    check(x.product(), 1);
    check(
        Scans.inclusive(x, Reduction.PRODUCT, 0).get(Index.from(-3)),
        POSITIVE_INFINITY,
        0x1p900,
        1);
  }

  @OnEveryDevice
  void productsAndDeterminants(Device device) {
    for (Unit unit : Unit.all(device)) {
      double size = unit.size / 8;
      Tensor x = of(device, unit.type, size, size, 1 / size, 1 / size, 3);
      check(x.product(), 3);
      check(Elementwise.real(x.cast(ScalarType.of(unit.type.element.complex())).product()), 3);
      check(LinearAlgebra.determinant(Shapes.diagonalMatrix(x, 0)), 3);
      check(Reductions.byKey(Tensors.zeros(device, I32, 5), x, Reduction.PRODUCT).values(), 3);
      check(of(device, unit.type, size, size, size, 0).product(), 0);
      checkGradient(of(device, unit.type, size, size), Tensor::product, size, size);
    }
  }

  @OnEveryDevice
  void factorizations(Device device) {
    for (Unit unit : Unit.all(device)) {
      double size = unit.size;
      for (ScalarType type : List.of(unit.type, ScalarType.of(unit.type.element.complex()))) {
        // The greater singular value is 9 units, which does not fit.
        Tensor a = unit.times(5, 4, 4, 5).reshape(2, 2).cast(type);
        Tensor b = unit.times(1, -1);
        check(LinearAlgebra.solve(a, b), 1, -1);
        check(LinearAlgebra.leastSquares(a, b), 1, -1);
        check(LinearAlgebra.pseudoInverse(a).matmul(b), 1, -1);
        assertEquals(2, LinearAlgebra.rank(a).longValue());
        check(LinearAlgebra.singularValues(a).get(1), size);
        check(LinearAlgebra.symmetricEigenvalues(a).get(0), size);
        check(LinearAlgebra.qr(a).r().get(1, 1).abs(), 9 / Math.sqrt(41) * size);
        check(LinearAlgebra.lu(a).logAbsDeterminant(), Math.log(9) + 2 * Math.log(size));
      }
    }
  }

  @OnEveryDevice
  void systemsWhoseOwnFactorsLeaveTheRange(Device device) {
    for (ScalarType type : List.of(F32, F64)) {
      double big = type == F32 ? 0x1p100 : 0x1p1000;
      double subnormal = 0x1p-35 / big;
      Tensor rows = of(device, type, big, big, 1 / big, 2 / big).reshape(2, 2);
      Tensor batch =
          Shapes.stack(0, rows, rows.transpose(), of(device, type, 0, 1, 3, 4).reshape(2, 2));
      check(LinearAlgebra.determinant(batch), 1, 1, -3);
      check(LinearAlgebra.solve(rows, of(device, type, 3 * big, 5 / big)), 1, 2);
      check(LinearAlgebra.inverse(rows), 2 / big, -big, -1 / big, big);
      Tensor tiny = of(device, type, 3 * subnormal, 2 * subnormal, 2 * subnormal, 3 * subnormal);
      Lu kept;
      try (var _ = Scope.open()) {
        kept = LinearAlgebra.lu(tiny.reshape(2, 2)).keep();
      }
      check(kept.solve(of(device, type, subnormal, -subnormal)), 1, -1);
      Host.throwsWith(ArithmeticException.class, kept::lower, "underflowed");
      Tensor singular = of(device, type, big, 2 * big, 1, 2).reshape(2, 2);
      Host.throwsWith(ArithmeticException.class, () -> LinearAlgebra.inverse(singular), "singular");
    }
  }

  @OnEveryDevice
  void inverseTransformsAndInnerProducts(Device device) {
    for (Unit unit : Unit.all(device)) {
      Tensor spectrum = unit.times(5, 4, 3, 4);
      check(Fft.inverse(spectrum).get(Index.to(2)), 4 * unit.size, 0.5 * unit.size);
      check(Fft.inverseReal(spectrum, 4).get(Index.to(2)), 4 * unit.size, 0.5 * unit.size);
    }
    check(Products.dot(of(device, F32, 0x1p64, 0x1p64), of(device, F32, 0x1p64, -0x3p62)), 0x1p126);
  }

  @OnEveryDevice
  void integersStayExact(Device device) {
    Tensor times = Tensor.of(device, new long[] {(1L << 60) + 1, (1L << 60) + 7});
    check(Statistics.standardDeviation(times), 3);
    check(Statistics.weightedVariance(times, of(device, F64, 1, 2)), 8);
    check(
        Statistics.standardDeviation(
            Tensor.of(device, new long[] {Long.MIN_VALUE, Long.MAX_VALUE})),
        0x1p63);

    Tensor x = Host.digits(I32, 3000).on(device, I32);
    Tensor weights = x.get(Index.to(700));
    ConvolutionOptions options = ConvolutionOptions.defaults();
    assertArrayEquals(
        Convolutions.convolve(x, weights, options.withMethod(ConvolutionOptions.Method.DIRECT))
            .toDoubleArray(),
        Convolutions.convolve(x, weights, options.withMethod(ConvolutionOptions.Method.FFT))
            .toDoubleArray());

    Host.refuses(() -> Tensors.full(device, I32, 1e10), "does not fit i32");
    Host.refuses(() -> x.set(NaN, Index.at(0)), "does not fit i32");
    assertEquals(255, Tensors.full(device, ScalarType.U8, 255.5).longValue());
  }

  @OnEveryDevice
  void scalarsKeepTheirSize(Device device) {
    check(of(device, F16, 0x1p-10).multiply(1 << 20), 1024);
    check(of(device, F16, 60_000).divide(100_000), 0.6);
    check(of(device, F32, 1e30).multiply(1e-50), 1e-20);
    assertArrayEquals(new boolean[] {true}, of(device, F32, 0).less(1e-50).toBooleanArray());
    assertEquals(F16, of(device, F16, 1).add(-1e9).type());
  }

  @OnEveryDevice
  void slopesThatOnlyTheirGradientsBringIntoRange(Device device) {
    checkGradient(of(device, F64, 1e-310), p -> p.log().multiply(p), Math.log(1e-310) + 1);
    checkGradient(of(device, F32, 1e20, 1e-10), v -> v.get(0).divide(v.get(1)).log(), 1e-20, -1e10);
    checkGradient(of(device, F32, 30, -30), Elementwise::sigmoid, Math.exp(-30), Math.exp(-30));
    for (double size : new double[] {1e17, 1e-16}) {
      Tensor x = of(device, F32, 3 * size, 4 * size);
      double[] slopes = {0.128 / size, -0.096 / size};
      checkGradient(x, v -> v.get(0).multiply(Elementwise.rsqrt(v.multiply(v).sum())), slopes);
      checkGradient(x, v -> v.get(0).multiply(v.multiply(v).sum().pow(-0.5)), slopes);
    }
    checkGradient(of(device, F32, 1e25, 0.5), v -> Elementwise.atan(v).multiply(1e30), 1e-20, 8e29);
    checkGradient(of(device, F32, 15), Elementwise::tanh, 4 * Math.exp(-30));
    checkGradient(of(device, F32, -1e9, -1e9), Reductions::logSumExp, 0.5, 0.5);
    checkGradient(Tensors.ones(device, F16, 1).eval(), v -> v.broadcastTo(1 << 17).max(), 1);
  }

  @OnEveryDevice
  void complexFunctions(Device device) {
    Tensor huge = Tensors.full(device, ScalarType.COMPLEX128, new Complex128(1.2e308, 1.6e308));
    check(Elementwise.real(Elementwise.sign(huge)), 0.6);
    check(Elementwise.real(huge.log()), Math.log(2) + Math.log(1e308));
    check(Elementwise.real(huge.sqrt()), Math.sqrt(1.6e308));
    check(huge.pow(-2).abs(), 0);
    Tensor far = Tensors.full(device, ScalarType.COMPLEX128, new Complex128(710, 1.5));
    check(Elementwise.real(far.exp()), Math.exp(355) * Math.cos(1.5) * Math.exp(355));
    check(Elementwise.sigmoid(far.multiply(-2)).abs(), 0);
  }

  /** The expected values are NumPy's. */
  @OnEveryDevice
  void complexFunctionsOfHugeAndInfiniteParts(Device device) {
    double inf = POSITIVE_INFINITY;
    Tensor z =
        Elementwise.complex(of(device, F64, inf, -inf, 0, 710.3), of(device, F64, 0, inf, inf, 1));
    double quarter = Math.PI / 4;
    checkParts(z.exp().get(Index.to(3)), inf, 0, 0, 0, NaN, NaN);
    checkParts(
        Elementwise.sinh(z),
        inf,
        0,
        -inf,
        NaN,
        0,
        NaN,
        8.146617414078547e307,
        1.268760489049407e308);
    checkParts(Elementwise.cosh(z).get(Index.to(3)), inf, 0, inf, NaN, NaN, 0);
    checkParts(Elementwise.tanh(z), 1, 0, -1, 0, 0, NaN, 1, 0);
    Tensor far = z.get(Index.to(3));
    checkParts(Elementwise.asin(far), 2 * quarter, inf, -quarter, inf, 0, inf);
    checkParts(Elementwise.acos(far), 0, -inf, 3 * quarter, -inf, 2 * quarter, -inf);
    checkParts(Elementwise.atanh(far), 0, 2 * quarter, 0, 2 * quarter, 0, 2 * quarter);
    checkParts(Elementwise.sign(far), 1, 0, NaN, NaN, 0, 1);
    checkParts(far.pow(1), inf, 0, -inf, inf, 0, inf);
  }

  private static void checkParts(Tensor z, double... parts) {
    check(Shapes.stack(1, Elementwise.real(z), Elementwise.imaginary(z)), parts);
  }

  @OnEveryDevice
  void aNaNSpoilsOnlyItsOwnWindowsOfAConvolutionByFft(Device device) {
    Tensor x = Host.digits(F32, 2, 20, 30).on(device, F32).eval();
    x.set(NaN, Index.at(1), Index.at(3), Index.at(29));
    x.set(POSITIVE_INFINITY, Index.at(0), Index.at(9), Index.at(9));
    Tensor bank = Host.digits(F32, 2, 4, 3).on(device, F32).add(1);
    ConvolutionOptions options = ConvolutionOptions.defaults().withAxes(2);
    Host.from(Convolutions.convolve(x, bank, options.withMethod(ConvolutionOptions.Method.DIRECT)))
        .assertIs(
            Convolutions.convolve(x, bank, options.withMethod(ConvolutionOptions.Method.FFT)));
  }

  @Test
  void functionsOfUsersGetTheElementsAsTheyAre() {
    Tensor wide = of(CPU, F64, 1 + 1e-12, 1e300);
    assertArrayEquals(wide.toDoubleArray(), wide.mapDouble(v -> v).toDoubleArray());
    Host.refuses(() -> wide.map(v -> v), "f64[2]", "mapDouble");
    Host.refuses(() -> Elementwise.map(wide, DType.I64, DType.I64, v -> v), "f64[2]");
    Host.refuses(
        () -> Elementwise.combine(wide.cast(F32), wide, DType.F32, DType.F32, (a, _) -> a),
        "f64[2]");
    Host.refuses(() -> Stencil.of(1).apply(wide, DType.F32, F32, w -> w.get(0)), "f64[2]");

    check(Tensor.of(CPU, new long[] {-3, 1L << 40}).map(v -> v), -3, 0x1p40);
    Host.refuses(
        () -> Tensor.of(CPU, new int[] {16_777_217}).map(v -> v).doubleValue(), "16777217");
    Tensor greatest = Tensor.of(CPU, new long[] {Long.MAX_VALUE});
    Host.refuses(() -> greatest.mapDouble(v -> v).doubleValue(), "cast");
    Host.refuses(() -> Elementwise.map(greatest, DType.I32, DType.I32, v -> v).longValue(), "cast");
  }
}
