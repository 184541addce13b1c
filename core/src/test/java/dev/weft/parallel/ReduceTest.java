package dev.weft.parallel;

import static dev.weft.parallel.Sequences.COMPOSITION;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.weft.DType;
import dev.weft.Device;
import dev.weft.F16Array;
import dev.weft.F32Array;
import dev.weft.I32Array;
import dev.weft.I64Array;
import dev.weft.I8Array;
import dev.weft.RecordArray;
import dev.weft.parallel.Sequences.Affine;
import dev.weft.testing.OnEveryDevice;
import dev.weft.testing.OnFastDevices;
import dev.weft.testing.TestDevices;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

class ReduceTest {
  private static final Monoid<Float> SUM = Monoid.sum(DType.F32);

  @OnEveryDevice
  void keepsTheOrderOfOperands(Device device) {
    RecordArray<Affine> result = Sequences.blankMaps(device, 1);
    for (int n : Sequences.lengths(device)) {
      Affine[] maps = Sequences.maps(n);
      Reduce.all(Input.of(RecordArray.of(device, maps)), COMPOSITION, result);
      assertEquals(Sequences.compose(maps, 0, n), result.get(0));
    }
  }

  @OnEveryDevice
  void minAndMaxOfNothingAreTheTypesExtremes(Device device) {
    I8Array bytes = I8Array.zeros(device, 1);
    Reduce.all(Input.of(I8Array.zeros(device, 0)), Monoid.min(DType.I8), bytes);
    assertEquals(Byte.MAX_VALUE, bytes.get(0));
    Reduce.all(Input.of(I8Array.of(device, new byte[] {9, 7, 8})), Monoid.min(DType.I8), bytes);
    assertEquals(7, bytes.get(0));
    assertEquals(Long.MIN_VALUE, Monoid.max(DType.I64).identity());
    assertEquals(Short.MIN_VALUE, Monoid.max(DType.I16).identity());
    assertEquals(Float.NEGATIVE_INFINITY, Monoid.max(DType.F16).identity());
  }

  @OnFastDevices
  void aHundredMillionFloatOnesAddUp(Device device) {
    F32Array sum = F32Array.zeros(device, 1);
    Reduce.all(Input.of(DType.F32, 100_000_000, _ -> 1f), SUM, sum);
    assertEquals(1e8f, sum.get(0));
  }

  @OnEveryDevice
  void halvesAreAddedInSinglePrecision(Device device) {
    F16Array ones = F16Array.zeros(device, 3000);
    ones.fill(1f);
    ones.set(0, 4096);
    ones.set(1, -4096);
    F16Array sum = F16Array.zeros(device, 1);
    Reduce.all(Input.of(ones), Monoid.sum(DType.F16), sum);
    assertEquals(2998, sum.get(0));
  }

  @OnFastDevices
  void countsPast2To31(Device device) {
    long n = (1L << 31) + 12_345;
    I64Array sum = I64Array.zeros(device, 1);
    Reduce.all(Input.of(DType.I64, n, i -> i), Monoid.sum(DType.I64), sum);
    assertEquals(n * (n - 1) / 2, sum.get(0));
  }

  @OnEveryDevice
  void findsTheFirstExtremeOrNaN(Device device) {
    F32Array value = F32Array.zeros(device, 1);
    I64Array index = I64Array.zeros(device, 1);
    float[] values = new float[17_001];
    Random random = new Random(1);
    for (int i = 0; i < values.length; i++) values[i] = 5 + random.nextFloat();
    values[5000] = values[5001] = values[8500] = values[17_000] = 2;
    F32Array x = F32Array.of(device, values);

    Reduce.minWithIndex(Input.of(x), value, index);
    assertEquals(List.of(2f, 5000L), List.of(value.get(0), index.get(0)));

    Reduce.maxWithIndex(Input.of(F32Array.of(device, new float[] {1, 3, 3})), value, index);
    assertEquals(List.of(3f, 1L), List.of(value.get(0), index.get(0)));

    float[] withNaN = {1, Float.NaN, 0, Float.NaN};
    Reduce.minWithIndex(Input.of(F32Array.of(device, withNaN)), value, index);
    assertEquals(List.of(Float.NaN, 1L), List.of(value.get(0), index.get(0)));

    Reduce.minWithIndex(Input.of(x.slice(0, 0)), value, index);
    assertEquals(-1, index.get(0));
  }

  @OnFastDevices
  void findsAnExtremeAtTheEdgesOfVectorsAndChunks(Device device) {
    int length = 2 * 16_384 + 83;
    F32Array value = F32Array.zeros(device, 1);
    I64Array index = I64Array.zeros(device, 1);
    for (int place : new int[] {0, 15, 64, 16_383, 16_384, length - 19, length - 1}) {
      for (float extreme : new float[] {-0f, Float.NaN}) {
        float[] values = new float[length];
        Arrays.fill(values, -1);
        values[length - 1] = 0;
        values[place] = extreme;
        Input<Float> input = Input.of(F32Array.of(device, values));
        Reduce.maxWithIndex(input, value, index);
        assertEquals(List.of(extreme, (long) place), List.of(value.get(0), index.get(0)));
        Reduce.all(input, Monoid.max(DType.F32), value);
        assertEquals(Math.max(extreme, values[length - 1]), value.get(0));
      }
    }
  }

  @OnEveryDevice
  void reducesSegments(Device device) {
    for (int n : Sequences.lengths(device)) {
      Affine[] maps = Sequences.maps(n);
      int[] offsets = Sequences.offsets(n);
      RecordArray<Affine> results = Sequences.blankMaps(device, offsets.length - 1);
      Reduce.segmented(
          Input.of(RecordArray.of(device, maps)),
          Input.of(I32Array.of(device, offsets)),
          COMPOSITION,
          results);
      assertArrayEquals(Sequences.composeSegments(maps, offsets), results.toArray());
    }
  }

  @OnEveryDevice
  void reducesSegmentsThatSpanManyChunks(Device device) {
    int n = TestDevices.size(device, 1_500_000, 13_000);
    Affine[] maps = Sequences.maps(n);
    int[] offsets =
        IntStream.concat(IntStream.range(2050, 2090), IntStream.of(4096, 4096, 6144, 6200, n - 1))
            .toArray();
    RecordArray<Affine> results = Sequences.blankMaps(device, offsets.length - 1);
    Reduce.segmented(
        Input.of(RecordArray.of(device, maps)),
        Input.of(I32Array.of(device, offsets)),
        COMPOSITION,
        results);
    assertArrayEquals(Sequences.composeSegments(maps, offsets), results.toArray());
  }

  @OnEveryDevice
  void wildOffsetsTouchNothingElse(Device device) {
    Affine[] maps = Sequences.maps(100);
    Input<Affine> input = Input.of(RecordArray.of(device, maps));
    RecordArray<Affine> results = Sequences.blankMaps(device, 4);
    int[] tooWide = {Integer.MIN_VALUE, 40, Integer.MAX_VALUE};
    Reduce.segmented(
        input, Input.of(I32Array.of(device, tooWide)), COMPOSITION, results.slice(0, 2));
    assertArrayEquals(
        Sequences.composeSegments(maps, new int[] {0, 40, 100}), results.slice(0, 2).toArray());

    int[] decreasing = {1 << 30, 40, -7};
    Reduce.segmented(
        input, Input.of(I32Array.of(device, decreasing)), COMPOSITION, results.slice(0, 2));
    assertArrayEquals(Sequences.blankMaps(device, 2).toArray(), results.slice(2, 4).toArray());
  }

  @OnEveryDevice
  void reducesRunsOfEqualKeys(Device device) {
    I64Array count = I64Array.of(device, new long[] {-1});
    for (int n : Sequences.lengths(device)) {
      Affine[] maps = Sequences.maps(n);
      int[] keys = Sequences.keys(n);
      int[] offsets = Sequences.runOffsets(keys);
      int runs = offsets.length - 1;
      I32Array runKeys = I32Array.zeros(device, runs);
      RecordArray<Affine> results = Sequences.blankMaps(device, runs);
      Reduce.byKey(
          Input.of(I32Array.of(device, keys)),
          Input.of(RecordArray.of(device, maps)),
          COMPOSITION,
          runKeys,
          results,
          count);
      assertEquals(runs, count.get(0));
      assertArrayEquals(
          Arrays.stream(offsets, 0, runs).map(i -> keys[i]).toArray(), runKeys.toArray());
      assertArrayEquals(Sequences.composeSegments(maps, offsets), results.toArray());
    }
  }

  @OnEveryDevice
  void runsThatDoNotFitAreOnlyCounted(Device device) {
    float[] keys = {Float.NaN, Float.NaN, 0f, -0f, -0f, -0f, 4, 5};
    F32Array runKeys = F32Array.zeros(device, 4);
    I64Array lengths = I64Array.zeros(device, 4);
    I64Array count = I64Array.zeros(device, 1);
    Reduce.runLengths(
        Input.of(F32Array.of(device, keys)), runKeys.slice(0, 3), lengths.slice(0, 3), count);
    assertEquals(5, count.get(0));
    assertArrayEquals(new float[] {Float.NaN, 0f, -0f, 0}, runKeys.toArray());
    assertArrayEquals(new long[] {2, 1, 3, 0}, lengths.toArray());
  }
}
