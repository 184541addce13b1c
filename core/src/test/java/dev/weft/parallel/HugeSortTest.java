package dev.weft.parallel;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.weft.CounterRandom;
import dev.weft.Device;
import dev.weft.I16Array;
import dev.weft.I64Array;
import dev.weft.testing.OnFastDevices;

/** The GPU's schedules past 2^31 elements, which would take minutes elsewhere. */
class HugeSortTest {
  private static final long LENGTH = (1L << 31) + 1000;

  @OnFastDevices
  void sortsWithOneMoreCopyOfTheKeys(Device device) {
    assumeFalse(device.capabilities().hostMemory(), "Only for GPUs");
    CounterRandom random = CounterRandom.of(1);
    I16Array keys = I16Array.uninitialized(device, LENGTH);
    I64Array expected = I64Array.zeros(device, 1 << 16);
    device.forEachLong(
        LENGTH,
        i -> {
          keys.set(i, i == LENGTH - 1 ? Short.MAX_VALUE : (short) (random.intAt(i) >> 17));
          expected.atomicAdd(keys.get(i) - Short.MIN_VALUE, 1);
        });
    I16Array best = I16Array.zeros(device, 1);
    I64Array place = I64Array.zeros(device, 1);
    TopK.largest(keys, best, place);
    assertEquals(LENGTH - 1, place.get(0));

    device.trim();
    long before = device.memory().reservedBytes();
    Sort.keys(keys, SortDirection.ASCENDING);
    assertTrue(device.memory().reservedBytes() - before < 2 * LENGTH + (64 << 20));

    I64Array descents = I64Array.zeros(device, 1);
    device.forEachLong(
        LENGTH - 1,
        i -> {
          if (keys.get(i) > keys.get(i + 1)) descents.atomicAdd(0, 1);
        });
    assertEquals(0, descents.get(0));
    I64Array counts = I64Array.zeros(device, 1 << 16);
    Histogram.count(keys, key -> key - Short.MIN_VALUE, counts);
    assertArrayEquals(expected.toArray(), counts.toArray());
  }
}
