package dev.weft.bench.cpu;

import dev.weft.Device;
import dev.weft.bench.dense.BlackScholes;
import dev.weft.bench.dense.PrefixSum;
import dev.weft.bench.dense.SortKeys;
import dev.weft.bench.dense.Sum;
import dev.weft.bench.kernels.Mandelbrot;
import dev.weft.bench.kernels.NBody;
import dev.weft.bench.kernels.Saxpy;
import dev.weft.bench.sparse.CgIterations;
import dev.weft.bench.sparse.GraphProduct;
import dev.weft.bench.sparse.MultigridSolve;
import dev.weft.bench.sparse.PoissonCholesky;
import dev.weft.bench.sparse.Refactor;
import dev.weft.bench.sparse.Spmv;
import dev.weft.bench.timing.Rival;
import dev.weft.bench.timing.Target;
import dev.weft.bench.timing.Trial;
import dev.weft.bench.timing.Workload;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** A workload on the CPU, whatever device the others take. Its peers are in cpu_peers.py. */
public record OnCpu(Workload work, Target target, List<Rival> rivals) implements Workload {
  public static final List<Workload> ALL =
      List.of(
          new OnCpu(new Saxpy(), 1.1),
          new OnCpu(new NBody(), 0.5, JavaPeers.stream(JavaPeers::nbody)),
          new OnCpu(new BlackScholes(), 0.5, JavaPeers.stream(JavaPeers::blackScholes)),
          new OnCpu(new Mandelbrot(), 0.5, JavaPeers.stream(JavaPeers::mandelbrot)),
          new OnCpu(new Spmv(), 0.9),
          new OnCpu(CgIterations.large(), 0.9),
          new OnCpu(MultigridSolve.inSpace(), 0.4),
          new OnCpu(MultigridSolve.inThePlane(), 0.4),
          new OnCpu(GraphProduct.spmm(64, 0.9), 0.9),
          new OnCpu(new PrefixSum(), 1.0),
          new OnCpu(new Sum(), 1.0),
          new OnCpu(
              new SortKeys(),
              new Target.Rivals(),
              List.of(new Rival("Arrays.parallelSort", 0.7, _ -> JavaPeers.sort()))),
          new OnCpu(new Refactor(), 0.8),
          new OnCpu(PoissonCholesky.WHOLE, 0.8));

  private OnCpu(Workload work, double limit, Rival... rivals) {
    this(work, new Target.Ratio(limit), List.of(rivals));
  }

  @Override
  public String name() {
    return "cpu-" + work.name();
  }

  @Override
  public Device device(Device chosen) {
    return Device.of("cpu");
  }

  @Override
  public Trial prepare(Device device) {
    return work.prepare(device);
  }

  @Override
  public Optional<Path> missingData() {
    return work.missingData();
  }
}
