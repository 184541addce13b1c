package dev.weft.bench.sparse;

import dev.weft.DType;
import dev.weft.Device;
import dev.weft.F64Array;
import dev.weft.bench.timing.Inputs;
import dev.weft.bench.timing.Rival;
import dev.weft.bench.timing.Target;
import dev.weft.bench.timing.Trial;
import dev.weft.bench.timing.Workload;
import dev.weft.bench.timing.WrongResultException;
import dev.weft.sparse.CsrMatrix;
import dev.weft.sparse.HostMatrix;
import dev.weft.sparse.KrylovMethod;
import dev.weft.sparse.Preconditioner;
import dev.weft.sparse.SolveOptions;
import dev.weft.sparse.Solver;
import java.util.Arrays;
import java.util.List;

/**
 * A Poisson problem in f64 whose solution is a constant, solved to 1e-8 by CG with multigrid. The
 * time includes making the solver. The rival is CG with Jacobi.
 */
public record MultigridSolve(String name, int dimensions, int gpuSide, int cpuSide, double limit)
    implements Workload {
  private static final double TOLERANCE = 1e-8;

  public static MultigridSolve inSpace() {
    return new MultigridSolve("multigrid-3d", 3, 256, 100, 0.4);
  }

  public static MultigridSolve inThePlane() {
    return new MultigridSolve("multigrid-2d", 2, 2048, 1000, 0.1);
  }

  @Override
  public Target target() {
    return new Target.Rivals();
  }

  @Override
  public List<Rival> rivals() {
    return List.of(
        new Rival("CG with Jacobi", limit, device -> prepare(device, Preconditioner.jacobi())));
  }

  @Override
  public Trial prepare(Device device) {
    return prepare(device, Preconditioner.multigrid());
  }

  private Trial prepare(Device device, Preconditioner preconditioner) {
    int side = Workload.isGpu(device) ? gpuSide : cpuSide;
    HostMatrix host = dimensions == 2 ? HostMatrix.poisson2d(side) : HostMatrix.poisson3d(side);
    CsrMatrix<Double> a = CsrMatrix.of(device, DType.F64, host);
    SolveOptions options =
        SolveOptions.defaults().withPreconditioner(preconditioner).withTolerance(TOLERANCE);
    F64Array b = F64Array.uninitialized(device, a.rows());
    F64Array x = F64Array.uninitialized(device, a.rows());
    x.fill(1 + Inputs.fresh().doubleAt(0));
    a.multiply(x, b);
    x.fill(0.0);
    Runnable solve =
        () -> {
          x.fill(0.0);
          try (Solver<Double> solver = Solver.of(KrylovMethod.CG, a, options)) {
            solver.solve(b, x);
          }
        };
    return new Trial(
        "poisson" + dimensions + "d:" + side,
        1,
        solve,
        () -> check(side, b.toArray(), x.toArray()));
  }

  private void check(int side, double[] b, double[] x) {
    double[] r = new double[b.length];
    Arrays.parallelSetAll(r, row -> b[row] - CgIterations.stencil(dimensions, side, x, row));
    double residual = Math.sqrt(CgIterations.dot(r, r) / CgIterations.dot(b, b));
    if (!(residual <= TOLERANCE))
      throw new WrongResultException("the relative residual is " + residual);
  }
}
