package dev.weft.sparse.internal.direct;

import dev.weft.DeviceArray;
import dev.weft.I32Array;

/** One choice of pivots on a device, with which any values of the pattern can be factored. */
public interface Pivots {
  /** The flags that a refactorization sets. */
  int BAD_PIVOT = 1;

  int NOT_FINITE = 2;

  /** The length of one system's factors. */
  long slots();

  /** How many of those are entries of the factors. */
  long entries();

  /** The most systems that a GPU factors at once. */
  long maxSystems();

  /**
   * Each system has a row of values, a row of factors, and a word of flags that says what failed.
   *
   * @param stamp the other bits of each word
   */
  <T> void refactor(DeviceArray<T> values, DeviceArray<T> factors, I32Array flags, int stamp);

  Refinement.Solves substitution(boolean transposed);

  /** Of one system's sound factors. It waits for the device. */
  <T> T determinantSign(DeviceArray<T> factors);

  /** Whether its work is so many launches that a graph of them pays. */
  default boolean suitsGraph() {
    return false;
  }
}
