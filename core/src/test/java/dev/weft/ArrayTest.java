package dev.weft;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.weft.math.Mat2;
import dev.weft.math.Vec2;
import dev.weft.testing.OnEveryDevice;
import dev.weft.testing.OnFastDevices;
import dev.weft.testing.TestDevices;
import java.util.Arrays;
import java.util.stream.IntStream;

/** Arrays, views and copies. */
class ArrayTest {
  record Vec4(float x, float y, float z, float w) {}

  record Mixed(byte tag, Vec4 place, boolean alive, double mass, char letter, int hits) {}

  record Named(String name) {}

  private static I32Array counting(Device device, long... shape) {
    I32Array array = I32Array.uninitialized(device, shape);
    device.forEach(array.length(), i -> array.set(i, i));
    return array;
  }

  @OnEveryDevice
  void viewsShareTheirArraysMemory(Device device) {
    I32Array cube = counting(device, 2, 3, 4);
    assertArrayEquals(new int[] {13, 17, 21}, cube.select(0, 1).select(1, 1).toArray());
    assertArrayEquals(new int[] {5, 7, 17, 19}, cube.slice(1, 1, 2, 1).slice(2, 1, 4, 2).toArray());
    assertArrayEquals(new long[] {4, 3, 2}, cube.transpose().shape());
    assertEquals(23, cube.transpose().get(3, 2, 1));
    assertEquals(9, cube.reshape(6, 4).get(2, 1));
    assertEquals(0, cube.slice(2, 2).select(2, 3).toArray().length);
    cube.select(2, 0).fill(-1);
    cube.select(1, 0).select(1, 1).copyFrom(new int[] {-2, -3});
    assertArrayEquals(new int[] {-1, -3, 14, 15, -1}, cube.reshape(24).slice(12, 17).toArray());
  }

  @OnEveryDevice
  void viewsCanBeTakenInsideAKernel(Device device) {
    I32Array matrix = counting(device, 3, 4);
    I32Array sums = I32Array.zeros(device, 4);
    device.forEach(
        4,
        j -> {
          I32Array column = matrix.select(1, j).slice(1, 3);
          DeviceArray<Integer> scratch = Kernels.local(DType.I32, 4).reshape(2, 2);
          for (int i = 0; i < column.length(); i++) scratch.store(i, 1, column.get(i));
          sums.set(j, scratch.load(0) + scratch.load(1) + scratch.transpose().load(1, 1));
        });
    assertArrayEquals(new int[] {12, 14, 16, 18}, sums.toArray());
  }

  @OnEveryDevice
  void anUninitializedLocalArrayKeepsWhatItsThreadWrote(Device device) {
    I32Array reversed = I32Array.zeros(device, 70);
    device.forEach(
        70,
        i -> {
          DeviceArray<Integer> digits = Kernels.uninitializedLocal(DType.I32, 10);
          int count = 0;
          for (int rest = i * 31; rest > 0; rest /= 10) digits.store(count++, rest % 10);
          for (int k = 0; k < count; k++) reversed.set(i, 10 * reversed.get(i) + digits.load(k));
        });
    int[] expected = new int[70];
    Arrays.setAll(
        expected, i -> Integer.parseInt(new StringBuilder("" + i * 31).reverse().toString()));
    assertArrayEquals(expected, reversed.toArray());
  }

  @OnEveryDevice
  void forEachCoversPlanesAndVolumesOnce(Device device) {
    I32Array volume = I32Array.zeros(device, 3, 5, 37);
    device.forEach(
        3, 5, 37, (i, j, k) -> volume.set(i, j, k, volume.get(i, j, k) + (i * 5 + j) * 37 + k));
    device.forEach(3, 0, (_, _) -> volume.set(0, -1));
    assertArrayEquals(IntStream.range(0, 555).toArray(), volume.toArray());
  }

  @OnEveryDevice
  void largeLaunchesCoverEveryIndexOnce(Device device) {
    int rows = TestDevices.size(device, 1801, 19);
    I32Array plane = I32Array.zeros(device, rows, 1703);
    device.forEach(rows, 1703, (i, j) -> plane.set(i, j, plane.get(i, j) + i * 1703 + j));
    device.forEach(plane.length(), i -> plane.set(i, plane.get(i) + i));
    device.forEachLong(plane.length(), i -> plane.set(i, plane.get(i) + 1));
    int[] expected = IntStream.range(0, rows * 1703).map(i -> 2 * i + 1).toArray();
    assertArrayEquals(expected, plane.toArray());
    assertArrayEquals(expected, I32Array.of(device, expected).copyTo(Device.of("jvm")).toArray());
  }

  @OnFastDevices
  void aLongLaunchAfterManyBriefOnesCoversEveryBlockOnce(Device device) {
    int blocks = 50;
    I32Array sums = I32Array.zeros(device, blocks);
    int expected = 0;
    for (int launch = 1; launch <= 5000; launch++) {
      int rounds = launch % 1000 == 0 ? 200_000 : 1;
      device.launch(
          Grid.of(blocks, 1),
          t -> {
            int sum = 0;
            for (int k = 0; k < rounds; k++) sum += ~k & 1;
            sums.set(t.block(), sums.get(t.block()) + sum);
          });
      expected += Math.ceilDiv(rounds, 2);
    }
    for (int sum : sums.toArray()) assertEquals(expected, sum);
  }

  @OnFastDevices
  void theLastElementOfAHugeArray(Device device) {
    try (F32Array floats = F32Array.uninitialized(device, 600_000_000)) {
      int last = 599_999_999;
      floats.set(last, 2);
      device.forEach(
          floats.length(),
          i -> {
            if (i == last) floats.set(i, floats.get(i) + 1);
          });
      assertEquals(3, floats.get(last));
    }
    try (I8Array bytes = I8Array.uninitialized(device, (1L << 31) + 1)) {
      bytes.set(1L << 31, (byte) 5);
      device.forEachLong(
          bytes.length(),
          i -> {
            if (i == bytes.length() - 1) bytes.set(i, (byte) (bytes.get(i) + 1));
          });
      assertArrayEquals(new byte[] {6}, bytes.slice(1L << 31, bytes.length()).toArray());
      assertEquals(6, bytes.reshape(3, 715_827_883).get(2, 715_827_882));
      assertThrows(IllegalArgumentException.class, () -> device.forEach(bytes.length(), _ -> {}));
    }
    device.trim();
  }

  @OnEveryDevice
  void indicesPastTwoBillionOnTheSlowDevicesToo(Device device) {
    try (I8Array bytes = I8Array.uninitialized(device, (1L << 31) + 1);
        F32Array floats = F32Array.uninitialized(device, 600_000_000)) {
      device.forEach(
          1,
          i -> {
            bytes.set(bytes.length() - 1 + i, (byte) 7);
            floats.set(599_999_999 + i, bytes.get(1L << 31));
          });
      assertEquals(7, floats.get(599_999_999));
    }
    device.trim();
  }

  @OnEveryDevice
  void sixteenBitFloatsRoundToNearestEven(Device device) {
    float[] values = {1 + 0x1p-11f, 1 + 0x3p-11f, 1 + 0x1p-8f, 1 + 0x3p-8f, 1e5f, Float.NaN};
    F32Array source = F32Array.of(device, values);
    F16Array half = F16Array.zeros(device, 6);
    BF16Array bfloat = BF16Array.zeros(device, 6);
    device.forEach(
        6,
        i -> {
          half.set(i, source.get(i));
          bfloat.set(i, source.get(i));
        });
    assertArrayEquals(
        new float[] {1, 1 + 0x1p-9f, 1 + 0x1p-8f, 1 + 0x3p-8f, Float.POSITIVE_INFINITY, Float.NaN},
        half.toArray());
    assertArrayEquals(new float[] {1, 1, 1, 1 + 0x1p-6f, 99840, Float.NaN}, bfloat.toArray());
    assertArrayEquals(half.toArray(), F16Array.of(device, values).toArray());
  }

  @OnEveryDevice
  void recordsAreCStructs(Device device) {
    assertEquals(40, DType.of(Mixed.class).bytes());
    Mixed first = new Mixed((byte) -1, new Vec4(1, 2, 3, 4), true, 0.5, '\uFFFF', 0);
    RecordArray<Mixed> array = RecordArray.of(device, new Mixed[] {first, first, first});
    device.forEach(
        2,
        i -> {
          Mixed old = array.get(i + 1);
          array.set(
              i + 1,
              new Mixed(old.tag(), new Vec4(i, 0, old.letter(), 0), !old.alive(), 2, 'b', 0));
          array.fieldI32("hits").atomicAdd(0, 5);
        });
    assertEquals(
        new Mixed((byte) -1, new Vec4(1, 0, 65535, 0), false, 2, 'b', 0), array.toArray()[2]);
    assertEquals(10, array.get(0).hits());
    assertArrayEquals(new float[] {3, 65535, 65535}, array.fieldF32("place.z").toArray());
    assertThrows(IllegalArgumentException.class, () -> array.fieldF32("mass"));
    assertThrows(IllegalArgumentException.class, () -> array.fieldF32("place.q"));
    assertTrue(
        assertThrows(IllegalArgumentException.class, () -> DType.of(Named.class))
            .getMessage()
            .startsWith("Named.name is a String"));
  }

  @OnEveryDevice
  void reinterpretedViewsSeeTheSameBytesAtAnyAlignment(Device device) {
    F32Array floats = F32Array.of(device, new float[] {0, 1, 2, 3, 4, 5, 6, 7, 8});
    F32Array sums = F32Array.zeros(device, 2);
    for (int start = 0; start < 2; start++) {
      DeviceArray<Vec4> quads = floats.slice(start, start + 8).reinterpret(DType.of(Vec4.class));
      device.forEach(
          2,
          i ->
              sums.set(
                  i,
                  quads.load(i).x() + quads.load(i).y() + quads.load(i).z() + quads.load(i).w()));
      assertArrayEquals(new float[] {6 + 4 * start, 22 + 4 * start}, sums.toArray());
    }
    device.forEach(
        1,
        i -> {
          I32Array bits = (I32Array) sums.reinterpret(DType.I32);
          bits.set(i, 0);
          sums.set(i, 1);
          bits.set(1, bits.get(0) + (1 << 23));
        });
    assertArrayEquals(new float[] {1, 2}, sums.toArray());
    assertThrows(IllegalArgumentException.class, () -> floats.slice(1, 3).reinterpret(DType.F64));
    assertThrows(IllegalArgumentException.class, () -> floats.reinterpret(DType.F64));
  }

  @OnEveryDevice
  void copiesOverlapAndCrossDevices(Device device) {
    I32Array line = counting(device, 6);
    line.slice(1, 6).copyFrom(line.slice(0, 5));
    assertArrayEquals(new int[] {0, 0, 1, 2, 3, 4}, line.toArray());
    I32Array square = counting(device, 2, 2);
    square.copyFrom(square.transpose());
    I32Array far = I32Array.zeros(Device.of("cpu"), 2, 4);
    far.slice(1, 0, 4, 2).copyFrom(square.transpose());
    assertArrayEquals(new int[] {0, 0, 1, 0, 2, 0, 3, 0}, far.copyTo(device).toArray());
  }

  @OnFastDevices
  void largeCopiesAndFillsStopAtTheirEnds(Device device) {
    int n = 1_000_003;
    int[] expected = IntStream.range(0, 2 * n + 2).toArray();
    I32Array line = I32Array.of(device, expected);
    line.slice(n + 1, 2 * n + 1).copyFrom(line.slice(0, n));
    System.arraycopy(expected, 0, expected, n + 1, n);
    line.slice(7, n + 7).copyFrom(line.slice(0, n));
    System.arraycopy(expected, 0, expected, 7, n);
    line.slice(1, n / 2).fill(0);
    Arrays.fill(expected, 1, n / 2, 0);
    assertArrayEquals(expected, line.toArray());
  }

  @OnEveryDevice
  void pinnedAndForeignMemoryWorkInKernels(Device device) {
    I32Array pinned = I32Array.pinned(device, 3);
    I32Array owner = counting(device, 3);
    device.synchronize();
    try (I32Array wrapped = I32Array.wrap(device, owner.address(), 3)) {
      pinned.set(2, 10);
      device.forEach(3, i -> pinned.set(i, pinned.get(i) + wrapped.get(i)));
    }
    assertArrayEquals(new int[] {0, 1, 12}, pinned.toArray());
    owner.copyFrom(pinned);
    assertEquals(12, owner.get(2));
  }

  @OnEveryDevice
  void badShapesAreRefused(Device device) {
    I32Array matrix = I32Array.zeros(device, 2, 3);
    assertThrows(IllegalArgumentException.class, () -> I32Array.zeros(device, 2, -1));
    assertThrows(IllegalArgumentException.class, () -> I32Array.zeros(device, 1L << 40, 1L << 40));
    assertThrows(IllegalArgumentException.class, () -> I32Array.zeros(device, new long[9]));
    assertThrows(IllegalArgumentException.class, () -> matrix.reshape(4, 2));
    assertThrows(IllegalArgumentException.class, () -> matrix.reshape(-2, -3));
    assertThrows(
        IllegalArgumentException.class, () -> matrix.reshape((1L << 62) + 3, 2, 2 + (1L << 62), 2));
    assertThrows(IllegalStateException.class, () -> matrix.transpose().reshape(6));
    assertThrows(IllegalArgumentException.class, () -> matrix.extent(2));
    assertThrows(IndexOutOfBoundsException.class, () -> matrix.slice(1, 3));
    assertThrows(IndexOutOfBoundsException.class, () -> matrix.get(6));
    assertThrows(IllegalArgumentException.class, () -> matrix.copyFrom(new int[5]));
    assertEquals(
        "Cannot copy i32[3, 2] into i32[2, 3]: the types and shapes must be equal",
        assertThrows(IllegalArgumentException.class, () -> matrix.copyFrom(matrix.transpose()))
            .getMessage());
    assertThrows(IllegalArgumentException.class, () -> device.forEach(-1, _ -> {}));
    assertArrayEquals(new int[] {0}, I32Array.zeros(device).toArray());
  }

  @OnEveryDevice
  void viewsThatCannotExistSayWhy(Device device) {
    F32Array two = F32Array.zeros(device, 2);
    // Three times this wraps around to two.
    long extent = 0x5555555555555556L;
    GraphTest.assertMessage("2^50", () -> two.reshape(3, extent));
    GraphTest.assertMessage("2^50", () -> two.reshape(1, 3, extent));
    GraphTest.assertMessage("rank 1 has no axis 1", () -> two.extent(1));
    RecordArray<Mat2> matrices = RecordArray.zeros(device, Mat2.class, 1);
    GraphTest.assertMessage("only primitive", () -> matrices.field("x", DType.of(Vec2.class)));
  }
}
