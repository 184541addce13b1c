package dev.weft.internal.compiler.ir;

import java.util.Set;
import java.util.stream.Collectors;

/**
 * All that the compiler knows about a device.
 *
 * @param sharedBytes the most that a block can have
 * @param keepsChecks whether {@code @Unchecked} is ignored
 */
public record Machine(int waveSize, Set<Feature> features, int sharedBytes, boolean keepsChecks) {
  private static final int SMALL_SHARED_BYTES = 64 << 10;

  public Machine {
    if (!features.contains(Feature.LARGE_SHARED_MEMORY))
      sharedBytes = Math.min(sharedBytes, SMALL_SHARED_BYTES);
  }

  /** One with 64 KiB of shared memory. */
  public Machine(int waveSize, Set<Feature> features, boolean keepsChecks) {
    this(waveSize, features, SMALL_SHARED_BYTES, keepsChecks);
  }

  public Machine without(Feature feature) {
    return new Machine(
        waveSize,
        features.stream().filter(other -> other != feature).collect(Collectors.toUnmodifiableSet()),
        sharedBytes,
        keepsChecks);
  }

  public boolean has(Feature feature) {
    return features.contains(feature);
  }
}
