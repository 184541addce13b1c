package dev.weft.bench;

import dev.weft.Device;
import dev.weft.bench.batched.Factorizations;
import dev.weft.bench.cpu.OnCpu;
import dev.weft.bench.dense.BlackScholes;
import dev.weft.bench.dense.ConvLayer;
import dev.weft.bench.dense.Decode;
import dev.weft.bench.dense.FusedAttention;
import dev.weft.bench.dense.ImageFilter;
import dev.weft.bench.dense.LayerNorm;
import dev.weft.bench.dense.LinearGelu;
import dev.weft.bench.dense.Matmul;
import dev.weft.bench.dense.NearestNeighbours;
import dev.weft.bench.dense.NormalNumbers;
import dev.weft.bench.dense.PrefixSum;
import dev.weft.bench.dense.SmallMatmuls;
import dev.weft.bench.dense.SoftmaxOfRows;
import dev.weft.bench.dense.SortKeys;
import dev.weft.bench.dense.Sum;
import dev.weft.bench.dense.TileGemm;
import dev.weft.bench.dense.TopOfRows;
import dev.weft.bench.dense.Transpose;
import dev.weft.bench.geometry.MeshWork;
import dev.weft.bench.geometry.TestMesh;
import dev.weft.bench.kernels.Checks;
import dev.weft.bench.kernels.HostCopy;
import dev.weft.bench.kernels.Launch;
import dev.weft.bench.kernels.NBody;
import dev.weft.bench.kernels.Saxpy;
import dev.weft.bench.kernels.Semaphores;
import dev.weft.bench.peers.Peer;
import dev.weft.bench.peers.Peers;
import dev.weft.bench.sparse.AssembleLaplace;
import dev.weft.bench.sparse.CgIterations;
import dev.weft.bench.sparse.Factor;
import dev.weft.bench.sparse.GraphProduct;
import dev.weft.bench.sparse.MultigridSolve;
import dev.weft.bench.sparse.PoissonCholesky;
import dev.weft.bench.sparse.PowerFlow;
import dev.weft.bench.sparse.Refactor;
import dev.weft.bench.sparse.RefactorBatch;
import dev.weft.bench.sparse.SparseSquare;
import dev.weft.bench.sparse.Spmv;
import dev.weft.bench.startup.Startup;
import dev.weft.bench.timing.Bandwidth;
import dev.weft.bench.timing.Measurement;
import dev.weft.bench.timing.Rival;
import dev.weft.bench.timing.Target;
import dev.weft.bench.timing.Workload;
import dev.weft.bench.timing.WrongResultException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** A choice of workloads. Each is timed on Weft, and then on its peers. */
public final class Suite {
  static final List<Workload> FOR_GPUS =
      List.of(
          new Launch(),
          new Saxpy(),
          new NBody(),
          new Spmv(),
          CgIterations.small(),
          CgIterations.large(),
          MultigridSolve.inSpace(),
          MultigridSolve.inThePlane(),
          new SparseSquare(),
          new Factor(),
          new Refactor(),
          new RefactorBatch(),
          PoissonCholesky.REFACTOR,
          PoissonCholesky.ANALYSIS,
          PowerFlow.GOC,
          PowerFlow.PEGASE,
          PowerFlow.JOINED,
          Factorizations.SOLVE,
          Factorizations.CHOLESKY,
          Factorizations.SVD,
          new BlackScholes(),
          new Sum(),
          new PrefixSum(),
          new SortKeys(),
          new TopOfRows(),
          SoftmaxOfRows.SHORT,
          SoftmaxOfRows.VOCABULARY,
          new LayerNorm(),
          new NormalNumbers(),
          new Transpose(),
          new Matmul(),
          TileGemm.BF16,
          TileGemm.F64,
          new LinearGelu(),
          SmallMatmuls.BATCH,
          SmallMatmuls.ONE,
          Decode.RECORDED,
          Decode.EAGER,
          new ConvLayer(),
          ImageFilter.convolve(),
          ImageFilter.median(),
          new FusedAttention(),
          new NearestNeighbours(),
          GraphProduct.spmm(16, 0.25),
          GraphProduct.spmm(64, 0.48),
          GraphProduct.spmm(256, 0.5),
          GraphProduct.spmmMax(),
          GraphProduct.sddmm(),
          AssembleLaplace.afresh(),
          AssembleLaplace.ontoItsPattern(),
          new MeshWork(MeshWork.Kind.BUILD, TestMesh.TORUS),
          new MeshWork(MeshWork.Kind.REFIT, TestMesh.TORUS),
          new MeshWork(MeshWork.Kind.RAYS, TestMesh.TORUS),
          new MeshWork(MeshWork.Kind.CLOSEST, TestMesh.TORUS),
          new MeshWork(MeshWork.Kind.BUILD, TestMesh.BUNNY),
          new MeshWork(MeshWork.Kind.REFIT, TestMesh.BUNNY),
          new MeshWork(MeshWork.Kind.RAYS, TestMesh.BUNNY),
          new MeshWork(MeshWork.Kind.CLOSEST, TestMesh.BUNNY),
          new Semaphores(),
          Checks.stencil(),
          Checks.nbody(),
          Checks.gather(),
          new HostCopy("upload", true),
          new HostCopy("download", false),
          Startup.KERNEL,
          Startup.ANALYSES,
          Startup.SOLVE,
          Startup.POWER_FLOW);

  private static final List<Workload> ALL =
      Stream.concat(FOR_GPUS.stream(), OnCpu.ALL.stream()).toList();

  private final List<Workload> workloads;

  Suite(List<Workload> workloads) {
    this.workloads = workloads;
  }

  /** The names of all workloads. */
  public static List<String> names() {
    return ALL.stream().map(Workload::name).toList();
  }

  /**
   * The workloads with these names. With none, all on a GPU, and else those for the CPU.
   *
   * @throws IllegalArgumentException if a name is unknown
   */
  public static Suite of(List<String> names) {
    return new Suite(names.stream().map(Suite::named).distinct().toList());
  }

  /**
   * Runs the workloads.
   *
   * @param scripts the folder of peers.py
   * @param progress is told each step as it starts
   * @param finished is given each row as soon as it is complete
   */
  public Report run(
      Device device, Path scripts, Consumer<String> progress, Consumer<Row> finished) {
    List<Row> rows = new ArrayList<>();
    List<String> failures = new ArrayList<>();
    List<String> notes = new ArrayList<>();
    Bandwidth bandwidth = new Bandwidth(device);
    List<Workload> defaults = Workload.isGpu(device) ? ALL : OnCpu.ALL;
    try (Peers peers = new Peers(device, scripts, notes::add)) {
      for (Workload workload : workloads.isEmpty() ? defaults : workloads) {
        Path missing = workload.missingData().orElse(null);
        if (missing != null) {
          notes.add(workload.name() + " did not run: there is no " + missing + ". Set WEFT_DATA");
          continue;
        }
        progress.accept("Timing " + workload.name());
        try {
          List<Row> own = measure(workload, workload.device(device), bandwidth, peers);
          own.forEach(finished);
          rows.addAll(own);
        } catch (WrongResultException e) {
          failures.add(workload.name() + " gave a wrong result: " + e.getMessage());
        }
      }
    }
    return new Report(rows, failures, notes);
  }

  private static List<Row> measure(
      Workload workload, Device device, Bandwidth bandwidth, Peers peers) {
    String name = workload.name();
    Measurement weft = Measurement.of(workload, device);
    List<Row> rows = new ArrayList<>();
    if (!(workload.target() instanceof Target.Rivals)) {
      Optional<Double> limit = bandwidth.limitMicros(workload);
      List<Peer> others = workload.target() instanceof Target.Ratio ? peers.time(name) : List.of();
      rows.add(new Row(name, weft, others, workload.target(), limit));
    }
    for (Rival rival : workload.rivals()) {
      Peer peer = new Peer(name, rival.name(), Measurement.of(rival.prepare(), device).micros());
      rows.add(
          new Row(name, weft, List.of(peer), new Target.Ratio(rival.limit()), Optional.empty()));
    }
    return rows;
  }

  private static Workload named(String name) {
    for (Workload workload : ALL) {
      if (workload.name().equalsIgnoreCase(name)) return workload;
    }
    throw new IllegalArgumentException(
        "There is no workload named '" + name + "'. The names are " + String.join(", ", names()));
  }
}
