package dev.weft.tensor.internal.kernels.attention;

import dev.weft.Const;
import dev.weft.Device;
import dev.weft.Unchecked;

/**
 * Which band of which matrix a block takes.
 *
 * <p>Causal bands differ in their work. They go from the most to the least, and back and forth over
 * the multiprocessors, which then all have about the same. That is done for a section of the
 * matrices at a time, so that they stay in the cache.
 *
 * @param section the matrices in one
 * @param slots its blocks, which are whole rounds of the multiprocessors. The last can be idle
 */
@Unchecked
record Schedule(
    int matrices, int bands, Const<Boolean> uneven, int section, int slots, int processors) {
  private static final int MIN_ROUNDS = 4;

  /** Band 0 is the one with the most work. */
  record Place(int matrix, int band) {}

  static Schedule of(Device device, int matrices, int bands, boolean causal) {
    int processors = device.capabilities().multiprocessors();
    int section = Math.ceilDiv(matrices, Math.max(1, matrices * bands / processors / MIN_ROUNDS));
    int slots = Math.ceilDiv(section * bands, processors) * processors;
    return new Schedule(matrices, bands, Const.of(causal && bands > 1), section, slots, processors);
  }

  long blocks() {
    return uneven.get() ? (long) Math.ceilDiv(matrices, section) * slots : (long) matrices * bands;
  }

  Place of(int block) {
    if (!uneven.get()) return new Place(block / bands, block % bands);
    int lane = block % processors;
    int turn = block % slots + (block / processors % 2 == 0 ? 0 : processors - 1 - 2 * lane);
    int first = block / slots * section;
    int members = Math.min(section, matrices - first);
    return new Place(first + turn % members, turn / members);
  }

  boolean isIdle(Place place) {
    return uneven.get() && place.band >= bands;
  }
}
