package dev.weft.tensor;

import static dev.weft.tensor.Batches.recorded;
import static dev.weft.tensor.Host.shape;
import static dev.weft.tensor.ScalarType.COMPLEX128;
import static dev.weft.tensor.ScalarType.F32;
import static dev.weft.tensor.ScalarType.F64;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.weft.Device;
import dev.weft.F64Array;
import dev.weft.Graph;
import dev.weft.tensor.Batches.Case;
import dev.weft.testing.OnEveryDevice;
import dev.weft.testing.OnFastDevices;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.DoubleStream;

/** Batches with extreme scales, bad members and unusual layouts. */
class BatchedCornersTest {
  /** Each member of a batch has a scale of its own, from subnormal to the greatest. */
  @OnEveryDevice
  void scalesDoNotMatter(Device device) {
    Case c = new Case(F32, 5);
    int top = Float.MAX_EXPONENT;
    Host base = Host.of(shape(c.n(), c.n()), p -> p[0] == p[1] ? 24 + p[0] : (p[0] + p[1]) % 3 - 1);
    Tensor scales =
        Tensor.of(
                device,
                DoubleStream.of(0, top - 5, -top + 2, top >> 1, -top >> 1)
                    .map(e -> Math.pow(2, e))
                    .toArray(),
                5,
                1,
                1)
            .cast(c.type());
    Tensor a = base.on(device, c.type()).multiply(scales).eval();
    List<List<Matrix>> found =
        recorded(
            a,
            x ->
                List.of(
                    LinearAlgebra.solve(x, Shapes.flip(x, -1)),
                    LinearAlgebra.qr(x).q(),
                    LinearAlgebra.qr(x).r().divide(scales),
                    LinearAlgebra.cholesky(x).divide(scales.sqrt()),
                    LinearAlgebra.singularValues(x).expandDims(1).divide(scales),
                    LinearAlgebra.symmetricEigenvalues(x).expandDims(1).divide(scales),
                    LinearAlgebra.leastSquares(x, Shapes.flip(x, -1))));
    for (List<Matrix> results : found)
      results.forEach(result -> results.getFirst().assertNear(result, c.type()));
  }

  @OnEveryDevice
  void aBadMemberIsNamedAndSpoilsOnlyItsOwnResults(Device device) {
    int n = 5;
    Host good = Host.of(shape(3, n, n), p -> p[1] == p[2] ? 4 : 1);
    // In the middle one, the last two rows are equal, or an element is not finite.
    Tensor singular = good.on(device, F32).eval();
    singular.set(singular.get(1).get(n - 2).copy(), Index.at(1), Index.at(n - 1));
    assertFault(singular, LinearAlgebra::inverse, "is singular: pivot " + (n - 1));
    assertFault(singular, x -> LinearAlgebra.lu(x).solve(x), "is singular");
    assertEquals(0, LinearAlgebra.determinant(singular).get(1).doubleValue(), 0);
    Tensor indefinite = good.on(device, F32).eval();
    indefinite.set(-1, Index.at(1), Index.at(1), Index.at(1));
    assertFault(
        indefinite,
        LinearAlgebra::cholesky,
        "is not positive definite: its leading minor of order 2");
    for (double bad : new double[] {Double.NaN, Double.NEGATIVE_INFINITY}) {
      Tensor a = good.on(device, F32).eval();
      a.set(bad, Index.at(1), Index.at(n - 1), Index.at(1));
      List<UnaryOperator<Tensor>> calls =
          List.of(
              LinearAlgebra::inverse,
              LinearAlgebra::determinant,
              LinearAlgebra::cholesky,
              x -> LinearAlgebra.leastSquares(x, x.get(0).get(0)),
              x -> LinearAlgebra.qr(x).q(),
              x -> LinearAlgebra.svd(x).vh(),
              x -> LinearAlgebra.symmetricEigen(x).vectors());
      for (UnaryOperator<Tensor> call : calls) assertFault(a, call, "has a NaN or an infinity");
    }
  }

  @OnEveryDevice
  void aNaNInASideSpoilsOnlyItsOwnSolution(Device device) {
    Tensor a = Tensor.of(device, new double[] {0, 2, 4, 1}, 2, 2);
    Tensor b = Tensor.of(device, new double[] {2, Double.NaN, 5, 1}, 2, 2);
    double[] x = LinearAlgebra.solve(a, b).toDoubleArray();
    assertArrayEquals(new double[] {1, 1}, new double[] {x[0], x[2]});
    assertTrue(Double.isNaN(x[3]));
  }

  @OnEveryDevice
  void viewsAreReadInPlaceAndLeftAsTheyWere(Device device) {
    Host whole = Host.signed(3, 5, 3, 11, 2);
    Tensor memory = whole.on(device, F64).eval();
    Tensor view =
        Shapes.flip(memory.get(Index.all(), Index.all(), Index.from(1).step(2)), 0)
            .transpose(3, 1, 2, 0);
    List<UnaryOperator<Tensor>> calls =
        List.of(
            LinearAlgebra::inverse,
            x -> LinearAlgebra.solve(x.get(0), x),
            x -> LinearAlgebra.solve(x, x.get(0, 0, 0)),
            x -> LinearAlgebra.svd(x).u());
    for (UnaryOperator<Tensor> call : calls)
      assertArrayEquals(call.apply(view.copy()).toDoubleArray(), call.apply(view).toDoubleArray());
    whole.assertIs(memory);
    F64Array columns = F64Array.of(device, new double[] {1, 2, 3, 5}).reshape(2, 2).transpose();
    Host.vector(-5, 3, 2, -1)
        .assertNear(LinearAlgebra.inverse(Tensor.of(columns)).flatten(), 1e-13, "");
  }

  @OnEveryDevice
  void eachReplayFactorsAfreshAndReportsItsOwnFault(Device device) {
    Tensor a = Tensor.of(device, new double[] {2, 0, 0, 4, 1, 2, 3, 4}, 2, 2, 2);
    Tensor b = Tensor.of(device, new double[] {2, 4});
    Tensor[] x = new Tensor[1];
    try (Graph graph = device.record(() -> x[0] = LinearAlgebra.solve(a, b))) {
      graph.replay();
      Host.vector(1, 1, 0, 1).assertNear(x[0].flatten(), "");
      a.set(0, Index.at(0));
      Host.throwsWith(ArithmeticException.class, () -> replayAndRead(graph, x[0]), "Matrix 0 of");
      a.set(Tensor.of(device, new double[] {0, 1, 1, 0}, 2, 2), Index.at(0));
      graph.replay();
      Host.vector(4, 2, 0, 1).assertNear(x[0].flatten(), "");
    }
  }

  /** The second batch takes several launches, which use the same scratch memory. */
  @OnFastDevices
  void longBatchesAreDoneToTheEnd(Device device) {
    long many = 8L * device.capabilities().multiprocessors() + 3;
    for (long[] s : List.of(shape((1 << 22) + 5, 1, 1), shape(many, 16_000, 1))) {
      Tensor sizes = Tensors.range(device, s[0]).add(1).cast(COMPLEX128).reshape(s[0], 1, 1);
      Tensor[] found = new Tensor[1];
      try (Graph graph =
          device.record(() -> found[0] = LinearAlgebra.singularValues(sizes.broadcastTo(s)))) {
        graph.replay();
        Tensor ratios = found[0].divide(sizes.reshape(s[0], 1)).divide(Math.sqrt((double) s[1]));
        assertEquals(0, ratios.subtract(1).abs().max().doubleValue(), 1e-11);
      }
    }
  }

  /** For a batch of three, of which the middle one is bad and the others are equal. */
  private static void assertFault(Tensor a, UnaryOperator<Tensor> call, String problem) {
    Tensor[] x = new Tensor[1];
    try (Graph graph = a.device().record(() -> x[0] = call.apply(a))) {
      Host.throwsWith(
          ArithmeticException.class,
          () -> replayAndRead(graph, x[0]),
          "Matrix 1 of the batch " + problem);
      assertTrue(DoubleStream.of(x[0].get(1).toDoubleArray()).allMatch(Double::isNaN));
      assertArrayEquals(x[0].get(0).toDoubleArray(), x[0].get(2).toDoubleArray());
      assertTrue(DoubleStream.of(x[0].get(2).toDoubleArray()).noneMatch(Double::isNaN));
    }
  }

  private static void replayAndRead(Graph graph, Tensor result) {
    graph.replay();
    result.toDoubleArray();
  }
}
