package dev.weft.sparse;

import static dev.weft.sparse.KrylovMethod.CG;
import static dev.weft.sparse.MultigridSystems.EVEN;
import static dev.weft.sparse.MultigridSystems.OPTIONS;
import static dev.weft.sparse.MultigridSystems.assertConverged;
import static dev.weft.sparse.MultigridSystems.assertSolves;
import static dev.weft.sparse.MultigridSystems.diffusion;
import static dev.weft.sparse.MultigridSystems.map;
import static dev.weft.sparse.MultigridSystems.with;

import dev.weft.DType;
import dev.weft.Device;
import dev.weft.sparse.internal.vectors.Scalar;
import dev.weft.testing.OnFastDevices;
import java.util.List;
import java.util.stream.IntStream;

/** Multigrid at the ends of the range and the precision of each type. */
class MultigridTypesTest {
  @OnFastDevices
  void solvesSingularSystems(Device device) {
    HostMatrix whole = diffusion(120, 2, (_, point) -> 1.1 + Math.sin(9 * point[0]), false);
    HostMatrix islands =
        diffusion(120, 2, (axis, point) -> isCut(point[axis]) ? 0 : 0.1 + point[0], false);
    for (HostMatrix host : List.of(whole, islands, diffusion(3, 2, EVEN, false))) {
      double[] b = Systems.times(host, Systems.random(host.rows(), false));
      for (DType<?> type : Fixtures.TYPES) {
        SolveOptions options = OPTIONS.withTolerance(type.equals(DType.F32) ? 1e-5 : 1e-11);
        assertConverged(
            18, Systems.solveHonestly(CG, CsrMatrix.of(device, type, host), host, options, b));
      }
    }
  }

  @OnFastDevices
  void worksAtAnyScaleAndSign(Device device) {
    HostMatrix poisson = HostMatrix.poisson2d(60);
    for (double factor : new double[] {1e200, -1e-200})
      assertSolves(device, 12, map(poisson, (_, _, v) -> Scalar.of(factor * v)));
    for (double factor : new double[] {-0x1p80, 0x1p-80}) {
      HostMatrix host = map(poisson, (_, _, v) -> Scalar.of(factor * v));
      assertSolves(7, CG, CsrMatrix.of(device, DType.F32, host), host, OPTIONS.withTolerance(1e-4));
    }
  }

  /** Turning each unknown by its own phase turns the constant with it. */
  @OnFastDevices
  void takesTheNearNullVectorOfAHermitianMatrix(Device device) {
    HostMatrix host =
        map(
            HostMatrix.poisson2d(60),
            (i, j, v) -> new Scalar(v * Math.cos(i - j), v * Math.sin(i - j)));
    double[] phases =
        IntStream.range(0, 2 * host.rows())
            .mapToDouble(k -> k % 2 == 0 ? Math.cos(k >> 1) : Math.sin(k >> 1))
            .toArray();
    SolveOptions options =
        with(
            MultigridOptions.defaults()
                .withNearNullSpace(Systems.upload(device, DType.COMPLEX128, phases)));
    assertSolves(12, CG, CsrMatrix.of(device, DType.COMPLEX128, host), host, options);
  }

  /** Cuts a side of 120 points into pieces of 2, 3, 10 and 105. */
  private static boolean isCut(double coordinate) {
    int face = (int) (coordinate * 121);
    return face == 2 || face == 5 || face == 15;
  }
}
