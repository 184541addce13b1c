package dev.weft.bench;

import dev.weft.Device;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** A choice of workloads, to be timed on Weft and then on the peers. */
public final class Suite {
  private static final List<Workload> ALL =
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
          new Startup());

  private final List<Workload> workloads;

  Suite(List<Workload> workloads) {
    this.workloads = workloads;
  }

  /** The names of all workloads. */
  public static List<String> names() {
    return ALL.stream().map(Workload::name).toList();
  }

  /**
   * The workloads with these names, or all if there are no names.
   *
   * @throws IllegalArgumentException if a name is unknown
   */
  public static Suite of(List<String> names) {
    return new Suite(names.isEmpty() ? ALL : names.stream().map(Suite::named).distinct().toList());
  }

  /**
   * Runs the workloads.
   *
   * @param peersScript the path of peers.py
   * @param progress is told each step as it starts
   */
  public Report run(Device device, Path peersScript, Consumer<String> progress) {
    Map<Workload, Measurement> measured = new LinkedHashMap<>();
    List<String> failures = new ArrayList<>();
    List<String> notes = new ArrayList<>();
    for (Workload workload : workloads) {
      Path missing = workload.missingData().orElse(null);
      if (missing != null) {
        notes.add(workload.name() + " did not run: there is no " + missing + ". Set WEFT_DATA");
        continue;
      }
      progress.accept("Timing " + workload.name());
      try {
        measured.put(workload, Measurement.of(workload, device));
      } catch (WrongResultException e) {
        failures.add(workload.name() + " gave a wrong result: " + e.getMessage());
      }
    }
    progress.accept("Timing the peers");
    Peers peers = peers(device, peersScript);
    List<Row> rows = new ArrayList<>();
    measured.forEach(
        (workload, weft) ->
            rows.add(new Row(workload.name(), weft, peers.on(workload.name()), workload.target())));
    notes.addAll(peers.notes());
    return new Report(rows, failures, notes);
  }

  static boolean isGpu(Device device) {
    return device.capabilities().hardwareLanes();
  }

  private Peers peers(Device device, Path script) {
    List<String> names =
        workloads.stream()
            .filter(workload -> workload.target() instanceof Target.Ratio)
            .map(Workload::name)
            .toList();
    if (names.isEmpty()) return new Peers(List.of(), List.of());
    if (!isGpu(device))
      return Peers.none("they and the targets are for a GPU, and the sizes here suit a CPU");
    return Peers.run(script, device, names);
  }

  private static Workload named(String name) {
    for (Workload workload : ALL) {
      if (workload.name().equalsIgnoreCase(name)) return workload;
    }
    throw new IllegalArgumentException(
        "There is no workload named '" + name + "'. The names are " + String.join(", ", names()));
  }
}
