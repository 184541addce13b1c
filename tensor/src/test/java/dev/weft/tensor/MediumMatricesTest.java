package dev.weft.tensor;

import static dev.weft.tensor.Host.shape;
import static dev.weft.tensor.ScalarType.F32;
import static dev.weft.tensor.ScalarType.F64;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.weft.Device;
import dev.weft.Tape;
import dev.weft.testing.OnFastDevices;
import java.util.List;

/** Real matrices of the sizes that a CPU factors in its vectors, with ragged last ones. */
class MediumMatricesTest {
  private static final List<ScalarType> TYPES = List.of(F32, F64);

  @OnFastDevices
  void systemsNeedTheirPivots(Device device) {
    for (ScalarType type : TYPES) {
      Tensor a = Host.signed(1, 2, 81, 81).on(device, type);
      Tensor x = Host.signed(2, 2, 81, 19).on(device, type);
      Tensor b = a.matmul(x);
      assertProduct(b, a, LinearAlgebra.solve(a, b));
      Tensor tall = Host.signed(3, 97, 65).on(device, type);
      Lu lu = LinearAlgebra.lu(tall);
      assertProduct(tall.get(Index.of(lu.permutation())), lu.lower(), lu.upper());
      assertEquals(1, lu.lower().abs().max().doubleValue());
      // The gradient solves with the transposed factors.
      try (Tape tape = Tape.open(device)) {
        Gradients.watch(tape, b);
        Gradients.backward(tape, LinearAlgebra.solve(a, b).multiply(x).sum());
        assertProduct(x, transposed(a), Gradients.of(tape, b));
      }
      a.set(0, Index.at(1), Index.all(), Index.at(70));
      Host.throwsWith(
          ArithmeticException.class,
          () -> LinearAlgebra.inverse(a).toFloatArray(),
          "pivot 70 is zero");
    }
  }

  @OnFastDevices
  void symmetricMatricesAreReadBelowTheDiagonal(Device device) {
    for (ScalarType type : TYPES) {
      Tensor root = Host.signed(1, 37, 50).on(device, type);
      Tensor a = root.matmul(transposed(root));
      Tensor given = Shapes.lowerTriangle(a, 0).add(Shapes.upperTriangle(a.add(7), 1));
      Tensor l = LinearAlgebra.cholesky(given);
      assertProduct(a, l, transposed(l));
      assertEquals(0, Shapes.upperTriangle(l, 1).abs().max().doubleValue());
      Eigen eigen = LinearAlgebra.symmetricEigen(given);
      assertProduct(a, eigen.vectors().multiply(eigen.values()), transposed(eigen.vectors()));
      assertOrthonormal(eigen.vectors());
      assertFalling(eigen.values().negate());
      Host.from(eigen.values())
          .assertNear(LinearAlgebra.symmetricEigenvalues(given), 1000 * Host.epsilon(type), "");
      Host.throwsWith(
          ArithmeticException.class, () -> LinearAlgebra.cholesky(a.negate()), "order 1 ");
    }
  }

  @OnFastDevices
  void orthogonalFactorsHoldAtAnyRankAndScale(Device device) {
    int n = 21;
    for (ScalarType type : TYPES) {
      Tensor full = Host.signed(1, 35, n).on(device, type);
      List<Tensor> matrices =
          List.of(
              full,
              full.multiply(0x1p-40),
              full.multiply(0x1p70),
              full.get(Index.all(), Index.to(2)).matmul(full.get(Index.to(2))),
              full.multiply(Host.of(shape(n), p -> Math.pow(1e-2, (double) p[0])).on(device, type)),
              Host.of(shape(n, n), p -> p[1] == p[0] + 1 || (p[1] == p[0] && p[0] % 5 > 0) ? 1 : 0)
                  .on(device, type),
              Tensors.ones(device, type, n, n),
              transposed(full));
      for (Tensor a : matrices) {
        Svd svd = LinearAlgebra.svd(a);
        assertProduct(a, svd.u().multiply(svd.s()), svd.vh());
        assertOrthonormal(svd.u());
        assertOrthonormal(transposed(svd.vh()));
        assertFalling(svd.s());
        assertTrue(svd.s().min().doubleValue() >= 0);
        Qr qr = LinearAlgebra.qr(a);
        assertProduct(a, qr.q(), qr.r());
        assertOrthonormal(qr.q());
        Tensor square = a.get(Index.to(n), Index.to(n));
        Tensor symmetric = square.add(transposed(square));
        Eigen eigen = LinearAlgebra.symmetricEigen(symmetric);
        assertProduct(
            symmetric, eigen.vectors().multiply(eigen.values()), transposed(eigen.vectors()));
        assertOrthonormal(eigen.vectors());
      }
    }
  }

  @OnFastDevices
  void leastSquaresSeeTheRank(Device device) {
    for (ScalarType type : TYPES) {
      Tensor a = Host.signed(1, 2, 67, 18).on(device, type);
      Tensor b = Host.signed(2, 2, 67, 5).on(device, type);
      for (boolean repeats : new boolean[] {false, true}) {
        if (repeats)
          a.set(
              a.get(Index.at(1), Index.all(), Index.at(3)).copy(),
              Index.at(1),
              Index.all(),
              Index.at(9));
        Tensor x = LinearAlgebra.leastSquares(a, b);
        assertProduct(transposed(a).matmul(b), transposed(a).matmul(a), x);
        assertProduct(x, LinearAlgebra.pseudoInverse(a), b);
        Tensor apart = x.get(Index.at(1), Index.at(3)).subtract(x.get(Index.at(1), Index.at(9)));
        assertEquals(repeats, apart.abs().max().doubleValue() < 1e-4);
      }
    }
  }

  private static Tensor transposed(Tensor a) {
    return LinearAlgebra.adjoint(a);
  }

  private static void assertFalling(Tensor values) {
    double[] all = values.toDoubleArray();
    for (int i = 1; i < all.length; i++) assertTrue(all[i - 1] >= all[i]);
  }

  private static void assertOrthonormal(Tensor q) {
    assertProduct(
        Tensors.identity(q.device(), q.type(), q.extent(1), q.extent(1)), transposed(q), q);
  }

  /** By sums on the host, to some epsilons of the greatest terms. */
  private static void assertProduct(Tensor expected, Tensor left, Tensor right) {
    double[] a = left.toDoubleArray();
    double[] b = right.toDoubleArray();
    double[] product = expected.toDoubleArray();
    int rows = (int) left.extent(-2);
    int depth = (int) left.extent(-1);
    int columns = (int) right.extent(-1);
    double size = left.abs().max().doubleValue() * right.abs().max().doubleValue();
    double tolerance = 8 * depth * Host.epsilon(left.type()) * size;
    for (int i = 0; i < product.length; i++) {
      int first = i / columns / rows * depth * columns + i % columns;
      double sum = 0;
      for (int k = 0; k < depth; k++) sum += a[i / columns * depth + k] * b[first + k * columns];
      assertEquals(product[i], sum, tolerance);
    }
  }
}
