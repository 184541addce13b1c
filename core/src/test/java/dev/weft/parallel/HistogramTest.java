package dev.weft.parallel;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.weft.Device;
import dev.weft.F32Array;
import dev.weft.I32Array;
import dev.weft.I64Array;
import dev.weft.testing.OnEveryDevice;
import dev.weft.testing.OnFastDevices;
import java.util.Random;
import java.util.stream.IntStream;

class HistogramTest {
  @OnEveryDevice
  void countsByAFunctionAndDropsOtherBins(Device device) {
    int[] values = new Random(1).ints(20_000, -200, 12_000).toArray();
    for (int bins : new int[] {0, 100, 4097}) {
      long[] expected = new long[bins];
      for (int value : values) {
        if (value >= 0 && value >> 1 < bins) expected[value >> 1]++;
      }
      I64Array counts = I64Array.zeros(device, bins);
      counts.fill(7L);
      Histogram.count(I32Array.of(device, values), value -> value >> 1, counts);
      assertArrayEquals(expected, counts.toArray());
    }
  }

  @OnFastDevices
  void aFaultInTheFunctionIsThrown(Device device) {
    I32Array values = I32Array.of(device, IntStream.range(-5, 40_000).toArray());
    I64Array counts = I64Array.zeros(device, 11);
    Histogram.count(values, v -> 10 / v, counts);
    assertThrows(ArithmeticException.class, counts::toArray);
  }

  @OnEveryDevice
  void evenBinsIncludeTheirLowerEdgeOnly(Device device) {
    float[] values = {-1, -1.01f, -0.0f, 0, 0.99f, 1, Math.nextDown(3f), 3, Float.NaN};
    F32Array array = F32Array.of(device, values);
    I64Array counts = I64Array.zeros(device, 4);
    Histogram.even(array, -1, 3, counts);
    assertArrayEquals(new long[] {1, 3, 1, 1}, counts.toArray());
    Histogram.even(array.slice(0, 0), -1, 3, counts);
    assertArrayEquals(new long[4], counts.toArray());
    assertThrows(IllegalArgumentException.class, () -> Histogram.even(array, 1, 1, counts));
  }
}
