package dev.weft.tensor;

import static dev.weft.tensor.Host.shape;
import static dev.weft.tensor.LinearAlgebra.adjoint;
import static dev.weft.tensor.ScalarType.COMPLEX128;
import static dev.weft.tensor.ScalarType.F32;
import static dev.weft.tensor.ScalarType.F64;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.weft.Device;
import dev.weft.testing.OnFastDevices;
import java.util.List;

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

  /** A matrix of 2 x 2, many times along the diagonal. */
  private static Tensor repeated(Device device, double... block) {
    return Host.of(
            shape(N, N), p -> p[0] / 2 == p[1] / 2 ? block[(int) (p[0] % 2 * 2 + p[1] % 2)] : 0)
        .on(device, F32);
  }

  private static void assertNear(Tensor expected, Tensor found) {
    assertArrayEquals(expected.shape(), found.shape());
    double error = expected.subtract(found).abs().max().doubleValue();
    assertEquals(0, error, 20 * N * Host.epsilon(found.type()));
  }
}
