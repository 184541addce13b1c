package dev.weft.parallel;

import static dev.weft.parallel.KeySample.bitsOf;
import static dev.weft.parallel.SortDirection.ASCENDING;
import static dev.weft.parallel.SortDirection.DESCENDING;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.weft.DType;
import dev.weft.Device;
import dev.weft.DeviceArray;
import dev.weft.F32Array;
import dev.weft.I32Array;
import dev.weft.RecordArray;
import dev.weft.parallel.internal.sort.KeyOrder;
import dev.weft.parallel.internal.sort.MergeSort;
import dev.weft.parallel.internal.sort.OnesweepSort;
import dev.weft.parallel.internal.sort.Pairs;
import dev.weft.testing.OnEveryDevice;
import dev.weft.testing.OnFastDevices;
import dev.weft.testing.TestDevices;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SortTest {
  record Payload(long tag, byte low, double half) {
    static Payload of(int index) {
      return new Payload(~(long) index, (byte) index, index / 2.0);
    }
  }

  @Test
  void ordinalsFollowJavasOrderForEveryType() {
    for (DType<?> type :
        List.of(
            DType.I8,
            DType.I16,
            DType.I32,
            DType.I64,
            DType.F16,
            DType.BF16,
            DType.F32,
            DType.F64)) {
      for (SortDirection direction : SortDirection.values())
        checkOrdinals(Operands.order(type, direction), KeySample.random(type, 400, 1), direction);
    }
  }

  private static <B> void checkOrdinals(
      KeyOrder<B> order, KeySample sample, SortDirection direction) {
    for (int place = 0; place < order.digits(); place++)
      assertEquals(KeyOrder.RADIX - 1, order.digit(order.last(), place));
    for (long a : sample.bits) {
      for (long b : sample.bits) {
        long first = order.ordinal(order.bitsType().fromLong(a));
        long second = order.ordinal(order.bitsType().fromLong(b));
        assertEquals(sample.compare(a, b, direction) < 0, order.less(first, second));
      }
    }
  }

  @OnEveryDevice
  void sortsFloatsAndKeepsTheirBits(Device device) {
    checkKeys(device, KeySample.random(DType.F32, 0, 1), ASCENDING);
    checkKeys(device, KeySample.random(DType.F32, 7000, 2), DESCENDING);
  }

  @OnEveryDevice
  void movesRecordsWithByteKeys(Device device) {
    KeySample sample = KeySample.random(DType.I8, 7_500, 3);
    DeviceArray<?> keys = sample.upload(device);
    RecordArray<Payload> values = RecordArray.of(device, payloads(IntStream.range(0, 7_500)));
    Sort.pairs(keys, values, ASCENDING);
    int[] order = sample.order(0, 7_500, ASCENDING);
    assertArrayEquals(sample.at(order), bitsOf(keys));
    assertArrayEquals(payloads(Arrays.stream(order)), values.toArray());
  }

  @OnEveryDevice
  void sortsAtTheEdgesOfTilesAndChunks(Device device) {
    int[] all = {1, 6913, 2, 33, 6911, 6912, 16_384, 16_385, 100_000};
    for (int length : Arrays.copyOf(all, TestDevices.size(device, all.length, 2))) {
      for (SortDirection direction : SortDirection.values())
        checkKeys(device, KeySample.random(DType.F32, length, length), direction);
    }
  }

  @OnEveryDevice
  void sortsWideAndHalfKeys(Device device) {
    for (SortDirection direction : SortDirection.values()) {
      checkKeys(
          device, KeySample.random(DType.F64, TestDevices.size(device, 40_000, 500), 4), direction);
      checkKeys(
          device, KeySample.random(DType.F16, TestDevices.size(device, 40_000, 500), 5), direction);
    }
  }

  @OnFastDevices
  void sortsHundredsOfThousandsInPlace(Device device) {
    checkKeys(device, KeySample.random(DType.F32, 270_000, 7), SortDirection.DESCENDING);
    checkKeys(device, KeySample.random(DType.I64, 270_000, 8), ASCENDING);
    // With so many pairs the CPU takes wider digits, and so an odd number of passes for 32 bits.
    checkRowPairs(device, KeySample.random(DType.F32, 270_000, 9), 270_000);
  }

  /** A pivot or a part's bound is then often the least or the greatest key. */
  @OnFastDevices
  void sortsKeysThatAreMostlyEqual(Device device) {
    long nan = Float.floatToRawIntBits(Float.NaN);
    long[][] choices = {
      {7}, {Integer.MIN_VALUE, 0, 0, 0, Integer.MAX_VALUE}, {nan, nan + 1, -1, 5}
    };
    for (long[] few : choices) {
      for (int length : new int[] {513, 9001}) {
        long[] bits =
            new Random(length).ints(length, 0, few.length).mapToLong(i -> few[i]).toArray();
        for (SortDirection direction : SortDirection.values()) {
          checkKeys(device, new KeySample(DType.I32, bits), direction);
          checkKeys(device, new KeySample(DType.F32, bits), direction);
        }
      }
    }
  }

  @OnFastDevices
  void movesValuesWithWideKeysAtTheEdgesOfVectors(Device device) {
    for (int width : new int[] {15, 17, 48, 4096, 4097})
      checkRowPairs(device, KeySample.random(DType.F64, 3 * width, width), width);
  }

  private static void checkRowPairs(Device device, KeySample sample, int width) {
    int rows = sample.bits.length / width;
    DeviceArray<?> keys = sample.upload(device);
    I32Array values = I32Array.of(device, IntStream.range(0, rows * width).toArray());
    Sort.rowPairs(keys.reshape(rows, width), values.reshape(rows, width), DESCENDING);
    int[] order =
        segmentOrder(
            sample, IntStream.rangeClosed(0, rows).map(r -> r * width).toArray(), DESCENDING);
    assertArrayEquals(order, values.toArray());
    assertArrayEquals(sample.at(order), bitsOf(keys));
  }

  @OnEveryDevice
  void sortsMillionsIntoAnotherArray(Device device) {
    Random random = new Random(6);
    float[] expected = new float[TestDevices.size(device, 2_000_001, 1001)];
    for (int i = 0; i < expected.length; i++) expected[i] = (float) random.nextGaussian();
    F32Array keys = F32Array.of(device, expected);
    F32Array sorted = F32Array.uninitialized(device, expected.length);
    Sort.keys(keys, sorted, ASCENDING);
    assertArrayEquals(expected, keys.toArray());
    Arrays.sort(expected);
    assertArrayEquals(expected, sorted.toArray());
  }

  @OnEveryDevice
  void carriesPositionsFromOneLaunchToTheNext(Device device) {
    checkPortions(device, DType.I8);
    // The second pass follows a short portion with a full one.
    checkPortions(device, DType.I16);
  }

  private static void checkPortions(Device device, DType<?> type) {
    KeySample sample = KeySample.random(type, 14_000, 7);
    DeviceArray<?> keys = sample.upload(device);
    RecordArray<Payload> values = RecordArray.zeros(device, Payload.class, 14_000);
    sortInPortionsOfTwoTiles(Operands.order(type, DESCENDING), keys, values);
    assertArrayEquals(sample.at(sample.order(0, 14_000, DESCENDING)), bitsOf(keys));
  }

  private static <B, V> void sortInPortionsOfTwoTiles(
      KeyOrder<B> order, DeviceArray<?> keys, DeviceArray<V> values) {
    Pairs<B, V> pairs = new Pairs<>(order.bitsOf(keys), values);
    OnesweepSort.sort(order, pairs, pairs, 2);
  }

  @OnEveryDevice
  void sortsSegmentsAndLeavesTheRest(Device device) {
    int[] offsets = {3, 3, 4, 6, 37, 69, 102, 358, 615, 2700};
    checkSegments(device, offsets, DESCENDING);
  }

  @OnEveryDevice
  void clampsOffsetsToTheKeys(Device device) {
    int[] wild = {Integer.MIN_VALUE, -5, 20, 2310, Integer.MAX_VALUE, 2400, -1};
    KeySample sample = KeySample.random(DType.F32, 60, 8);
    DeviceArray<?> keys = sample.upload(device);
    Sort.segmentedPairs(keys, I32Array.zeros(device, 60), I32Array.of(device, wild), ASCENDING);
    assertArrayEquals(
        sample.at(segmentOrder(sample, new int[] {0, 20, 60}, ASCENDING)), bitsOf(keys));
  }

  @OnEveryDevice
  void sortsThousandsOfSegments(Device device) {
    Random random = new Random(9);
    int[] offsets = new int[TestDevices.size(device, 12_000, 70)];
    for (int i = 1; i < offsets.length; i++)
      offsets[i] = offsets[i - 1] + random.nextInt(i % 1000 == 0 ? 10_000 : 45);
    checkSegments(device, offsets, ASCENDING);
  }

  @OnEveryDevice
  void sortsEachRow(Device device) {
    int[][] shapes = {
      {1, 1, 300},
      {5, 70, 7},
      {3, 3, 24},
      {2, 9, 67},
      {2, 2, 257},
      {1, 2, 2305},
      {1, 2, 7001},
      {2, 1, TestDevices.size(device, 70_000, 2100)}
    };
    for (int[] shape : shapes) {
      int[] offsets =
          IntStream.rangeClosed(0, shape[0] * shape[1]).map(r -> r * shape[2]).toArray();
      int length = offsets[offsets.length - 1];
      KeySample sample = KeySample.random(DType.I16, length, length);
      DeviceArray<?> keys = sample.upload(device);
      I32Array values = I32Array.of(device, IntStream.range(0, length).toArray());
      long[] extents = Arrays.stream(shape).asLongStream().toArray();
      Sort.rowPairs(keys.reshape(extents), values.reshape(extents), DESCENDING);
      int[] order = segmentOrder(sample, offsets, DESCENDING);
      assertArrayEquals(order, values.toArray());
      assertArrayEquals(sample.at(order), bitsOf(keys));
    }
  }

  @OnEveryDevice
  void sortsRowsOfWideKeysAtTheEdgesOfBlocks(Device device) {
    int[] widths =
        TestDevices.isFast(device)
            ? new int[] {33, 36, 512, 2304, 4608, 4609, 40_000}
            : new int[] {36, 4609};
    for (int width : widths) {
      int rows = TestDevices.size(device, 300_000 / width, 2);
      int[] offsets = IntStream.rangeClosed(0, rows).map(r -> r * width).toArray();
      KeySample sample = KeySample.random(DType.F64, rows * width, width);
      DeviceArray<?> keys = sample.upload(device);
      Sort.rowKeys(keys.reshape(rows, width), ASCENDING);
      assertArrayEquals(sample.at(segmentOrder(sample, offsets, ASCENDING)), bitsOf(keys));
    }
  }

  /** Such segments race with each other, as a simulator rightly reports. */
  @OnFastDevices
  void overlappingSegmentsStayInsideTheKeys(Device device) {
    KeySample sample = KeySample.random(DType.F32, 12_000, 10);
    DeviceArray<?> all = sample.upload(device);
    I32Array offsets = I32Array.of(device, new int[] {0, 9000, 10, 1 << 30, 5, 30, 0, 7000});
    Sort.segmentedPairs(all.slice(0, 10_000), I32Array.zeros(device, 10_000), offsets, ASCENDING);
    assertArrayEquals(
        Arrays.copyOfRange(sample.bits, 10_000, 12_000),
        Arrays.copyOfRange(bitsOf(all), 10_000, 12_000));
  }

  @Test
  void sortsAStridedViewOnly() {
    try (I32Array all = I32Array.of(Device.of("jvm"), new int[] {5, 9, -1, 8, 3, 7})) {
      Sort.keys(all.slice(0, 0, 6, 2), ASCENDING);
      assertArrayEquals(new int[] {-1, 9, 3, 8, 5, 7}, all.toArray());
    }
  }

  @OnFastDevices
  void rejectsArraysThatDoNotFit(Device device) {
    F32Array keys = F32Array.zeros(device, 4);
    List<Runnable> calls =
        List.of(
            () -> Sort.keys(RecordArray.zeros(device, Payload.class, 4), ASCENDING),
            () -> Sort.keys(keys, F32Array.zeros(device, 5), ASCENDING),
            () -> Sort.keys(keys, DeviceArray.zeros(device, DType.F16, 4), ASCENDING),
            () -> Sort.pairs(keys, I32Array.zeros(device, 3), ASCENDING),
            () -> Sort.pairs(keys, I32Array.zeros(Device.of("jvm"), 4), ASCENDING),
            () -> Sort.segmentedKeys(keys, keys, ASCENDING),
            () -> Sort.segmentedKeys(keys, I32Array.zeros(device, 0), ASCENDING));
    for (Runnable call : calls) assertThrows(IllegalArgumentException.class, call::run);
  }

  private static void checkKeys(Device device, KeySample sample, SortDirection direction) {
    DeviceArray<?> keys = sample.upload(device);
    DeviceArray<?> apart = sample.upload(device);
    long[] expected = sample.at(sample.order(0, sample.bits.length, direction));
    Sort.keys(keys, direction);
    assertArrayEquals(expected, bitsOf(keys));
    // Few keys are merged in place, and sorted by digits into another array.
    if (apart.length() <= MergeSort.MAX_WIDTH)
      assertArrayEquals(expected, bitsOf(sortedCopy(apart, direction)));
  }

  private static <K> DeviceArray<K> sortedCopy(DeviceArray<K> keys, SortDirection direction) {
    DeviceArray<K> sorted = DeviceArray.zeros(keys.device(), keys.type(), keys.length());
    Sort.keys(keys, sorted, direction);
    return sorted;
  }

  private static void checkSegments(Device device, int[] offsets, SortDirection direction) {
    int length = offsets[offsets.length - 1] + 5;
    KeySample sample = KeySample.random(DType.F32, length, length);
    DeviceArray<?> keys = sample.upload(device);
    I32Array values = I32Array.of(device, IntStream.range(0, length).toArray());
    Sort.segmentedPairs(keys, values, I32Array.of(device, offsets), direction);
    int[] order = segmentOrder(sample, offsets, direction);
    assertArrayEquals(order, values.toArray());
    assertArrayEquals(sample.at(order), bitsOf(keys));
  }

  private static int[] segmentOrder(KeySample sample, int[] offsets, SortDirection direction) {
    int[] order = IntStream.range(0, sample.bits.length).toArray();
    for (int s = 0; s + 1 < offsets.length; s++) {
      int[] part = sample.order(offsets[s], offsets[s + 1], direction);
      System.arraycopy(part, 0, order, offsets[s], part.length);
    }
    return order;
  }

  private static Payload[] payloads(IntStream indices) {
    return indices.mapToObj(Payload::of).toArray(Payload[]::new);
  }
}
