package dev.weft.tensor;

import static dev.weft.tensor.Batches.assertProduct;
import static dev.weft.tensor.Batches.assertUpper;
import static dev.weft.tensor.Batches.recorded;
import static dev.weft.tensor.Batches.squares;
import static dev.weft.tensor.Batches.upload;
import static dev.weft.tensor.Batches.withNaNAbove;
import static dev.weft.tensor.Host.shape;
import static dev.weft.tensor.ScalarType.COMPLEX64;
import static dev.weft.tensor.ScalarType.F32;
import static dev.weft.tensor.ScalarType.F64;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.weft.Device;
import dev.weft.tensor.Batches.Case;
import dev.weft.testing.OnEveryDevice;
import dev.weft.testing.OnFastDevices;
import dev.weft.testing.TestDevices;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** LU and Cholesky factors of batches, and what follows from them. */
class BatchedEliminationTest {
  @OnEveryDevice
  void systemsAreSolved(Device device) {
    for (Case c : squares(device)) {
      List<Matrix> a = c.random(device);
      List<Matrix> b = new Case(c.type(), c.n(), 5).random(device).subList(0, 1);
      Tensor sides = upload(device, c.type(), b);
      List<List<Matrix>> found =
          recorded(
              upload(device, c.type(), a),
              x -> List.of(LinearAlgebra.solve(x, sides), LinearAlgebra.inverse(x)));
      for (int i = 0; i < a.size(); i++) {
        assertProduct(b.getFirst(), a.get(i), found.get(0).get(i), c);
        assertProduct(Matrix.identity(c.n()), a.get(i), found.get(1).get(i), c);
      }
    }
  }

  @OnEveryDevice
  void oneMatrixServesManySidesOfAWiderType(Device device) {
    int sides = TestDevices.size(device, 1000, 35);
    for (Case c : List.of(new Case(F32, 3), new Case(F32, TestDevices.size(device, 40, 5)))) {
      Matrix a = Matrix.random(F32, 1, c.n(), c.n());
      List<Matrix> b =
          List.of(1, 2).stream().map(i -> Matrix.random(COMPLEX64, i, c.n(), sides)).toList();
      Tensor given = upload(device, COMPLEX64, b);
      for (List<Matrix> x :
          recorded(
              a.on(device, F32),
              m -> List.of(LinearAlgebra.solve(m, given), LinearAlgebra.lu(m).solve(given)))) {
        for (int i = 0; i < b.size(); i++) assertProduct(b.get(i), a, x.get(i), c);
      }
    }
  }

  /** A single matrix shares out the columns of its inverse too. */
  @OnFastDevices
  void aSingleMatrixIsInverted(Device device) {
    Case c = new Case(F32, 261);
    Matrix a = Matrix.random(F32, 1, c.n(), c.n());
    Matrix inverse =
        recorded(upload(device, F32, List.of(a)), x -> List.of(LinearAlgebra.inverse(x)))
            .getFirst()
            .getFirst();
    assertProduct(Matrix.identity(c.n()), a, inverse, c);
  }

  @OnEveryDevice
  void luFactorsMultiplyBack(Device device) {
    for (Case c : List.of(new Case(F64, 2, 4), new Case(COMPLEX64, 34, 18))) {
      List<Matrix> a = c.random(device);
      List<List<Matrix>> found =
          recorded(
              upload(device, c.type(), a),
              x -> {
                Lu lu = LinearAlgebra.lu(x);
                return List.of(lu.lower(), lu.upper(), lu.permutation().expandDims(1));
              });
      for (int i = 0; i < a.size(); i++) {
        Matrix l = found.get(0).get(i);
        double[] rows = found.get(2).get(i).re().values;
        Host order = Host.of(shape(c.m(), c.m()), p -> rows[(int) p[0]] == p[1] ? 1 : 0);
        assertProduct(
            new Matrix(order, order.map(_ -> 0)).times(a.get(i)), l, found.get(1).get(i), c);
        assertUpper(l.adjoint());
        assertUpper(found.get(1).get(i));
        assertTrue(l.greatest() <= (c.type().isComplex() ? Math.sqrt(2) : 1), "pivots of " + c);
      }
    }
  }

  /** Reversing the rows of L U, where L has ones on its diagonal, leaves a known determinant. */
  @OnEveryDevice
  void determinantsHaveTheirSignAndSize(Device device) {
    for (int n : new int[] {3, TestDevices.size(device, 202, 7)}) {
      Host l = Host.of(shape(n, n), p -> p[0] == p[1] ? 1 : p[0] == p[1] + 1 ? 0.5 : 0);
      Host u = Host.of(shape(n, n), p -> p[0] == p[1] ? 0.99 : p[0] < p[1] ? 0.125 : 0);
      Matrix a = new Matrix(l, l.map(_ -> 0)).times(new Matrix(u, u.map(_ -> 0)));
      List<List<Matrix>> found =
          recorded(
              Shapes.flip(a.on(device, F32), 0),
              x -> {
                Lu lu = LinearAlgebra.lu(x);
                return Stream.of(
                        LinearAlgebra.determinant(x), lu.determinant(), lu.logAbsDeterminant())
                    .map(number -> number.reshape(1, 1, 1))
                    .toList();
              });
      double size = Math.pow(0.99, n);
      assertArrayEquals(
          new double[] {-size, -size, Math.log(size)},
          found.stream().mapToDouble(x -> x.getFirst().re().values[0]).toArray(),
          1e-4);
    }
  }

  @OnEveryDevice
  void choleskyFactorsComeFromTheLowerTriangle(Device device) {
    List<Case> cases = new ArrayList<>(squares(device));
    cases.add(new Case(F64, TestDevices.size(device, 256, 35)));
    for (Case c : cases) {
      List<Matrix> a =
          new Case(c.type(), c.n() + 3, c.n())
              .random(device).stream().map(x -> x.adjoint().times(x)).toList();
      List<Matrix> l =
          recorded(withNaNAbove(device, c.type(), a), x -> List.of(LinearAlgebra.cholesky(x)))
              .getFirst();
      for (int i = 0; i < a.size(); i++) {
        assertProduct(a.get(i), l.get(i), l.get(i).adjoint(), c);
        assertUpper(l.get(i).adjoint());
      }
    }
  }
}
