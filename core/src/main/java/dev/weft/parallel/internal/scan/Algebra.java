package dev.weft.parallel.internal.scan;

import dev.weft.DType;
import dev.weft.I32Array;
import dev.weft.Kernels;
import dev.weft.Lanes;

/**
 * A monoid whose values can move between lanes and through memory. Unlike a {@code DType}, it can
 * describe a pair whose part is generic.
 */
public interface Algebra<A> {
  A identity();

  A combine(A earlier, A later);

  /** The 32-bit words that a value takes. It is even if the value needs 8-byte alignment. */
  int words();

  /** The value in a slot of an array that has {@link #words} words for each. */
  A read(I32Array slots, long slot);

  void write(I32Array slots, long slot, A value);

  A shuffle(Lanes lanes, A value, int rank);

  A shuffleUp(Lanes lanes, A value, int distance);

  /** Zeroed slots that only this thread sees. */
  default I32Array localSlots(int count) {
    return (I32Array) Kernels.local(DType.I32, count * words());
  }

  default A inclusiveScan(Lanes lanes, A value) {
    for (int distance = 1; distance < lanes.width(); distance *= 2) {
      Kernels.unroll();
      value = scanStep(lanes, value, distance);
    }
    return value;
  }

  /** Takes in the value of the lane at a distance before this one. */
  default A scanStep(Lanes lanes, A value, int distance) {
    A earlier = shuffleUp(lanes, value, distance);
    if (lanes.rank() >= distance) value = combine(earlier, value);
    return value;
  }

  /** The exclusive scan, from the inclusive one. */
  default A exclusive(Lanes lanes, A inclusive) {
    A before = shuffleUp(lanes, inclusive, 1);
    return lanes.rank() == 0 ? identity() : before;
  }

  /** The total of all lanes, from the inclusive scan. */
  default A total(Lanes lanes, A inclusive) {
    return shuffle(lanes, inclusive, lanes.width() - 1);
  }
}
