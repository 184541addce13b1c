package dev.weft.sparse;

import static dev.weft.sparse.KrylovMethod.CG;
import static dev.weft.sparse.MultigridSystems.OPTIONS;
import static dev.weft.sparse.MultigridSystems.assertConverged;
import static dev.weft.sparse.MultigridSystems.assertSolves;
import static dev.weft.sparse.MultigridSystems.map;
import static dev.weft.sparse.MultigridSystems.with;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.weft.DType;
import dev.weft.Device;
import dev.weft.F64Array;
import dev.weft.Tape;
import dev.weft.sparse.internal.krylov.KrylovSettings;
import dev.weft.sparse.internal.vectors.Scalar;
import dev.weft.testing.OnFastDevices;
import java.util.List;

/** Multigrid with other methods, blocks, batches and gradients. */
class MultigridUsesTest {
  @OnFastDevices
  void servesEveryMethodAndSmoother(Device device) {
    HostMatrix poisson = HostMatrix.poisson2d(80);
    HostMatrix flow =
        map(poisson, (i, j, v) -> Scalar.of(v + (i == j ? 0.2 : i == j + 1 ? -0.2 : 0)));
    for (KrylovMethod method : KrylovMethod.values()) {
      HostMatrix host = KrylovSettings.isSelfAdjoint(method) ? poisson : flow;
      assertSolves(16, method, CsrMatrix.of(device, DType.F64, host), host, OPTIONS);
    }
    CsrMatrix<Double> a = CsrMatrix.of(device, DType.F64, poisson);
    assertSolves(18, CG, a, poisson, with(MultigridOptions.defaults().withSmoothingDegree(1)));
    assertSolves(9, CG, a, poisson, with(MultigridOptions.defaults().withSmoothingDegree(8)));
    assertSolves(14, CG, a, poisson, with(MultigridOptions.defaults().withStrength(0)));
  }

  @OnFastDevices
  void takesBlocksOfAnyShape(Device device) {
    HostMatrix host = HostMatrix.poisson2d(60);
    int n = host.rows();
    BlockCsrMatrix<Double> plain = BlockCsrMatrix.of(CsrMatrix.of(device, DType.F64, host));
    for (BlockShape shape :
        List.of(BlockShape.square(n / 2, 2), BlockShape.of(n / 2, n / 3, 2, 3))) {
      BlockCsrMatrix<Double> a = BlockCsrMatrix.zeros(device, DType.F64, shape, plain.capacity());
      BlockAlgebra.assign(plain, a, Sparsity.REBUILD);
      assertSolves(16, CG, a, host, OPTIONS);
    }
  }

  @OnFastDevices
  void keepsTheSystemsOfABatchApart(Device device) {
    HostMatrix host =
        map(
            HostMatrix.poisson2d(40),
            (i, j, v) -> Scalar.of(i < 800 != j < 800 ? 0 : i < 800 ? v : -v));
    BlockCsrMatrix<Double> a = BlockCsrMatrix.of(CsrMatrix.of(device, DType.F64, host));
    a.dropZeros();
    F64Array b = F64Array.of(device, Fixtures.rowSums(host));
    b.set(0, Double.NaN);
    F64Array x = F64Array.zeros(device, 1600);
    SolveResult result = Solver.of(CG, a, OPTIONS.withBatch(0, 800, 1600)).solve(b, x);
    assertEquals(SolveStatus.NOT_FINITE, result.systems().getFirst().status());
    assertConverged(12, result.systems().getLast());
    assertArrayEquals(Fixtures.filled(800, 1), x.slice(800, 1600).toArray(), 1e-6);
  }

  /** The gradient of the sum of x solves the same system for ones. */
  @OnFastDevices
  void aSolveHasAGradient(Device device) {
    HostMatrix host = HostMatrix.poisson2d(30);
    CsrMatrix<Double> a = CsrMatrix.of(device, DType.F64, host);
    double[] ones = Fixtures.filled(host.rows(), 1);
    F64Array b = F64Array.of(device, ones);
    F64Array x = F64Array.zeros(device, host.rows());
    try (Tape tape = Tape.open(device)) {
      tape.watch(b);
      tape.watch(a.values());
      Solver.of(CG, a, OPTIONS).solve(b, x);
      tape.backward(x);
      assertArrayEquals(ones, Fixtures.product(host, Fixtures.download(tape.gradient(b))), 1e-6);
    }
  }
}
