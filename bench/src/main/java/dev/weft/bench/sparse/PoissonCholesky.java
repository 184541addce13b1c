package dev.weft.bench.sparse;

import dev.weft.DType;
import dev.weft.Device;
import dev.weft.F64Array;
import dev.weft.bench.timing.Target;
import dev.weft.bench.timing.Trial;
import dev.weft.bench.timing.Workload;
import dev.weft.sparse.CsrMatrix;
import dev.weft.sparse.HostMatrix;
import dev.weft.sparse.lu.LuOptions;
import dev.weft.sparse.lu.SparseCholesky;
import java.util.function.Function;
import java.util.stream.DoubleStream;

/** Sparse Cholesky of the 3-d Poisson matrix. */
public record PoissonCholesky(String name, Target target, Function<Device, Trial> trial)
    implements Workload {
  /** Refactors new values and solves, with all checks. */
  public static final Workload REFACTOR =
      new PoissonCholesky("cholesky", new Target.Ratio(0.5), PoissonCholesky::refactor);

  /** The ordering and the analysis, with the first factorization that always follows them. */
  public static final Workload ANALYSIS =
      new PoissonCholesky("cholesky-analysis", new Target.Ratio(0.8), PoissonCholesky::analyse);

  /** All that one system takes: the analysis, the factorization and a solve. */
  public static final Workload WHOLE =
      new PoissonCholesky("cholesky", new Target.Ratio(0.8), PoissonCholesky::solveOnce);

  @Override
  public Trial prepare(Device device) {
    return trial.apply(device);
  }

  private static Trial refactor(Device device) {
    HostMatrix host = HostMatrix.poisson3d(edge(device));
    SparseCholesky<Double> cholesky =
        SparseCholesky.factor(CsrMatrix.of(device, DType.F64, host), LuOptions.defaults());
    double[] shifted = DoubleStream.of(host.values()).map(v -> v > 0 ? v + 0.01 : v).toArray();
    F64Array values = F64Array.of(device, shifted);
    F64Array b = Refactor.randomVectors(device, host.rows());
    F64Array x = F64Array.zeros(device, host.rows());
    return new Trial(
        size(device),
        1,
        () -> {
          cholesky.refactor(values);
          cholesky.solve(b, x);
        },
        () -> PowerSystems.requireSolution(host, shifted, b.toArray(), x.toArray()));
  }

  private static Trial analyse(Device device) {
    return Factor.trial(
        size(device),
        device,
        HostMatrix.poisson3d(edge(device)),
        matrix -> SparseCholesky.factor(matrix, LuOptions.defaults()));
  }

  private static Trial solveOnce(Device device) {
    HostMatrix host = HostMatrix.poisson3d(40);
    CsrMatrix<Double> matrix = CsrMatrix.of(device, DType.F64, host);
    F64Array b = Refactor.randomVectors(device, host.rows());
    F64Array x = F64Array.zeros(device, host.rows());
    return new Trial(
        "Poisson 40^3",
        1,
        () -> {
          try (var cholesky = SparseCholesky.factor(matrix, LuOptions.defaults())) {
            cholesky.solve(b, x);
          }
        },
        () -> PowerSystems.requireSolution(host, host.values(), b.toArray(), x.toArray()));
  }

  private static int edge(Device device) {
    return Workload.isGpu(device) ? 64 : 24;
  }

  private static String size(Device device) {
    return "Poisson " + edge(device) + "^3";
  }
}
