package dev.weft.optim.internal.barrier;

import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.weft.Device;
import dev.weft.optim.internal.barrier.Point.Value;
import org.junit.jupiter.api.Test;

class FilterTest {
  /** No entry makes another needless, and each alone bars the point just behind it. */
  @Test
  void aFullFilterForgetsItsOldestEntry() {
    Filter filter = new Filter(Device.of("cpu"));
    for (int k = 0; k < Filter.CAPACITY; k++) filter.add(new Filter.Entry(k, -k));
    assertFalse(filter.allows(behind(0), 0));
    filter.add(new Filter.Entry(Filter.CAPACITY, -Filter.CAPACITY));
    assertTrue(filter.allows(behind(0), 0));
    assertFalse(filter.allows(behind(1), 0));
    assertFalse(filter.allows(behind(Filter.CAPACITY), 0));
  }

  private static Value behind(int entry) {
    return new Value(0.5 - entry, entry + 0.5, 0);
  }
}
