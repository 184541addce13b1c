package dev.weft.bench.geometry;

import dev.weft.Device;
import dev.weft.I32Array;
import dev.weft.RecordArray;
import dev.weft.Scope;
import dev.weft.bench.timing.Target;
import dev.weft.bench.timing.Trial;
import dev.weft.bench.timing.Workload;
import dev.weft.bench.timing.WrongResultException;
import dev.weft.geometry.HostMesh;
import dev.weft.geometry.Mesh;
import dev.weft.math.Vec3;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.Optional;

/** Building, refitting and searching the tree of a triangle mesh. */
public record MeshWork(Kind kind, TestMesh shape) implements Workload {
  /** Enough points to check a tree. */
  private static final int FEW = 64;

  public enum Kind {
    BUILD("bvh-build", 0.43, 0.9),
    REFIT("bvh-refit", 0.5, 0.9),
    RAYS("rays", 0.2, 0.6),
    CLOSEST("closest", 0.12, 0.5);

    private final String label;
    private final double torusRatio;
    private final double bunnyRatio;

    Kind(String label, double torusRatio, double bunnyRatio) {
      this.label = label;
      this.torusRatio = torusRatio;
      this.bunnyRatio = bunnyRatio;
    }
  }

  @Override
  public String name() {
    return kind.label + shape.suffix;
  }

  @Override
  public Target target() {
    return new Target.Ratio(shape == TestMesh.TORUS ? kind.torusRatio : kind.bunnyRatio);
  }

  @Override
  public Optional<Path> missingData() {
    return shape.missingData();
  }

  @Override
  public Trial prepare(Device device) {
    HostMesh host = shape.load(device);
    return switch (kind) {
      case BUILD -> build(device, host);
      case REFIT -> refit(device, host);
      case RAYS, CLOSEST -> search(device, host);
    };
  }

  /** Each call makes a new mesh, with its memory, as the peer's does. */
  private static Trial build(Device device, HostMesh host) {
    RecordArray<Vec3> points = RecordArray.uninitialized(device, Vec3.class, host.pointCount());
    points.copyFrom(MemorySegment.ofArray(host.coordinates()));
    I32Array indices = I32Array.of(device, host.indices());
    Mesh[] latest = {Mesh.of(points, indices.slice(0, 0))};
    return new Trial(
        size(host),
        2,
        () -> {
          latest[0].close();
          latest[0] = Mesh.of(points, indices);
        },
        () -> check(latest[0], host));
  }

  /** The tree is built at twice the size, so that it is wrong until it is refitted. */
  private static Trial refit(Device device, HostMesh host) {
    float[] doubled = host.coordinates();
    for (int i = 0; i < doubled.length; i++) doubled[i] *= 2;
    Mesh mesh = Mesh.of(device, HostMesh.of(doubled, host.indices()));
    mesh.points().copyFrom(MemorySegment.ofArray(host.coordinates()));
    return new Trial(size(host), 2, mesh::refit, () -> check(mesh, host));
  }

  private Trial search(Device device, HostMesh host) {
    int count = Workload.isGpu(device) ? 1 << 22 : 1 << 12;
    Mesh mesh = Mesh.of(device, host);
    MeshQueries queries = new MeshQueries(device, host, count);
    String size = "%,d on %s".formatted(count, size(host));
    return kind == Kind.RAYS
        ? new Trial(size, 1, () -> queries.castRays(mesh), queries::checkRays)
        : new Trial(size, 1, () -> queries.findClosest(mesh), queries::checkClosest);
  }

  private static void check(Mesh mesh, HostMesh host) {
    if (mesh.triangleCount() == 0) throw new WrongResultException("there is no tree");
    try (var _ = Scope.open()) {
      MeshQueries queries = new MeshQueries(mesh.points().device(), host, FEW);
      queries.findClosest(mesh);
      queries.checkClosest();
    }
  }

  private static String size(HostMesh host) {
    return "%,d triangles".formatted(host.triangleCount());
  }
}
