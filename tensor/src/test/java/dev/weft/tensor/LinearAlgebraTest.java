package dev.weft.tensor;

import static dev.weft.tensor.Host.shape;
import static dev.weft.tensor.Matrix.download;
import static dev.weft.tensor.ScalarType.COMPLEX128;
import static dev.weft.tensor.ScalarType.COMPLEX64;
import static dev.weft.tensor.ScalarType.F32;
import static dev.weft.tensor.ScalarType.F64;
import static dev.weft.tensor.ScalarType.I32;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.weft.Device;
import dev.weft.Scope;
import dev.weft.testing.OnEveryDevice;
import java.util.Iterator;
import java.util.List;
import java.util.Map;

class LinearAlgebraTest {
  /** Each shape has a type of its own, since each pair takes its own kernels. */
  private static final List<ScalarType> TYPES = List.of(COMPLEX64, F32, F64, COMPLEX128);

  @OnEveryDevice
  void factorsMultiplyBack(Device device) {
    Iterator<ScalarType> types = TYPES.iterator();
    for (long[] s : List.of(shape(7, 4), shape(3, 5), shape(1, 1), shape(2, 0))) {
      ScalarType type = types.next();
      Matrix a = Matrix.random(type, 1, s[0], s[1]);
      Tensor x = a.on(device, type);
      Lu lu = LinearAlgebra.lu(x);
      long[] rows = lu.permutation().toLongArray();
      Host order = Host.of(shape(s[0], s[0]), p -> rows[(int) p[0]] == p[1] ? 1 : 0);
      new Matrix(order, order.map(_ -> 0))
          .times(a)
          .assertNear(download(lu.lower()).times(download(lu.upper())), type);
      for (Qr qr : List.of(LinearAlgebra.qr(x), LinearAlgebra.completeQr(x))) {
        a.assertNear(download(qr.q()).times(download(qr.r())), type);
        assertOrthonormal(download(qr.q()), type);
        Host r = Host.from(qr.r());
        Host.of(r.shape, p -> p[0] > p[1] ? 0 : r.at(p)).assertIs(qr.r());
      }
      for (Svd svd : List.of(LinearAlgebra.svd(x), LinearAlgebra.completeSvd(x))) {
        Matrix values =
            Matrix.diagonal(svd.u().extent(1), svd.vh().extent(0), svd.s().toDoubleArray());
        a.assertNear(download(svd.u()).times(values).times(download(svd.vh())), type);
        assertOrthonormal(download(svd.u()), type);
        assertOrthonormal(download(svd.vh()).adjoint(), type);
        download(svd.s()).assertNear(download(LinearAlgebra.singularValues(x)), type);
      }
    }
  }

  @OnEveryDevice
  void squareSystemsAreSolved(Device device) {
    Iterator<ScalarType> types = TYPES.iterator();
    for (long n : new long[] {5, 1, 0}) {
      ScalarType type = types.next();
      Matrix root = Matrix.random(type, 2, 20, n);
      Matrix a = root.adjoint().times(root);
      Matrix b = Matrix.random(type, 3, n, 2);
      Tensor x = a.on(device, type);
      b.assertNear(a.times(download(LinearAlgebra.solve(x, b.on(device, type)))), type);
      Matrix.identity(n).assertNear(a.times(download(LinearAlgebra.inverse(x))), type);
      Matrix factor = download(LinearAlgebra.cholesky(x));
      a.assertNear(factor.times(factor.adjoint()), type);
      Eigen eigen = LinearAlgebra.symmetricEigen(x);
      Matrix vectors = download(eigen.vectors());
      a.assertNear(
          vectors
              .times(Matrix.diagonal(n, n, eigen.values().toDoubleArray()))
              .times(vectors.adjoint()),
          type);
      download(eigen.values()).assertNear(download(LinearAlgebra.symmetricEigenvalues(x)), type);
    }
  }

  @OnEveryDevice
  void rankDeficientSystemsGetTheShortestSolution(Device device) {
    Tensor a = new Host(shape(3, 2), new double[] {1, 2, 2, 4, 3, 6}).strided(device, I32);
    assertEquals(1, LinearAlgebra.rank(a).longValue());
    Host.vector(1, 2, 3, 2, 4, 6)
        .map(v -> v / 70)
        .assertNear(LinearAlgebra.pseudoInverse(a).flatten(), "");
    Host.vector(0.2, 0.4)
        .assertNear(LinearAlgebra.leastSquares(a, Tensor.of(device, new int[] {4, 2, 2})), "");
  }

  @OnEveryDevice
  void batchesBroadcastAndFailuresAreNamed(Device device) {
    Tensor batch = Tensor.of(device, new double[] {0, 2, 4, 1, 2, 0, 0, 2, 1, 2, 2, 4}, 3, 2, 2);
    Host.vector(-8, 4, 0).assertIs(LinearAlgebra.determinant(batch));
    Tensor b = Tensor.of(device, new double[] {2, 5});
    Host.vector(1, 1, 1, 2.5).assertIs(LinearAlgebra.solve(batch.get(Index.to(2)), b).flatten());
    Class<ArithmeticException> failure = ArithmeticException.class;
    Host.throwsWith(
        failure,
        () -> LinearAlgebra.solve(batch, b).toDoubleArray(),
        "Matrix 2 of the batch is singular");
    Host.throwsWith(failure, () -> LinearAlgebra.cholesky(batch.get(0)), "not positive definite");
    Host.throwsWith(failure, () -> LinearAlgebra.svd(batch.divide(0)).s().toDoubleArray(), "NaN");
    Host.refuses(() -> LinearAlgebra.inverse(batch.reshape(3, 4)), "square", "f64[3, 4]");
    Host.refuses(() -> LinearAlgebra.solve(batch, batch.flatten()), "f64[3, 2, 2]", "f64[12]");
  }

  @OnEveryDevice
  void keptFactorsOutliveTheirScope(Device device) {
    Lu lu;
    try (var _ = Scope.open()) {
      lu = LinearAlgebra.lu(Tensor.of(device, new double[] {0, 2, 4, 1}, 2, 2)).keep();
    }
    Host.vector(1, 1).assertIs(lu.solve(Tensor.of(device, new double[] {2, 5})));
    lu.close();
    Host.throwsWith(IllegalStateException.class, lu::upper, "closed");
  }

  @OnEveryDevice
  void normsHaveTheirTextbookValues(Device device) {
    Tensor a = Tensor.of(device, new double[] {3, 0, -4, 5}, 2, 2);
    Map<MatrixNorm, Double> norms =
        Map.of(
            MatrixNorm.ONE,
            7.0,
            MatrixNorm.INFINITY,
            9.0,
            MatrixNorm.FROBENIUS,
            Math.sqrt(50),
            MatrixNorm.TWO,
            Math.sqrt(45),
            MatrixNorm.NUCLEAR,
            Math.sqrt(80));
    norms.forEach(
        (norm, value) ->
            assertEquals(value, LinearAlgebra.matrixNorm(a, norm).doubleValue(), 1e-14));
    assertEquals(6, LinearAlgebra.vectorNorm(a, 3).doubleValue(), 1e-14);
    assertEquals(10, LinearAlgebra.mixedNorm(a, 2, 1).doubleValue());
    assertEquals(8, LinearAlgebra.trace(a).doubleValue());
    assertEquals(Math.log(15), LinearAlgebra.lu(a).logAbsDeterminant().doubleValue(), 1e-14);
  }

  private static void assertOrthonormal(Matrix columns, ScalarType type) {
    Matrix.identity(columns.re().shape[1]).assertNear(columns.adjoint().times(columns), type);
  }
}
