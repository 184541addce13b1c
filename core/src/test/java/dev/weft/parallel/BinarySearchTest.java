package dev.weft.parallel;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import dev.weft.Capabilities;
import dev.weft.DType;
import dev.weft.Device;
import dev.weft.F32Array;
import dev.weft.I32Array;
import dev.weft.I64Array;
import dev.weft.testing.OnEveryDevice;
import dev.weft.testing.TestDevices;
import java.util.Arrays;
import java.util.stream.IntStream;

class BinarySearchTest {
  @OnEveryDevice
  void boundsCountTheKeysBefore(Device device) {
    KeySample keys = KeySample.random(DType.F32, 400, 1);
    for (SortDirection direction : SortDirection.values()) {
      for (int length : new int[] {0, 1, 300}) {
        KeySample sorted = new KeySample(DType.F32, keys.at(keys.order(0, length, direction)));
        F32Array haystack = (F32Array) sorted.upload(device);
        F32Array needles = (F32Array) keys.upload(device);
        I64Array positions = I64Array.zeros(device, 400);
        BinarySearch.lowerBounds(haystack, needles, positions, direction);
        assertArrayEquals(countBelow(0, sorted, keys, direction), positions.toArray());
        BinarySearch.upperBounds(haystack, needles, positions, direction);
        assertArrayEquals(countBelow(1, sorted, keys, direction), positions.toArray());
      }
    }
  }

  @OnEveryDevice
  void manyKeysFindTheirBoundsAmongRepeats(Device device) {
    Capabilities can = device.capabilities();
    // Enough that a GPU's blocks take samples.
    int count = 8 * can.multiprocessors() * can.threadsPerMultiprocessor() + 3;
    I32Array keys = I32Array.of(device, IntStream.range(0, count).map(i -> i % 4001 - 2).toArray());
    I32Array positions = I32Array.zeros(device, count);
    for (int length :
        TestDevices.isFast(device) ? new int[] {0, 1, 300, 4095, 9001} : new int[] {9001}) {
      I32Array sorted = I32Array.of(device, IntStream.range(0, length).map(i -> i / 3).toArray());
      BinarySearch.lowerBounds(sorted, keys, positions, SortDirection.ASCENDING);
      assertArrayEquals(
          Arrays.stream(keys.toArray()).map(key -> Math.clamp(3L * key, 0, length)).toArray(),
          positions.toArray());
      BinarySearch.upperBounds(sorted, keys, positions, SortDirection.ASCENDING);
      assertArrayEquals(
          Arrays.stream(keys.toArray()).map(key -> Math.clamp(3L * key + 3, 0, length)).toArray(),
          positions.toArray());
    }
  }

  @OnEveryDevice
  void kernelsSearchByTheirOwnComparison(Device device) {
    I32Array sorted = I32Array.of(device, new int[] {9, 7, 7, 7, 2});
    I64Array bounds = I64Array.zeros(device, 2);
    device.forEach(
        1,
        _ -> {
          bounds.set(0, BinarySearch.lowerBound(sorted, 7, (a, b) -> a > b));
          bounds.set(1, BinarySearch.upperBound(sorted, 7, (a, b) -> a > b));
        });
    assertArrayEquals(new long[] {1, 4}, bounds.toArray());
  }

  private static long[] countBelow(
      int limit, KeySample sorted, KeySample keys, SortDirection direction) {
    return Arrays.stream(keys.bits)
        .map(
            key ->
                Arrays.stream(sorted.bits)
                    .filter(x -> keys.compare(x, key, direction) < limit)
                    .count())
        .toArray();
  }
}
