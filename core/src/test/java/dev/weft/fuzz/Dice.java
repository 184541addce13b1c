package dev.weft.fuzz;

import java.util.List;
import java.util.SplittableRandom;

/** Every random choice for one kernel, from its seed. */
final class Dice {
  private final SplittableRandom random;

  Dice(long seed) {
    random = new SplittableRandom(seed);
  }

  long bits() {
    return random.nextLong();
  }

  int below(int bound) {
    return random.nextInt(bound);
  }

  int between(int least, int most) {
    return random.nextInt(least, most + 1);
  }

  boolean percent(int chance) {
    return below(100) < chance;
  }

  <T> T among(List<T> options) {
    return options.get(below(options.size()));
  }

  String among(String... options) {
    return among(List.of(options));
  }
}
