package dev.weft.geometry;

import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.weft.math.Sampling;
import dev.weft.math.Vec3;
import java.util.Random;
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

  static void assertRefused(Class<? extends Exception> type, String words, Executable call) {
    String message = String.valueOf(assertThrows(type, call).getMessage());
    assertTrue(message.contains(words), message);
  }
}
