package dev.weft.tensor;

import static dev.weft.tensor.Batches.assertProduct;
import static dev.weft.tensor.Batches.assertUpper;
import static dev.weft.tensor.Batches.recorded;
import static dev.weft.tensor.Batches.rectangles;
import static dev.weft.tensor.Batches.squares;
import static dev.weft.tensor.Batches.upload;
import static dev.weft.tensor.Batches.withNaNAbove;
import static dev.weft.tensor.Host.shape;
import static dev.weft.tensor.ScalarType.F32;
import static dev.weft.tensor.ScalarType.F64;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.weft.Device;
import dev.weft.tensor.Batches.Case;
import dev.weft.testing.OnEveryDevice;
import dev.weft.testing.TestDevices;
import java.util.List;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.stream.DoubleStream;

/** QR factors, singular values, eigenvalues and least squares of batches. */
class BatchedOrthogonalTest {
  @OnEveryDevice
  void qrFactorsMultiplyBack(Device device) {
    for (Case c : rectangles(device)) checkQr(device, c, c.random(device));
  }

  @OnEveryDevice
  void singularValuesAndVectorsMultiplyBack(Device device) {
    for (Case c : rectangles(device)) checkSvd(device, c, c.random(device));
  }

  @OnEveryDevice
  void eigenpairsComeFromTheLowerTriangle(Device device) {
    for (Case c : squares(device)) {
      Case own = TestDevices.isFast(device) ? c : new Case(c.type(), Math.min(c.n(), 9));
      checkEigen(
          device, own, own.random(device).stream().map(BatchedOrthogonalTest::hermitian).toList());
    }
  }

  /** The columns or the rows are independent, so the normal equations fix the shortest solution. */
  @OnEveryDevice
  void leastSquaresMeetTheNormalEquations(Device device) {
    for (Case c : rectangles(device).subList(0, 3)) {
      List<Matrix> a = c.random(device);
      Matrix b = Matrix.random(c.type(), 7, c.m(), 2);
      Tensor sides = b.on(device, c.type());
      List<Matrix> x =
          recorded(upload(device, c.type(), a), m -> List.of(LinearAlgebra.leastSquares(m, sides)))
              .getFirst();
      for (int i = 0; i < a.size(); i++) {
        Matrix adjoint = a.get(i).adjoint();
        assertProduct(adjoint.times(b), adjoint.times(a.get(i)), x.get(i), c);
      }
    }
  }

  /** With columns (1, 2, 3) k, the shortest solution for the side (1, 2, 3) s is k s / k.k. */
  @OnEveryDevice
  void dependentColumnsShareASolutionForAnyNumberOfSides(Device device) {
    Tensor a = Host.of(shape(2, 3, 6), p -> (p[1] + 1.0) * p[2]).on(device, F64);
    for (long sides : new long[] {3, 40}) {
      Tensor b = Host.of(shape(3, sides), p -> (p[0] + 1.0) * p[1]).on(device, F64);
      Host.of(shape(2, 6, sides), p -> p[1] * p[2] / 55.0)
          .assertNear(LinearAlgebra.leastSquares(a, b), "");
    }
  }

  /** Zero, equal values, rank one, a zero column, a permutation, and graded elements. */
  @OnEveryDevice
  void degenerateMatricesHaveOrthonormalFactors(Device device) {
    Case c = new Case(F32, TestDevices.size(device, 13, 3));
    List<ToDoubleFunction<long[]>> elements =
        List.of(
            _ -> 0,
            p -> p[0] == p[1] ? -2 : 0,
            _ -> 1,
            p -> (p[0] + 0.3) * (p[1] + 0.3),
            p -> p[0] == 1 || p[1] == 1 ? 0 : Math.cos((double) p[0] * p[1]),
            p -> p[0] + p[1] == c.n() - 1 ? 1 : 0,
            p -> 1.0 / (1 + p[0] + p[1]),
            p -> Math.cos((double) p[0] * p[1]) * Math.pow(1e-7, (double) p[0] + p[1]));
    List<Matrix> a =
        elements.stream()
            .map(element -> Host.of(shape(c.n(), c.n()), element))
            .map(re -> new Matrix(re, re.map(_ -> 0)))
            .toList();
    checkQr(device, c, a);
    checkSvd(device, c, a);
    checkEigen(device, c, a);
  }

  private static void checkQr(Device device, Case c, List<Matrix> a) {
    for (Function<Tensor, Qr> call :
        List.<Function<Tensor, Qr>>of(LinearAlgebra::qr, LinearAlgebra::completeQr)) {
      List<List<Matrix>> found =
          recorded(upload(device, c.type(), a), call.andThen(qr -> List.of(qr.q(), qr.r())));
      for (int i = 0; i < a.size(); i++) {
        assertProduct(a.get(i), found.get(0).get(i), found.get(1).get(i), c);
        assertOrthonormal(found.get(0).get(i), c);
        assertUpper(found.get(1).get(i));
      }
    }
  }

  private static void checkSvd(Device device, Case c, List<Matrix> a) {
    Tensor x = upload(device, c.type(), a);
    List<Matrix> alone =
        recorded(x, m -> List.of(LinearAlgebra.singularValues(m).expandDims(1))).getFirst();
    for (Function<Tensor, Svd> call :
        List.<Function<Tensor, Svd>>of(LinearAlgebra::svd, LinearAlgebra::completeSvd)) {
      List<List<Matrix>> found =
          recorded(x, call.andThen(svd -> List.of(svd.u(), svd.s().expandDims(1), svd.vh())));
      for (int i = 0; i < a.size(); i++) {
        Matrix u = found.get(0).get(i);
        Matrix vh = found.get(2).get(i);
        double[] s = found.get(1).get(i).re().values;
        assertProduct(
            a.get(i), u, Matrix.diagonal(u.re().shape[1], vh.re().shape[0], s).times(vh), c);
        assertOrthonormal(u, c);
        assertOrthonormal(vh.adjoint(), c);
        for (int k = 0; k < s.length; k++) assertTrue(s[k] >= (k + 1 < s.length ? s[k + 1] : 0));
        assertArrayEquals(s, alone.get(i).re().values);
      }
    }
  }

  private static void checkEigen(Device device, Case c, List<Matrix> a) {
    List<List<Matrix>> found =
        recorded(
            withNaNAbove(device, c.type(), a),
            x -> {
              Eigen eigen = LinearAlgebra.symmetricEigen(x);
              Tensor alone = LinearAlgebra.symmetricEigenvalues(x);
              return List.of(eigen.vectors(), eigen.values().expandDims(1), alone.expandDims(1));
            });
    for (int i = 0; i < a.size(); i++) {
      Matrix v = found.get(0).get(i);
      double[] values = found.get(1).get(i).re().values;
      assertProduct(a.get(i), v, Matrix.diagonal(c.n(), c.n(), values).times(v.adjoint()), c);
      assertOrthonormal(v, c);
      assertArrayEquals(DoubleStream.of(values).map(x -> x + 0).sorted().toArray(), values, 0);
      assertArrayEquals(values, found.get(2).get(i).re().values);
    }
  }

  private static Matrix hermitian(Matrix a) {
    return new Matrix(
        Host.of(a.re().shape, p -> a.re().at(p) + a.re().at(p[1], p[0])),
        Host.of(a.im().shape, p -> a.im().at(p) - a.im().at(p[1], p[0])));
  }

  private static void assertOrthonormal(Matrix columns, Case c) {
    assertProduct(Matrix.identity(columns.re().shape[1]), columns.adjoint(), columns, c);
  }
}
