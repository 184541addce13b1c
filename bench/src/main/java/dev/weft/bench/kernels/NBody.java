package dev.weft.bench.kernels;

import static dev.weft.bench.timing.WrongResultException.requireClose;

import dev.weft.CounterRandom;
import dev.weft.Device;
import dev.weft.FastMath;
import dev.weft.IndexFn;
import dev.weft.KernelMath;
import dev.weft.RecordArray;
import dev.weft.Unchecked;
import dev.weft.bench.timing.Inputs;
import dev.weft.bench.timing.Target;
import dev.weft.bench.timing.Trial;
import dev.weft.bench.timing.Workload;
import java.util.stream.IntStream;

/** The forces between all pairs of bodies: a user's kernel that is bound by arithmetic. */
public final class NBody implements Workload {
  public static final int CPU_BODIES = 1 << 13;
  public static final float SOFTENING = 1e-4f;
  private static final int BODIES_CHECKED = 2048;

  /** Of the sum of a body's force magnitudes, which {@code float} adds up one by one. */
  private static final double TOLERANCE = 5e-5;

  public record Vec3(float x, float y, float z) {}

  @Override
  public String name() {
    return "nbody";
  }

  @Override
  public Target target() {
    return new Target.Ratio(0.8);
  }

  @Override
  public Trial prepare(Device device) {
    return prepare(device, false);
  }

  static Trial prepare(Device device, boolean checked) {
    int n = Workload.isGpu(device) ? 1 << 16 : CPU_BODIES;
    CounterRandom random = Inputs.fresh();
    RecordArray<Vec3> positions = RecordArray.uninitialized(device, Vec3.class, n);
    RecordArray<Vec3> forces = RecordArray.zeros(device, Vec3.class, n);
    device.forEach(
        n,
        i -> {
          CounterRandom own = random.stream(i);
          positions.set(i, new Vec3(own.floatAt(0), own.floatAt(1), own.floatAt(2)));
        });
    IndexFn<Vec3> bodies = checked ? i -> positions.get(i) : unchecked(positions);
    return new Trial(
        n + " bodies",
        2,
        () -> device.forEach(n, i -> forces.set(i, attraction(bodies, i, n))),
        () -> check(positions.toArray(), forces.toArray()));
  }

  @Unchecked
  private static IndexFn<Vec3> unchecked(RecordArray<Vec3> positions) {
    return i -> positions.get(i);
  }

  @FastMath
  private static Vec3 attraction(IndexFn<Vec3> bodies, int body, int n) {
    Vec3 me = bodies.apply(body);
    float fx = 0;
    float fy = 0;
    float fz = 0;
    for (int j = 0; j < n; j++) {
      Vec3 other = bodies.apply(j);
      float x = other.x() - me.x();
      float y = other.y() - me.y();
      float z = other.z() - me.z();
      float r = KernelMath.rsqrt(x * x + y * y + z * z + SOFTENING);
      float s = r * r * r;
      fx += x * s;
      fy += y * s;
      fz += z * s;
    }
    return new Vec3(fx, fy, fz);
  }

  /** Samples from the first body to the last, as all pairs would take the host too long. */
  public static void check(Vec3[] positions, Vec3[] forces) {
    IntStream.range(0, BODIES_CHECKED)
        .parallel()
        .map(sample -> sample * (positions.length - 1) / (BODIES_CHECKED - 1))
        .forEach(body -> checkBody(body, positions, forces[body]));
  }

  private static void checkBody(int body, Vec3[] positions, Vec3 force) {
    Vec3 me = positions[body];
    double[] expected = new double[3];
    double magnitudes = 0;
    for (Vec3 other : positions) {
      double x = (double) other.x() - me.x();
      double y = (double) other.y() - me.y();
      double z = (double) other.z() - me.z();
      double squared = x * x + y * y + z * z;
      double s = 1 / ((squared + SOFTENING) * Math.sqrt(squared + SOFTENING));
      expected[0] += x * s;
      expected[1] += y * s;
      expected[2] += z * s;
      magnitudes += Math.sqrt(squared) * s;
    }
    requireClose(body, force.x(), expected[0], TOLERANCE * magnitudes);
    requireClose(body, force.y(), expected[1], TOLERANCE * magnitudes);
    requireClose(body, force.z(), expected[2], TOLERANCE * magnitudes);
  }
}
