package dev.weft.bench.sparse;

import dev.weft.DType;
import dev.weft.Device;
import dev.weft.F64Array;
import dev.weft.bench.timing.Target;
import dev.weft.bench.timing.Trial;
import dev.weft.bench.timing.Workload;
import dev.weft.sparse.CsrMatrix;
import dev.weft.sparse.HostMatrix;
import dev.weft.sparse.lu.DirectSolver;
import dev.weft.sparse.lu.LuOptions;
import dev.weft.sparse.lu.SparseLu;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** The first analysis and factorization of a KKT system, until the device is ready to solve. */
public final class Factor implements Workload {
  @Override
  public String name() {
    return "factor";
  }

  @Override
  public Target target() {
    return new Target.Ratio(0.8);
  }

  @Override
  public Optional<Path> missingData() {
    return PowerSystems.missingData();
  }

  @Override
  public Trial prepare(Device device) {
    return trial(
        "ACTIVSg2000 KKT",
        device,
        PowerSystems.kkt(9),
        matrix -> SparseLu.factor(matrix, LuOptions.defaults()));
  }

  static Trial trial(
      String size,
      Device device,
      HostMatrix host,
      Function<CsrMatrix<Double>, DirectSolver<Double>> factor) {
    CsrMatrix<Double> matrix = CsrMatrix.of(device, DType.F64, host);
    List<DirectSolver<Double>> made = new ArrayList<>();
    return new Trial(
        size,
        1,
        () -> {
          if (!made.isEmpty()) made.removeLast().close();
          made.add(factor.apply(matrix));
        },
        () -> {
          F64Array b = Refactor.randomVectors(device, host.rows());
          F64Array x = b.copy();
          made.forEach(solver -> solver.solve(b, x));
          PowerSystems.requireSolution(host, host.values(), b.toArray(), x.toArray());
        });
  }
}
