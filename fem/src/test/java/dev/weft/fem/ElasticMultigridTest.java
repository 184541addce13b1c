package dev.weft.fem;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.weft.Device;
import dev.weft.F64Array;
import dev.weft.sparse.BlockCsrMatrix;
import dev.weft.sparse.KrylovMethod;
import dev.weft.sparse.MultigridOptions;
import dev.weft.sparse.Preconditioner;
import dev.weft.sparse.SolveOptions;
import dev.weft.sparse.SolveResult;
import dev.weft.sparse.SolveStatus;
import dev.weft.sparse.Solver;
import dev.weft.testing.OnEveryDevice;
import dev.weft.testing.OnFastDevices;
import dev.weft.testing.TestDevices;
import java.util.Arrays;
import java.util.List;

class ElasticMultigridTest {
  private static final BilinearForm<VectorValue, VectorValue> ELASTICITY =
      (_, u, v) -> 1.5 * u.divergence() * v.divergence() + 2 * u.strain().dot(v.strain());

  @OnEveryDevice
  void rigidMotionsCauseNoForce(Device device) {
    for (CellShape shape : List.of(CellShape.TRIANGLE, CellShape.TETRAHEDRON)) {
      FunctionSpace<VectorValue> space =
          FunctionSpace.vector(
              Meshes.irregular(device, shape, TestDevices.size(device, 3, 1)),
              TestDevices.size(device, 2, 1));
      F64Array modes = VectorField.rigidBodyModes(space);
      assertEquals(shape.dimension() == 2 ? 3 : 6, modes.extent(0));
      BlockCsrMatrix<Double> a = stiffness(space);
      F64Array force = F64Array.zeros(device, space.size());
      for (int mode = 0; mode < modes.extent(0); mode++) {
        a.multiply(modes.select(0, mode), force);
        assertArrayEquals(new double[space.size()], force.toArray(), 1e-12);
        assertTrue(Arrays.stream(modes.select(0, mode).toArray()).anyMatch(x -> x != 0));
      }
    }
  }

  @OnEveryDevice
  void solvesAClampedBody(Device device) {
    CellShape shape = TestDevices.isFast(device) ? CellShape.TETRAHEDRON : CellShape.TRIANGLE;
    int small = solveClamped(Meshes.irregular(device, shape, TestDevices.size(device, 6, 8)), 1);
    assertTrue(small <= 15, small + " iterations");
    if (!TestDevices.isFast(device)) return;
    int large = solveClamped(Meshes.irregular(device, shape, 24), 1);
    assertTrue(large <= small + 5, large + " iterations after " + small);
    int quadratic = solveClamped(Meshes.irregular(device, shape, 8), 2);
    assertTrue(quadratic <= 30, quadratic + " iterations");
  }

  @OnFastDevices
  void solvesAFloatingBody(Device device) {
    CellMesh mesh = Meshes.irregular(device, CellShape.TETRAHEDRON, 12);
    FunctionSpace<VectorValue> space = FunctionSpace.vector(mesh, 1);
    F64Array pressure = mesh.boundary().vector(space, (p, v) -> -p.normal().dot(v.value()));
    int iterations = solve(space, stiffness(space), pressure);
    assertTrue(iterations <= 16, iterations + " iterations");
  }

  /** One wall holds it, and it slides along another. */
  private static int solveClamped(CellMesh mesh, int degree) {
    FunctionSpace<VectorValue> space = FunctionSpace.vector(mesh, degree);
    BlockCsrMatrix<Double> a = stiffness(space);
    a.scale(1e11);
    F64Array weight = mesh.cells().vector(space, (_, v) -> -v.value().y());
    Dirichlet.of(space)
        .fix(mesh.boundary().where(p -> p.x() < 1e-9))
        .fix(mesh.boundary().where(p -> p.x() > 1 - 1e-9), 0)
        .apply(a, weight, VectorField.zeros(space).values());
    return solve(space, a, weight);
  }

  private static BlockCsrMatrix<Double> stiffness(FunctionSpace<VectorValue> space) {
    return space.mesh().cells().matrix(space, space, ELASTICITY);
  }

  private static int solve(FunctionSpace<VectorValue> space, BlockCsrMatrix<Double> a, F64Array b) {
    MultigridOptions modes =
        MultigridOptions.defaults().withNearNullSpace(VectorField.rigidBodyModes(space));
    SolveOptions options =
        SolveOptions.defaults()
            .withPreconditioner(Preconditioner.multigrid(modes))
            .withTolerance(TestDevices.isFast(a.device()) ? 1e-8 : 1e-2);
    SolveResult result =
        Solver.of(KrylovMethod.CG, a, options).solve(b, VectorField.zeros(space).values());
    assertEquals(SolveStatus.CONVERGED, result.status(), result.toString());
    return result.iterations();
  }
}
