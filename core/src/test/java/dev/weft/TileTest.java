package dev.weft;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.weft.testing.OnEveryDevice;
import java.util.List;
import java.util.Map;
import java.util.function.IntBinaryOperator;
import java.util.function.ToDoubleBiFunction;
import java.util.stream.IntStream;

/** Tiles against plain loops. The values are small integers, so every sum is exact in any order. */
class TileTest {
  private static double value(int seed, long row, long column) {
    return Math.floorMod((row + 3) * (column + seed) * 7 + row * row + column, 9) - 4;
  }

  private static <T> DeviceArray<T> matrix(
      Device device, DType<T> type, int seed, int rows, int columns) {
    DeviceArray<T> matrix = DeviceArray.uninitialized(device, type, rows, columns);
    device.forEach(rows, columns, (i, j) -> matrix.store(i, j, type.fromDouble(value(seed, i, j))));
    return matrix;
  }

  private static <T> void assertMatrix(
      ToDoubleBiFunction<Integer, Integer> expected, DeviceArray<T> actual) {
    DeviceArray<T> host = actual.copyTo(Device.of("cpu"));
    for (int i = 0; i < host.extent(0); i++) {
      for (int j = 0; j < host.extent(1); j++)
        assertEquals(
            expected.applyAsDouble(i, j),
            host.type().toDouble(host.load(i, j)),
            1e-9,
            "at " + i + ", " + j);
    }
  }

  private static <T> void transposeWithMargin(
      DeviceArray<T> source, int rows, int columns, DeviceArray<T> target) {
    DType<T> type = source.type();
    source
        .device()
        .launch(
            Grid.of(9, 48),
            t -> {
              SharedTile<T> tile = SharedTile.of(t, type, 8, 16);
              long row = 8L * (t.block() / 3) - rows;
              long column = 16L * (t.block() % 3) - columns;
              tile.load(source, row, column, type.fromLong(9));
              RegisterTile<T> turned = RegisterTile.zeros(t, type, 16, 8);
              turned.copyFrom(tile.transpose());
              turned.store(target, column + columns, row + rows);
            });
  }

  private static <T> void checkEdges(Device device, DType<T> type) {
    // Rows that allow wide loads, rows that do not, and a start that is off the grid.
    for (int[] sizes : new int[][] {{19, 40, 0, 0}, {19, 37, 0, 0}, {19, 40, 2, 3}}) {
      DeviceArray<T> target = DeviceArray.zeros(device, type, 45, 24);
      transposeWithMargin(matrix(device, type, 1, sizes[0], sizes[1]), sizes[2], sizes[3], target);
      assertMatrix(
          (j, i) -> {
            int row = i - sizes[2];
            int column = j - sizes[3];
            return row < 0 || row >= sizes[0] || column < 0 || column >= sizes[1]
                ? 9
                : value(1, row, column);
          },
          target);
    }
  }

  @OnEveryDevice
  void raggedEdgesAreFilledOnLoadAndDroppedOnStore(Device device) {
    checkEdges(device, DType.F16);
    checkEdges(device, DType.F64);
  }

  @OnEveryDevice
  void mapsReductionsAndScansMatchLoops(Device device) {
    DeviceArray<Integer> source = matrix(device, DType.I32, 2, 5, 70);
    I32Array scanned = I32Array.zeros(device, 5, 70);
    I32Array largest = I32Array.zeros(device, 1, 70);
    I32Array total = I32Array.zeros(device, 128);
    device.launch(
        Grid.of(1, 128),
        t -> {
          RegisterTile<Integer> own = RegisterTile.zeros(t, DType.I32, 5, 70);
          own.load(source, 0, 0);
          own.map(v -> v * v);
          SharedTile<Integer> tile = SharedTile.of(t, DType.I32, 5, 70);
          tile.fill(1);
          tile.update((row, column, v) -> v + row - column);
          tile.combine(own, Integer::sum);
          total.set(t.index(), tile.reduce(0, Integer::sum));
          SharedTile<Integer> tops = SharedTile.of(t, DType.I32, 70, 1);
          tile.transpose().reduceRows(Integer.MIN_VALUE, Math::max, tops);
          tops.transpose().store(largest, 0, 0);
          tile.scanRows(0, Integer::sum);
          tile.store(scanned, 0, 0);
        });
    IntBinaryOperator element = (i, j) -> 1 + i - j + (int) Math.pow(value(2, i, j), 2);
    assertMatrix(
        (i, j) -> IntStream.rangeClosed(0, j).map(k -> element.applyAsInt(i, k)).sum(), scanned);
    assertMatrix(
        (_, j) -> IntStream.range(0, 5).map(i -> element.applyAsInt(i, j)).max().orElseThrow(),
        largest);
    assertEquals(
        IntStream.range(0, 350).map(k -> element.applyAsInt(k / 70, k % 70)).sum(), total.get(127));
  }

  private static <T> void checkProduct(Device device, DType<T> type, int rows, boolean transposed) {
    Const<Integer> height = Const.of(rows);
    Const<Boolean> turned = Const.of(transposed);
    DeviceArray<T> a = matrix(device, type, 3, rows - 3, 56);
    DeviceArray<T> b = matrix(device, type, 4, 56, 61);
    F32Array c = F32Array.zeros(device, rows - 3, 61);
    device.launch(
        Grid.of(1, 128),
        t -> {
          SharedTile<T> left =
              turned.get()
                  ? SharedTile.of(t, type, 32, height.get()).transpose()
                  : SharedTile.of(t, type, height.get(), 32);
          SharedTile<T> right =
              turned.get()
                  ? SharedTile.of(t, type, 64, 32).transpose()
                  : SharedTile.of(t, type, 32, 64);
          RegisterTile<Float> sums = RegisterTile.accumulator(t, height.get(), 64);
          sums.update((row, column, _) -> row - 2f * column);
          for (int k = 0; k < 56; k += 32) {
            left.load(a, 0, k);
            right.load(b, k, 0);
            sums.addProduct(left, right);
          }
          sums.store(c, 0, 0);
        });
    assertMatrix(
        (i, j) ->
            i
                - 2 * j
                + IntStream.range(0, 56).mapToDouble(k -> value(3, i, k) * value(4, k, j)).sum(),
        c);
  }

  @OnEveryDevice
  void productsMatchLoopsWithAndWithoutMatrixUnits(Device device) {
    checkProduct(device, DType.BF16, 64, false);
    checkProduct(device, DType.F16, 32, true);
    checkProduct(device, DType.F32, 7, false);
  }

  private static <T> void checkCholesky(Device device, DType<T> type) {
    DeviceArray<T> root = DeviceArray.zeros(device, type, 9, 9);
    device.forEach(
        9,
        9,
        (i, j) ->
            root.store(
                i,
                j,
                i == j
                    ? type.fromLong(i + 5)
                    : j > i ? type.zero() : type.fromParts(value(5, i, j), value(6, i, j))));
    DeviceArray<T> solution = matrix(device, type, 7, 9, 3);
    DeviceArray<T> factor = DeviceArray.zeros(device, type, 9, 9);
    DeviceArray<T> solved = DeviceArray.zeros(device, type, 9, 3);
    I32Array definite = I32Array.zeros(device, 2);
    device.launch(
        Grid.of(1, 32),
        t -> {
          SharedTile<T> left = SharedTile.of(t, type, 9, 9);
          SharedTile<T> a = SharedTile.of(t, type, 9, 9);
          left.load(root, 0, 0);
          a.copyFrom(left);
          a.copyFrom(a.transpose());
          a.map(type::conjugate);
          a.addProduct(left, a);
          a.update((i, j, v) -> type.subtract(v, type.conjugate(left.get(j, i))));
          SharedTile<T> x = SharedTile.of(t, type, 9, 3);
          SharedTile<T> sides = SharedTile.of(t, type, 9, 3);
          x.load(solution, 0, 0);
          sides.fill(type.zero());
          sides.addProduct(a, x);
          boolean factored = a.cholesky();
          a.store(factor, 0, 0);
          a.solveCholesky(sides);
          sides.store(solved, 0, 0);
          a.fill(type.one());
          boolean singular = !a.cholesky();
          if (t.index() == 0 && factored && singular) definite.set(0, 1);
        });
    assertEquals(1, definite.get(0));
    assertMatrix((i, j) -> i.equals(j) ? i + 5 : j > i ? 0 : value(5, i, j), factor);
    assertMatrix((i, j) -> value(7, i, j), solved);
  }

  @OnEveryDevice
  void eachTriangleSolvesAlone(Device device) {
    DeviceArray<Double> entries = matrix(device, DType.F64, 5, 6, 6);
    DeviceArray<Double> x = matrix(device, DType.F64, 7, 6, 2);
    DeviceArray<Double> solved = DeviceArray.zeros(device, DType.F64, 6, 2);
    device.launch(
        Grid.of(1, 32),
        t -> {
          SharedTile<Double> a = SharedTile.of(t, DType.F64, 6, 6);
          SharedTile<Double> sides = SharedTile.of(t, DType.F64, 6, 2);
          a.update((i, j, _) -> i == j ? 8.0 : entries.load(i, j));
          sides.update(
              (i, j, _) -> {
                // The lower triangle times the upper one times x.
                double sum = 0;
                for (int k = 0; k <= i; k++) {
                  for (int m = k; m < 6; m++) sum += a.get(i, k) * a.get(k, m) * x.load(m, j);
                }
                return sum;
              });
          a.solveLower(sides);
          a.solveUpper(sides);
          sides.store(solved, 0, 0);
        });
    assertMatrix((i, j) -> value(7, i, j), solved);
  }

  @OnEveryDevice
  void choleskyRecoversTheFactorAndSolves(Device device) {
    checkCholesky(device, DType.F64);
    checkCholesky(device, DType.COMPLEX128);
  }

  @OnEveryDevice
  void misuseIsNamed(Device device) {
    F32Array line = F32Array.zeros(device, 4);
    GraphTest.assertMessage(
        "has at most " + device.capabilities().maxSharedBytes(),
        () -> device.launch(Grid.of(1, 32), t -> SharedTile.of(t, DType.F32, 512, 512).fill(1f)));
    Map<String, BlockKernel> faults =
        Map.of(
            "not an array of rank 1", t -> SharedTile.of(t, DType.F32, 2, 2).load(line, 0, 0),
            "2 x 3 does not fit one of 2 x 2",
                t ->
                    SharedTile.of(t, DType.F32, 2, 2)
                        .copyFrom(RegisterTile.zeros(t, DType.F32, 2, 3)));
    faults.forEach(
        (message, kernel) ->
            GraphTest.assertMessage(
                message,
                () -> {
                  device.launch(Grid.of(1, 32), kernel);
                  device.synchronize();
                }));
  }

  @OnEveryDevice
  void aLoadCastsToTheTilesType(Device device) {
    DeviceArray<Float> wide = matrix(device, DType.F32, 1, 8, 16);
    DeviceArray<Float> narrow = matrix(device, DType.F16, 2, 8, 16);
    DeviceArray<Integer> whole = matrix(device, DType.I32, 3, 8, 16);
    F32Array sums = F32Array.zeros(device, 8, 16);
    device.launch(
        Grid.of(1, 64),
        t -> {
          SharedTile<Float> part = SharedTile.of(t, DType.BF16, 8, 16);
          RegisterTile<Float> total = RegisterTile.zeros(t, DType.F32, 8, 16);
          total.load(narrow, 0, 0);
          part.load(wide, 0, 0);
          total.combine(part, Float::sum);
          part.load(whole, 0, 0);
          total.combine(part, Float::sum);
          total.store(sums, 0, 0);
        });
    assertMatrix((i, j) -> value(1, i, j) + value(2, i, j) + value(3, i, j), sums);
  }

  record Sample(int id, float weight) {}

  @OnEveryDevice
  void recordsAreZeroOutsideTheMatrix(Device device) {
    RecordArray<Sample> samples =
        RecordArray.of(device, new Sample[] {new Sample(1, 2), new Sample(3, 4)}).reshape(1, 2);
    RecordArray<Sample> shifted = samples.copy();
    device.launch(
        Grid.of(1, 64),
        t -> {
          SharedTile<Sample> tile = SharedTile.of(t, samples.type(), 1, 2);
          tile.load(samples, 0, 1);
          tile.store(shifted, 0, 0);
        });
    assertEquals(List.of(new Sample(3, 4), new Sample(0, 0)), List.of(shifted.toArray()));
  }
}
