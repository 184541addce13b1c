package dev.weft.bench.sparse;

import dev.weft.CounterRandom;
import dev.weft.DType;
import dev.weft.Device;
import dev.weft.F64Array;
import dev.weft.bench.timing.Inputs;
import dev.weft.bench.timing.Target;
import dev.weft.bench.timing.Trial;
import dev.weft.bench.timing.Workload;
import dev.weft.bench.timing.WrongResultException;
import dev.weft.sparse.CsrMatrix;
import dev.weft.sparse.HostMatrix;
import dev.weft.sparse.lu.LuOptions;
import dev.weft.sparse.lu.SparseLu;
import java.nio.file.Path;
import java.util.Optional;

/** Refactors a KKT system with the pivots of the one before, and solves it, with all checks. */
public final class Refactor implements Workload {
  @Override
  public String name() {
    return "refactor";
  }

  @Override
  public Target target() {
    return new Target.Ratio(0.5);
  }

  @Override
  public Optional<Path> missingData() {
    return PowerSystems.missingData();
  }

  @Override
  public Trial prepare(Device device) {
    SparseLu<Double> lu =
        SparseLu.factor(CsrMatrix.of(device, DType.F64, PowerSystems.kkt(9)), LuOptions.defaults());
    HostMatrix next = PowerSystems.kkt(10);
    F64Array values = F64Array.of(device, next.values());
    F64Array b = randomVectors(device, next.rows());
    F64Array x = F64Array.zeros(device, next.rows());
    return new Trial(
        "ACTIVSg2000 KKT",
        1,
        () -> {
          lu.refactor(values);
          if (lu.solve(b, x).factoredAfresh())
            throw new WrongResultException("the first system's pivots were not kept");
        },
        () -> PowerSystems.requireSolution(next, next.values(), b.toArray(), x.toArray()));
  }

  static F64Array randomVectors(Device device, long... shape) {
    CounterRandom random = Inputs.fresh();
    F64Array vectors = F64Array.uninitialized(device, shape);
    device.forEach(vectors.length(), i -> vectors.set(i, random.doubleAt(i) - 0.5));
    return vectors;
  }
}
