package dev.weft.bench;

import dev.weft.Device;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** A choice of workloads, to be timed on Weft and then on the peers. */
public final class Suite {
  static final List<Workload> FOR_GPUS =
      List.of(
          new Launch(),
          new Saxpy(),
          new NBody(),
          new Spmv(),
          CgIterations.small(),
          CgIterations.large(),
          new Factor(),
          new Refactor(),
          new RefactorBatch(),
          new BlackScholes(),
          new Sum(),
          new PrefixSum(),
          new SortKeys(),
          new TopOfRows(),
          new SoftmaxOfRows(),
          new Transpose(),
          new Matmul(),
          new TileGemm(),
          ImageFilter.convolve(),
          ImageFilter.median(),
          GraphProduct.spmm(16, 0.6),
          GraphProduct.spmm(64, 0.8),
          GraphProduct.spmm(256, 0.85),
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
          new Startup());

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
   */
  public Report run(Device device, Path scripts, Consumer<String> progress) {
    List<Row> rows = new ArrayList<>();
    List<String> failures = new ArrayList<>();
    List<String> notes = new ArrayList<>();
    Bandwidth bandwidth = new Bandwidth(device);
    for (Workload workload : workloads.isEmpty() ? (isGpu(device) ? ALL : OnCpu.ALL) : workloads) {
      Path missing = workload.missingData().orElse(null);
      if (missing != null) {
        notes.add(workload.name() + " did not run: there is no " + missing + ". Set WEFT_DATA");
        continue;
      }
      progress.accept("Timing " + workload.name());
      try {
        rows.addAll(measure(workload, workload.device(device), bandwidth));
      } catch (WrongResultException e) {
        failures.add(workload.name() + " gave a wrong result: " + e.getMessage());
      }
    }
    progress.accept("Timing the peers");
    Peers peers = Peers.of(rows, device, scripts);
    rows.replaceAll(peers::addTo);
    notes.addAll(peers.notes());
    return new Report(rows, failures, notes);
  }

  private static List<Row> measure(Workload workload, Device device, Bandwidth bandwidth) {
    String name = workload.name();
    Measurement weft = Measurement.of(workload, device);
    List<Row> rows = new ArrayList<>();
    if (!(workload.target() instanceof Target.Rivals))
      rows.add(new Row(name, weft, List.of(), workload.target(), bandwidth.limitMicros(workload)));
    for (Rival rival : workload.rivals()) {
      Peer peer = new Peer(name, rival.name(), Measurement.of(rival.prepare(), device).micros());
      rows.add(
          new Row(name, weft, List.of(peer), new Target.Ratio(rival.limit()), Optional.empty()));
    }
    return rows;
  }

  static boolean isGpu(Device device) {
    return device.capabilities().hardwareLanes();
  }

  private static Workload named(String name) {
    for (Workload workload : ALL) {
      if (workload.name().equalsIgnoreCase(name)) return workload;
    }
    throw new IllegalArgumentException(
        "There is no workload named '" + name + "'. The names are " + String.join(", ", names()));
  }
}
