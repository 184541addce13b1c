package dev.weft.geometry;

import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.weft.math.Sampling;
import dev.weft.math.Vec3;
import dev.weft.testing.Tools;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.function.Executable;

/** Inputs and assertions. */
final class Fixtures {
  private Fixtures() {}

  /** A point of the cube from -1 to 1. */
  static Vec3 point(Random random) {
    return new Vec3(random.nextFloat(-1, 1), random.nextFloat(-1, 1), random.nextFloat(-1, 1));
  }

  static Vec3[] points(Random random, int count) {
    return Stream.generate(() -> point(random)).limit(count).toArray(Vec3[]::new);
  }

  static Ray[] rays(Random random, int count) {
    return Stream.of(points(random, count))
        .map(origin -> new Ray(origin, Sampling.onSphere(random.nextFloat(), random.nextFloat())))
        .toArray(Ray[]::new);
  }

  /** The folder of public meshes. A test that asks for it is skipped without it. */
  static Path meshes() {
    Path folder = Path.of(System.getenv().getOrDefault("WEFT_DATA", "../shared/data"), "meshes");
    Tools.assume(Files.isDirectory(folder), folder + " (set WEFT_DATA)");
    return folder;
  }

  /** A closed torus around the z axis that faces outwards, with radii 1 and 0.4. */
  static HostMesh torus(int around, int across) {
    float[] coordinates = new float[3 * around * across];
    IntStream.Builder indices = IntStream.builder();
    for (int i = 0; i < around; i++) {
      for (int j = 0; j < across; j++) {
        double u = 2 * Math.PI * i / around;
        double v = 2 * Math.PI * j / across;
        int at = 3 * (i * across + j);
        coordinates[at] = (float) ((1 + 0.4 * Math.cos(v)) * Math.cos(u));
        coordinates[at + 1] = (float) ((1 + 0.4 * Math.cos(v)) * Math.sin(u));
        coordinates[at + 2] = (float) (0.4 * Math.sin(v));
        for (int corner : new int[] {0, 1, 3, 0, 3, 2})
          indices.add((i + corner % 2) % around * across + (j + corner / 2) % across);
      }
    }
    return HostMesh.of(coordinates, indices.build().toArray());
  }

  static void assertRefused(Class<? extends Exception> type, String words, Executable call) {
    String message = String.valueOf(assertThrows(type, call).getMessage());
    assertTrue(message.contains(words), message);
  }
}
