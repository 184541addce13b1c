package dev.weft.sparse;

import static dev.weft.sparse.Fixtures.assertRefused;
import static dev.weft.sparse.KrylovMethod.CG;
import static dev.weft.sparse.MultigridSystems.EVEN;
import static dev.weft.sparse.MultigridSystems.OPTIONS;
import static dev.weft.sparse.MultigridSystems.assertConverged;
import static dev.weft.sparse.MultigridSystems.assertSolves;
import static dev.weft.sparse.MultigridSystems.diffusion;
import static dev.weft.sparse.MultigridSystems.map;
import static dev.weft.sparse.MultigridSystems.with;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.weft.DType;
import dev.weft.Device;
import dev.weft.DeviceArray;
import dev.weft.F64Array;
import dev.weft.Graph;
import dev.weft.I32Array;
import dev.weft.sparse.MultigridSystems.Conductivity;
import dev.weft.sparse.internal.storage.Triplets;
import dev.weft.sparse.internal.vectors.Scalar;
import dev.weft.testing.OnEveryDevice;
import dev.weft.testing.OnFastDevices;
import dev.weft.testing.TestDevices;
import java.util.Arrays;
import java.util.Random;
import java.util.function.Consumer;
import java.util.function.IntPredicate;

/** Jacobi would need many times the iterations that are allowed here. */
class MultigridTest {
  @OnEveryDevice
  void solvesAndRepeatsExactly(Device device) {
    HostMatrix host = HostMatrix.poisson2d(TestDevices.size(device, 150, 13));
    CsrMatrix<Double> a = CsrMatrix.of(device, DType.F64, host);
    SolveOptions options = OPTIONS.withTolerance(TestDevices.isFast(device) ? 1e-8 : 1e-3);
    SolveResult first = assertSolves(12, CG, a, host, options);
    if (TestDevices.isFast(device))
      assertEquals(first.residual(), assertSolves(12, CG, a, host, options).residual());
  }

  /** The counts are those of PyAMG 5.3's smoothed aggregation with CG, on the same matrices. */
  @OnFastDevices
  void needsAboutAsFewIterationsAsPyamg(Device device) {
    Conductivity layered = (axis, _) -> axis == 1 ? 1 : 1e-3;
    Conductivity chequered =
        (_, point) -> Arrays.stream(point).mapToInt(x -> (int) (7 * x)).sum() % 2 == 0 ? 1e4 : 1;
    assertSolves(device, 1.25 * 10, diffusion(400, 2, EVEN, true));
    assertSolves(device, 1.25 * 10, diffusion(48, 3, EVEN, true));
    // PyAMG takes 102, 54, 37 and 28 on these.
    assertSolves(device, 17, diffusion(256, 2, layered, true));
    assertSolves(device, 15, diffusion(48, 3, layered, true));
    assertSolves(device, 19, diffusion(256, 2, chequered, true));
    assertSolves(device, 13, diffusion(36, 3, chequered, true));
  }

  @OnFastDevices
  void iterationsStayFlatAsTheMeshGrows(Device device) {
    int small = assertSolves(device, 12, HostMatrix.poisson2d(50));
    assertSolves(device, small + 3, HostMatrix.poisson2d(700));
  }

  @OnFastDevices
  void leavesDirichletRowsToTheSmoother(Device device) {
    HostMatrix free = diffusion(100, 2, EVEN, false);
    IntPredicate fixed = i -> i % 100 == 0 || i % 997 == 0;
    assertSolves(
        device,
        15,
        map(
            free,
            (i, j, v) -> Scalar.of(!fixed.test(i) && !fixed.test(j) ? 1e9 * v : i == j ? 1 : 0)));
    assertSolves(device, 17, map(free, (i, j, v) -> Scalar.of(i == j && fixed.test(i) ? 1e30 : v)));
    assertSolves(device, 1, map(free, (i, j, _) -> Scalar.of(i == j ? i + 1 : 0)));
  }

  /** Smoothing the prolongation would make the coarse matrix dense. */
  @OnFastDevices
  void staysSparseOnAGraphWithHubs(Device device) {
    int n = 100_000;
    Random random = new Random(1);
    Triplets triplets = new Triplets(n, n, false);
    for (int edge = 0; edge < 4 * n; edge++) {
      int node = edge / 4;
      int hub = (int) (n * Math.pow(random.nextDouble(), 3));
      triplets.add(node, node, 1.001, 0);
      triplets.add(hub, hub, 1, 0);
      triplets.add(node, hub, -1, 0);
      triplets.add(hub, node, -1, 0);
    }
    HostMatrix host = new HostMatrix(triplets.compress());
    CsrMatrix<Double> a = CsrMatrix.of(device, DType.F64, host);
    long before = device.memory().usedBytes();
    try (var _ = Solver.of(CG, a, OPTIONS)) {
      assertTrue(device.memory().usedBytes() - before < 100 * a.entries());
    }
    assertSolves(12, CG, a, host, OPTIONS);
  }

  @OnEveryDevice
  void solvesTinyMatricesDirectly(Device device) {
    assertSolves(device, 1, Fixtures.dense(1, 1, -4));
    assertSolves(device, 1, HostMatrix.poisson2d(3));
    CsrMatrix<Double> empty = CsrMatrix.of(device, DType.F64, Fixtures.dense(0, 0));
    F64Array none = F64Array.zeros(device, 0);
    assertConverged(0, Solver.of(CG, empty, OPTIONS).solve(none, none));
  }

  @OnFastDevices
  void aRecordedUpdateFollowsTheValues(Device device) {
    CsrMatrix<Double> a = CsrMatrix.of(device, DType.F64, HostMatrix.poisson2d(100));
    HostMatrix changed = diffusion(100, 2, (_, point) -> 50 * Math.exp(6 * point[0]), true);
    F64Array b = F64Array.of(device, Fixtures.rowSums(changed));
    F64Array x = F64Array.zeros(device, a.rows());
    Solver<Double> solver = Solver.of(CG, a, OPTIONS);
    Graph step =
        device.record(
            () -> {
              x.fill(0.0);
              solver.update();
              solver.enqueue(b, x);
            });
    a.values().copyFrom(F64Array.of(device, changed.values()));
    SolveResult stale = solver.solve(b, x);
    assertConverged(400, stale);
    assertTrue(stale.iterations() > 30, stale.toString());
    step.replay();
    assertConverged(12, solver.result());
    assertArrayEquals(Fixtures.filled(a.rows(), 1), x.toArray(), 1e-5);

    a.values().slice(0, 1).copyFrom(F64Array.zeros(device, 1));
    step.replay();
    assertEquals(SolveStatus.NOT_FINITE, solver.result().status());
  }

  @OnEveryDevice
  void refusesWhatItCannotUse(Device device) {
    for (double bad : new double[] {0, Double.NaN, Double.POSITIVE_INFINITY}) {
      CsrMatrix<Double> a = CsrMatrix.of(device, DType.F64, Fixtures.dense(2, 2, 2, 1, 1, bad));
      assertRefused("row 1", () -> Solver.of(CG, a, OPTIONS));
    }
    CsrMatrix<Double> a = CsrMatrix.of(device, DType.F64, HostMatrix.poisson2d(2));
    MultigridOptions defaults = MultigridOptions.defaults();
    Consumer<DeviceArray<?>> use =
        vectors -> Solver.of(CG, a, with(defaults.withNearNullSpace(vectors)));
    assertRefused("has 4 rows", () -> use.accept(F64Array.zeros(device, 4, 2)));
    assertRefused("has 4 rows", () -> use.accept(I32Array.zeros(device, 4)));
    assertRefused("1 to 64 vectors", () -> use.accept(F64Array.zeros(device, 65, 4)));
    assertRefused(
        "Element 2", () -> use.accept(F64Array.of(device, new double[] {1, 1, Double.NaN, 1})));
    assertRefused(
        "needs a matrix",
        () -> Solver.of(CG, LinearOperator.of(device, DType.F64, 4, a::multiply), OPTIONS));
    assertRefused("1 to 8", () -> defaults.withSmoothingDegree(0));
    assertRefused("0 to 1", () -> defaults.withStrength(Double.NaN));
  }
}
