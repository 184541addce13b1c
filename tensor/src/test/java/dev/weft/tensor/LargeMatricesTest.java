package dev.weft.tensor;

import static dev.weft.tensor.Host.shape;
import static dev.weft.tensor.LinearAlgebra.adjoint;
import static dev.weft.tensor.ScalarType.COMPLEX128;
import static dev.weft.tensor.ScalarType.COMPLEX64;
import static dev.weft.tensor.ScalarType.F32;
import static dev.weft.tensor.ScalarType.F64;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.weft.Device;
import dev.weft.tensor.internal.linalg.SvdByEigenvectors;
import dev.weft.testing.OnFastDevices;
import java.util.List;
import java.util.function.Consumer;

/** Matrices that are large enough to go to LAPACK, whose calls throw by themselves. */
class LargeMatricesTest {
  private static final int N = 300;

  @OnFastDevices
  void rectanglesMultiplyBack(Device device) {
    for (long[] s : List.of(shape(400, 40), shape(40, 400))) {
      Tensor a = Matrix.random(COMPLEX128, 1, s[0], s[1]).on(device, COMPLEX128);
      Lu lu = LinearAlgebra.lu(a);
      assertNear(a.get(Index.of(lu.permutation())), lu.lower().matmul(lu.upper()));
      Qr qr = s[0] < s[1] ? LinearAlgebra.completeQr(a) : LinearAlgebra.qr(a);
      assertNear(a, qr.q().matmul(qr.r()));
      Svd svd = LinearAlgebra.svd(a);
      assertNear(a, svd.u().multiply(svd.s()).matmul(svd.vh()));
      assertNear(svd.s(), LinearAlgebra.singularValues(a));
    }
  }

  @OnFastDevices
  void completeFactorsAreSquare(Device device) {
    Tensor a = Host.signed(1, N, 3).on(device, F64);
    Tensor one = Tensors.identity(device, F64, N, N);
    for (Tensor q : List.of(LinearAlgebra.completeQr(a).q(), LinearAlgebra.completeSvd(a).u())) {
      assertNear(one, adjoint(q).matmul(q));
      assertNear(Tensors.zeros(device, F64, N - 3, 3), adjoint(q).matmul(a).get(Index.from(3)));
    }
  }

  @OnFastDevices
  void batchesBroadcastAndFailuresAreNamed(Device device) {
    Tensor a =
        Host.signed(1, 2, N, N)
            .on(device, F64)
            .add(Tensors.identity(device, F64, N, N).multiply(N))
            .eval();
    Tensor x = Host.signed(2, 3, 1, N, 2).on(device, F64);
    assertNear(x, LinearAlgebra.solve(a.get(0), a.get(0).matmul(x)));
    assertNear(x.broadcastTo(3, 2, N, 2), LinearAlgebra.solve(a, a.matmul(x)));
    a.set(0, Index.at(1), Index.at(5));
    Class<ArithmeticException> failure = ArithmeticException.class;
    Host.throwsWith(failure, () -> LinearAlgebra.inverse(a), "Matrix 1 of the batch is singular");
    Host.throwsWith(failure, () -> LinearAlgebra.cholesky(a), "Matrix 1", "order 6");
    Host.throwsWith(failure, () -> LinearAlgebra.svd(a.divide(0)), "NaN");
  }

  /** The greater singular value is 9 units, which may not fit. */
  @OnFastDevices
  void scalesDoNotMatter(Device device) {
    for (double unit : new double[] {6e37, 1e-36}) {
      Tensor a = repeated(device, 5 * unit, 4 * unit, 4 * unit, 5 * unit);
      Tensor x = Host.of(shape(N), p -> p[0] % 2 == 0 ? 1 : -1).on(device, F32);
      assertNear(x, LinearAlgebra.solve(a, x.multiply(unit)));
      assertNear(x, LinearAlgebra.leastSquares(a, x.multiply(unit)));
      assertEquals(1, LinearAlgebra.singularValues(a).get(-1).doubleValue() / unit, 1e-4);
      assertEquals(1, LinearAlgebra.symmetricEigenvalues(a).get(0).doubleValue() / unit, 1e-4);
      assertEquals(
          9 / Math.sqrt(41), LinearAlgebra.qr(a).r().get(1, 1).abs().doubleValue() / unit, 1e-4);
      assertEquals(5, Math.pow(LinearAlgebra.cholesky(a).get(0, 0).doubleValue(), 2) / unit, 1e-4);
      double log = N * Math.log(3 * unit);
      assertEquals(1, LinearAlgebra.lu(a).logAbsDeterminant().doubleValue() / log, 1e-4);
    }
    Tensor rows = repeated(device, 0x1p100, 0x1p100, 0x1p-100, 0x1p-99);
    assertEquals(1, LinearAlgebra.determinant(rows).doubleValue(), 1e-4);
    Lu tiny = LinearAlgebra.lu(repeated(device, 0x3p-135, 0x2p-135, 0x2p-135, 0x3p-135));
    Host.throwsWith(ArithmeticException.class, tiny::lower, "underflowed");
  }

  @OnFastDevices
  void singularVectorsAreOrthogonalAtAnyRank(Device device) {
    int n = 200;
    Tensor places = Tensors.linspace(device, 0, 1, n);
    List<Tensor> spectra =
        List.of(places.multiply(-50).exp(), places.less(0.3).cast(F64), places.multiply(0));
    for (ScalarType type : List.of(F32, F64, COMPLEX64, COMPLEX128)) {
      for (Tensor s : spectra) {
        Tensor a = withValues(s, type, type.element.isComplex() ? n : N);
        // Only a GPU takes this way by itself.
        Svd svd = new Svd(SvdByEigenvectors.of(a.value, type == F32));
        Tensor u = svd.u().get(Index.all(), Index.to(n));
        assertWithin(n, s, svd.s());
        assertWithin(n, a, u.multiply(svd.s()).matmul(svd.vh()));
        for (Tensor q : List.of(svd.u(), svd.vh())) {
          Tensor one = Tensors.identity(device, type, q.extent(1), q.extent(1));
          assertWithin(n, one, adjoint(q).matmul(q));
        }
      }
    }
  }

  /** The least singular value is far above the tolerance, or below it though no pivot is. */
  @OnFastDevices
  void leastSquaresDropOnlyWhatIsBelowTheTolerance(Device device) {
    int n = 200;
    Tensor isLast = Tensors.linspace(device, 0, 1, n).greater(0.999).cast(F64);
    for (ScalarType type : List.of(F32, COMPLEX128)) {
      double tolerance = N * Host.epsilon(type);
      for (double least : new double[] {0.1, tolerance / 3}) {
        Tensor tall = withValues(isLast.multiply(least - 1).add(1), type, N);
        Tensor reciprocals = isLast.multiply(least > tolerance ? 1 / least - 1 : -1).add(1);
        Tensor inverse = adjoint(withValues(reciprocals, type, N));
        for (boolean wide : new boolean[] {false, true}) {
          Tensor a = wide ? adjoint(tall) : tall;
          Tensor expected = wide ? adjoint(inverse) : inverse;
          assertNear(expected, LinearAlgebra.pseudoInverse(a));
          long m = a.extent(0);
          for (long[] s : List.of(shape(m), shape(m, 3), shape(2, m, 1))) {
            Tensor b = Host.signed(3, s).on(device, type);
            assertNear(expected.matmul(b), LinearAlgebra.leastSquares(a, b));
          }
        }
      }
    }
    Tensor a = withValues(isLast.multiply(-0.9).add(1), F64, N);
    Tensor without = adjoint(withValues(isLast.negate().add(1), F64, N));
    assertNear(without, LinearAlgebra.pseudoInverse(a, 0.2));
    Host.refuses(() -> LinearAlgebra.pseudoInverse(a, -1), "tolerance");
  }

  @OnFastDevices
  void oneElementThatIsNotFiniteIsFound(Device device) {
    Tensor b = Tensors.ones(device, F32, N);
    List<Consumer<Tensor>> calls =
        List.of(
            LinearAlgebra::lu,
            LinearAlgebra::qr,
            LinearAlgebra::cholesky,
            LinearAlgebra::symmetricEigen,
            LinearAlgebra::pseudoInverse,
            a -> LinearAlgebra.leastSquares(a, b));
    for (double bad : new double[] {Double.NaN, Double.POSITIVE_INFINITY}) {
      for (int[] at : new int[][] {{0, 0}, {N - 1, 7}, {N - 1, N - 1}}) {
        Tensor a = repeated(device, 5, 4, 4, 5).eval();
        a.set(bad, Index.at(at[0]), Index.at(at[1]));
        for (Consumer<Tensor> call : calls)
          Host.throwsWith(ArithmeticException.class, () -> call.accept(a), "needs finite");
      }
    }
  }

  @OnFastDevices
  void theUpperTriangleIsNotRead(Device device) {
    Tensor a = repeated(device, 5, 4, 4, 5);
    for (double other : new double[] {1e9, Double.NaN}) {
      Tensor b =
          Shapes.lowerTriangle(a, 0)
              .add(Shapes.upperTriangle(Tensors.full(device, F32, other, N, N), 1));
      assertNear(LinearAlgebra.cholesky(a), LinearAlgebra.cholesky(b));
      Eigen eigen = LinearAlgebra.symmetricEigen(b);
      assertNear(a.matmul(eigen.vectors()), eigen.vectors().multiply(eigen.values()));
    }
  }

  @OnFastDevices
  void gradientsOfSolutionsComeFromTheSameFactors(Device device) {
    Tensor a =
        Host.signed(1, 2, N, N)
            .on(device, F64)
            .add(Tensors.identity(device, F64, N, N).multiply(30));
    Tensor b = Host.signed(2, N).on(device, F64).eval();
    Tensor weights = Host.signed(3, N).on(device, F64);
    // The rows are exchanged, so that the pivots matter.
    Tensor real = Shapes.flip(a, 1);
    for (Tensor m : List.of(real, Elementwise.complex(real, a.multiply(0.1)))) {
      double[] found =
          GradientsTest.gradient(
              b, v -> Elementwise.real(LinearAlgebra.solve(m, v)).multiply(weights));
      Tensor expected = Elementwise.real(LinearAlgebra.solve(adjoint(m), weights)).sum(0);
      assertNear(expected, Tensor.of(device, found));
    }
  }

  /** A matrix with these singular values, whose vectors depend only on its shape and type. */
  private static Tensor withValues(Tensor s, ScalarType type, long rows) {
    ScalarType wide = type.element.isComplex() ? COMPLEX128 : F64;
    long n = s.extent(0);
    Tensor u = LinearAlgebra.qr(Matrix.random(wide, 1, rows, n).on(s.device(), wide)).q();
    Tensor v = LinearAlgebra.qr(Matrix.random(wide, 2, n, n).on(s.device(), wide)).q();
    return u.multiply(s).matmul(v).cast(type).eval();
  }

  /** A matrix of 2 x 2, many times along the diagonal. */
  private static Tensor repeated(Device device, double... block) {
    return Host.of(
            shape(N, N), p -> p[0] / 2 == p[1] / 2 ? block[(int) (p[0] % 2 * 2 + p[1] % 2)] : 0)
        .on(device, F32);
  }

  private static void assertNear(Tensor expected, Tensor found) {
    assertWithin(20 * N, expected, found);
  }

  private static void assertWithin(int epsilons, Tensor expected, Tensor found) {
    assertArrayEquals(expected.shape(), found.shape());
    double error = expected.subtract(found).abs().max().doubleValue();
    assertEquals(0, error, epsilons * Host.epsilon(found.type()));
  }
}
