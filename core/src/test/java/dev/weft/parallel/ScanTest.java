package dev.weft.parallel;

import static dev.weft.parallel.Sequences.COMPOSITION;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.weft.DType;
import dev.weft.Device;
import dev.weft.F32Array;
import dev.weft.Grid;
import dev.weft.I32Array;
import dev.weft.I8Array;
import dev.weft.RecordArray;
import dev.weft.parallel.Sequences.Affine;
import dev.weft.testing.OnEveryDevice;
import dev.weft.testing.OnFastDevices;
import java.util.Arrays;
import java.util.Random;

class ScanTest {
  private static final Monoid<Float> SUM = Monoid.sum(DType.F32);

  @OnEveryDevice
  void keepsTheOrderOfOperands(Device device) {
    for (int n : Sequences.lengths(device)) {
      Affine[] maps = Sequences.maps(n);
      RecordArray<Affine> x = RecordArray.of(device, maps);
      RecordArray<Affine> y = Sequences.blankMaps(device, n);
      Scan.inclusive(Input.of(x), COMPOSITION, y);
      assertArrayEquals(scan(maps, new int[0], true), y.toArray());
      Scan.exclusive(Input.of(x), COMPOSITION, x);
      assertArrayEquals(scan(maps, new int[0], false), x.toArray());
    }
  }

  @OnFastDevices
  void keepsTheOrderOverManyTiles(Device device) {
    Affine[] maps = Sequences.maps(1_000_001);
    RecordArray<Affine> y = Sequences.blankMaps(device, maps.length);
    Scan.inclusive(Input.of(RecordArray.of(device, maps)), COMPOSITION, y);
    assertArrayEquals(scan(maps, new int[0], true), y.toArray());
  }

  @OnEveryDevice
  void scansViewsWithGapsAndOddAddresses(Device device) {
    byte[] bytes = new byte[2 * 17_001];
    new Random(1).nextBytes(bytes);
    I8Array y = I8Array.zeros(device, 17_002).slice(1, 17_002);
    I8Array x = I8Array.of(device, bytes).reshape(17_001, 2).select(1, 1);
    Scan.inclusive(Input.of(x), Monoid.sum(DType.I8), y);
    byte[] expected = new byte[17_001];
    int sum = 0;
    for (int i = 0; i < expected.length; i++) {
      sum += bytes[2 * i + 1];
      expected[i] = (byte) sum;
    }
    assertArrayEquals(expected, y.toArray());
  }

  @OnEveryDevice
  void floatSumsAreAccurate(Device device) {
    checkFloatSums(device, 33_001);
  }

  @OnFastDevices
  void longFloatSumsAreAccurateAndRepeat(Device device) {
    assertArrayEquals(checkFloatSums(device, 20_000_003), checkFloatSums(device, 20_000_003));
  }

  @OnEveryDevice
  void startsAgainInEachSegment(Device device) {
    for (int n : Sequences.lengths(device)) {
      Affine[] maps = Sequences.maps(n);
      int[] offsets = Sequences.offsets(n);
      Input<Affine> x = Input.of(RecordArray.of(device, maps));
      Input<Integer> cuts = Input.of(I32Array.of(device, offsets));
      RecordArray<Affine> y = Sequences.blankMaps(device, n);
      Scan.inclusiveSegmented(x, cuts, COMPOSITION, y);
      assertArrayEquals(scan(maps, offsets, true), y.toArray());
      Scan.exclusiveSegmented(x, cuts, COMPOSITION, y);
      assertArrayEquals(scan(maps, offsets, false), y.toArray());
    }
  }

  @OnEveryDevice
  void startsAgainAtEachKey(Device device) {
    for (int n : Sequences.lengths(device)) {
      int[] keys = Sequences.keys(n);
      Input<Integer> keyInput = Input.of(I32Array.of(device, keys));
      Input<Float> values = keyInput.map(DType.F32, key -> key + 0.5f);
      float[] inclusive = new float[n];
      float[] exclusive = new float[n];
      for (int i = 0; i < n; i++) {
        exclusive[i] = i > 0 && keys[i] == keys[i - 1] ? inclusive[i - 1] : 0;
        inclusive[i] = exclusive[i] + keys[i] + 0.5f;
      }
      F32Array y = F32Array.zeros(device, n);
      Scan.inclusiveByKey(keyInput, values, SUM, y);
      assertArrayEquals(inclusive, y.toArray());
      Scan.exclusiveByKey(keyInput, values, SUM, y);
      assertArrayEquals(exclusive, y.toArray());
    }
  }

  @OnEveryDevice
  void aBlockScansInAUsersKernel(Device device) {
    for (int blockSize : new int[] {96, 128, 20}) {
      Affine[] maps = Sequences.maps(2 * blockSize);
      RecordArray<Affine> x = RecordArray.of(device, maps);
      RecordArray<Affine> through = Sequences.blankMaps(device, maps.length);
      RecordArray<Affine> before = Sequences.blankMaps(device, maps.length);
      device.launch(
          Grid.of(2, blockSize),
          t -> {
            Affine mine = x.get(t.index());
            through.set(t.index(), t.inclusiveScan(x.type(), mine, Affine::then));
            before.set(
                t.index(), t.exclusiveScan(x.type(), mine, Sequences.IDENTITY, Affine::then));
          });
      assertArrayEquals(scan(maps, new int[] {blockSize}, true), through.toArray());
      assertArrayEquals(scan(maps, new int[] {blockSize}, false), before.toArray());
    }
  }

  private static float[] checkFloatSums(Device device, int length) {
    float[] values = new float[length];
    Random random = new Random(length);
    for (int i = 0; i < length; i++) values[i] = random.nextFloat();
    F32Array y = F32Array.zeros(device, length);
    Scan.inclusive(Input.of(F32Array.of(device, values)), SUM, y);
    float[] sums = y.toArray();
    double exact = 0;
    double worstUlps = 0;
    for (int i = 0; i < length; i++) {
      exact += values[i];
      worstUlps = Math.max(worstUlps, Math.abs(sums[i] - exact) / Math.ulp((float) exact));
    }
    assertEquals(0, worstUlps, 4);
    return sums;
  }

  private static Affine[] scan(Affine[] maps, int[] offsets, boolean inclusive) {
    Affine[] totals = new Affine[maps.length];
    Affine total = Sequences.IDENTITY;
    for (int i = 0; i < maps.length; i++) {
      if (Arrays.binarySearch(offsets, i) >= 0) total = Sequences.IDENTITY;
      totals[i] = inclusive ? total.then(maps[i]) : total;
      total = total.then(maps[i]);
    }
    return totals;
  }
}
