package dev.weft;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import java.util.function.BiFunction;
import java.util.stream.IntStream;

/** Matrices of small integers, whose sums of products are exact in any order. */
final class TileMatrices {
  static final float UNTOUCHED = -77;

  private TileMatrices() {}

  static float element(int seed, long row, long column) {
    return (float) ((row * 31 + column * 17 + (row ^ column) * seed + row * column % 11) % 7 - 3);
  }

  static float product(int row, int column, int depth) {
    float sum = 0;
    for (int k = 0; k < depth; k++) sum += element(1, row, k) * element(2, k, column);
    return sum;
  }

  static DeviceArray<Float> filled(
      Device device, DType<Float> type, int seed, int rows, int columns) {
    DeviceArray<Float> matrix = DeviceArray.uninitialized(device, type, rows, columns);
    device.forEach(rows, columns, (i, j) -> matrix.store(i, j, element(seed, i, j)));
    return matrix;
  }

  static DeviceArray<Float> untouched(Device device, DType<Float> type, long rows, long columns) {
    DeviceArray<Float> matrix = DeviceArray.uninitialized(device, type, rows, columns);
    matrix.fill(UNTOUCHED);
    return matrix;
  }

  /**
   * The same matrix amid other values, by rows or by columns, with lines that start at multiples of
   * a pitch.
   */
  static DeviceArray<Float> view(DeviceArray<Float> matrix, int pitch, boolean byColumns) {
    if (byColumns) return view(matrix.transpose(), pitch, false).transpose();
    long columns = matrix.extent(1);
    DeviceArray<Float> part =
        untouched(
                matrix.device(),
                matrix.type(),
                matrix.extent(0) + 2,
                Math.ceilDiv(columns + 1, pitch) * pitch)
            .slice(1, matrix.extent(0) + 1)
            .slice(1, 0, columns, 1);
    part.copyFrom(matrix);
    return part;
  }

  static float[] floats(DeviceArray<Float> matrix) {
    F32Array wide = F32Array.uninitialized(matrix.device(), matrix.length());
    matrix.device().forEach(wide.length(), i -> wide.set(i, matrix.load(i)));
    return wide.toArray();
  }

  static void assertMatrix(
      String what, DeviceArray<Float> actual, BiFunction<Integer, Integer, Float> expected) {
    int columns = (int) actual.extent(1);
    float[] wanted = new float[(int) actual.length()];
    IntStream.range(0, wanted.length)
        .parallel()
        .forEach(
            at ->
                wanted[at] =
                    actual.type().fromDouble(expected.apply(at / columns, at % columns)) + 0f);
    float[] found = floats(actual);
    for (int at = 0; at < found.length; at++) found[at] += 0f;
    assertArrayEquals(wanted, found, what + " in rows of " + columns);
  }
}
