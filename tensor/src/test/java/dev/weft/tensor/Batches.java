package dev.weft.tensor;

import static dev.weft.tensor.Host.shape;
import static dev.weft.tensor.ScalarType.COMPLEX128;
import static dev.weft.tensor.ScalarType.COMPLEX64;
import static dev.weft.tensor.ScalarType.F32;
import static dev.weft.tensor.ScalarType.F64;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import dev.weft.Device;
import dev.weft.Graph;
import dev.weft.Scope;
import dev.weft.testing.TestDevices;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * Batches for the kernels of small matrices. A recording takes those at any size, and plain loops
 * on the host multiply their results back.
 */
final class Batches {
  private Batches() {}

  /** A batch's type, and the sides of its matrices. */
  record Case(ScalarType type, int m, int n) {
    Case(ScalarType type, int n) {
      this(type, n, n);
    }

    /** Enough to fill several blocks, and leave the last one partly empty. */
    int count(Device device) {
      return TestDevices.size(device, Math.clamp(20_000 / (m * n), 2, 131), m * n > 200 ? 1 : 3);
    }

    List<Matrix> random(Device device) {
      return IntStream.range(0, count(device)).mapToObj(i -> Matrix.random(type, i, m, n)).toList();
    }
  }

  /** One lane, part of a wave, a wave, a block, and scratch in device memory. */
  static List<Case> squares(Device device) {
    if (!TestDevices.isFast(device))
      return List.of(new Case(F64, 2), new Case(COMPLEX64, 6), new Case(F32, 18));
    return List.of(
        new Case(F64, 3),
        new Case(COMPLEX64, 7),
        new Case(F32, 29),
        new Case(COMPLEX128, large(device)));
  }

  static List<Case> rectangles(Device device) {
    if (!TestDevices.isFast(device))
      return List.of(new Case(F32, 2, 3), new Case(COMPLEX64, 19, 3), new Case(F64, 5, 9));
    return List.of(
        new Case(F64, 2, 4),
        new Case(COMPLEX64, 19, 35),
        new Case(F32, 150, 5),
        new Case(COMPLEX128, large(device), large(device) - 3));
  }

  /** A side at which complex128 matrices fit neither shared memory nor a CPU thread's own. */
  private static int large(Device device) {
    return device.capabilities().hardwareLanes() ? 123 : 65;
  }

  /** The matrices of each result, which has one axis for the batch. */
  static List<List<Matrix>> recorded(Tensor a, Function<Tensor, List<Tensor>> calls) {
    Tensor input = a.eval();
    List<Tensor> results = new ArrayList<>();
    try (var _ = Scope.open();
        Graph graph =
            a.device().record(() -> calls.apply(input).forEach(x -> results.add(x.eval())))) {
      graph.replay();
      return results.stream().map(Batches::download).toList();
    }
  }

  private static List<Matrix> download(Tensor batch) {
    Matrix all = Matrix.download(batch);
    long[] shape = shape(batch.extent(1), batch.extent(2));
    return LongStream.range(0, batch.extent(0))
        .mapToObj(
            i ->
                new Matrix(
                    Host.of(shape, p -> all.re().at(i, p[0], p[1])),
                    Host.of(shape, p -> all.im().at(i, p[0], p[1]))))
        .toList();
  }

  static Tensor upload(Device device, ScalarType type, List<Matrix> batch) {
    long[] own = batch.getFirst().re().shape;
    long[] shape = shape(batch.size(), own[0], own[1]);
    return new Matrix(
            Host.of(shape, p -> batch.get((int) p[0]).re().at(p[1], p[2])),
            Host.of(shape, p -> batch.get((int) p[0]).im().at(p[1], p[2])))
        .on(device, type)
        .eval();
  }

  static Tensor withNaNAbove(Device device, ScalarType type, List<Matrix> batch) {
    UnaryOperator<Host> spoil = x -> Host.of(x.shape, p -> p[0] < p[1] ? Double.NaN : x.at(p));
    return upload(
        device, type, batch.stream().map(x -> new Matrix(spoil.apply(x.re()), x.im())).toList());
  }

  /** To a few roundings of the factors' greatest elements for each row or column. */
  static void assertProduct(Matrix expected, Matrix left, Matrix right, Case c) {
    double size = Math.max(expected.greatest(), left.greatest() * right.greatest());
    double tolerance = Host.epsilon(c.type()) * size * (8 + 2 * Math.max(c.m(), c.n()));
    Matrix product = left.times(right);
    assertArrayEquals(expected.re().values, product.re().values, tolerance, c.toString());
    assertArrayEquals(expected.im().values, product.im().values, tolerance, c.toString());
  }

  static void assertUpper(Matrix a) {
    for (Host part : List.of(a.re(), a.im()))
      assertArrayEquals(
          Host.of(part.shape, p -> p[0] > p[1] ? 0 : part.at(p)).values, part.values, 0);
  }
}
