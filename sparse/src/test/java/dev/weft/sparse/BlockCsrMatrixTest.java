package dev.weft.sparse;

import static dev.weft.sparse.Fixtures.assertRefused;
import static dev.weft.sparse.Fixtures.download;
import static dev.weft.sparse.Sparsity.KEEP;
import static dev.weft.sparse.Sparsity.REBUILD;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.weft.Complex64;
import dev.weft.DType;
import dev.weft.Device;
import dev.weft.F64Array;
import dev.weft.Graph;
import dev.weft.I32Array;
import dev.weft.testing.OnEveryDevice;
import dev.weft.testing.TestDevices;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.BiFunction;
import java.util.function.ToDoubleBiFunction;
import java.util.stream.IntStream;

/** The oracle is a dense matrix of small integers, so results are exact. */
class BlockCsrMatrixTest {
  private static final BlockShape WIDE = BlockShape.of(4, 3, 2, 3);

  @OnEveryDevice
  void assemblesAndMultiplies(Device device) {
    Sample a = new Sample(device, WIDE, 9, 1);
    assertHolds(a.dense, a.matrix);
    assertEquals(a.places, a.matrix.blockCount());
    assertEquals(a.places, a.matrix.compacted().capacity());

    F64Array both = F64Array.of(device, new double[] {1, 2, 3, 4, 5, 6, 7, 8, 9});
    double[] x = both.toArray();
    a.matrix.multiply(2.0, both, -1.0, both.slice(0, 8));
    for (int row = 0; row < 8; row++)
      assertEquals(2 * dot(a.dense[row], x) - x[row], both.get(row));
  }

  @OnEveryDevice
  void takesACheckedPattern(Device device) {
    BiFunction<int[], int[], BlockCsrMatrix<Double>> of =
        (starts, columns) ->
            BlockCsrMatrix.ofPattern(
                DType.F64, WIDE, I32Array.of(device, starts), I32Array.of(device, columns));
    int[] starts = {0, 2, 2, 2, 3};
    int[] columns = {0, 2, 1};
    BlockCsrMatrix<Double> matrix = of.apply(starts, columns);
    assertArrayEquals(starts, matrix.rowStarts().toArray());
    assertArrayEquals(columns, matrix.columnIndices().toArray());
    assertHolds(new double[8][9], matrix);

    I32Array pairs = ints(device, 0, 0, 2, 2, 2, 1, 2, 9, 3, 9).reshape(5, 2);
    BlockCsrMatrix<Double> fromViews =
        BlockCsrMatrix.ofPattern(
            DType.F64, WIDE, pairs.select(1, 0), pairs.select(1, 1).slice(0, 3));
    assertArrayEquals(starts, fromViews.rowStarts().toArray());
    assertArrayEquals(columns, fromViews.columnIndices().toArray());
    assertRefused("at row 0", () -> of.apply(starts, new int[] {2, 2, 1}));
    assertRefused("at row 3", () -> of.apply(starts, new int[] {0, 2, 3}));
    assertRefused("at row 1", () -> of.apply(new int[] {0, 2, 9, 2, 3}, columns));
    assertRefused("at row 4", () -> of.apply(new int[] {0, 2, 2, 2, 2}, columns));
  }

  @OnEveryDevice
  void transposes(Device device) {
    Sample a = new Sample(device, WIDE, 9, 2);
    double[][] expected = fill(9, 8, (i, j) -> a.dense[j][i]);
    assertHolds(expected, BlockAlgebra.transposed(a.matrix));

    double[] x = {1, 2, 3, 4, 5, 6, 7, 8};
    F64Array y = F64Array.of(device, Fixtures.filled(9, Double.NaN));
    a.matrix.multiplyTransposed(1.0, F64Array.of(device, x), 0.0, y);
    for (int row = 0; row < 9; row++) assertEquals(dot(expected[row], x), y.get(row));

    Sample square = new Sample(device, BlockShape.square(5, 2), 8, 3);
    BlockAlgebra.transpose(square.matrix, square.matrix, REBUILD);
    assertHolds(fill(10, 10, (i, j) -> square.dense[j][i]), square.matrix);
  }

  @OnEveryDevice
  void addsWithAndWithoutAMask(Device device) {
    Sample x = new Sample(device, WIDE, 5, 4);
    Sample y = new Sample(device, WIDE, 5, 5);
    double[][] sum = fill(8, 9, (i, j) -> 2 * x.dense[i][j] - y.dense[i][j]);
    BlockCsrMatrix<Double> roomy = BlockAlgebra.sum(2.0, x.matrix, -1.0, y.matrix);
    assertHolds(sum, roomy);
    BlockAlgebra.add(1.0, roomy, 2.0, roomy, REBUILD);
    BlockAlgebra.add(3.0, y.matrix, 1.0, roomy, REBUILD);
    assertHolds(fill(8, 9, (i, j) -> 6 * x.dense[i][j]), roomy);
    roomy.dropZeros();
    roomy.scale(0.5);
    assertEquals(x.places, roomy.blockCount());
    assertHolds(fill(8, 9, (i, j) -> 3 * x.dense[i][j]), roomy);

    BlockAlgebra.add(2.0, x.matrix, -1.0, y.matrix, KEEP);
    assertHolds(fill(8, 9, (i, j) -> y.dense[i][j] == 0 ? 0 : sum[i][j]), y.matrix);
  }

  @OnEveryDevice
  void multipliesMatrices(Device device) {
    Sample x = new Sample(device, BlockShape.of(30, 20, 2, 3), 70, 6);
    Sample y = new Sample(device, BlockShape.of(20, 25, 3, 2), 60, 7);
    double[][] product = times(x.dense, y.dense);
    assertHolds(product, BlockAlgebra.product(x.matrix, y.matrix));

    int blocks = BlockAlgebra.product(x.matrix, y.matrix).blockCount();
    for (int room : new int[] {blocks - 1, blocks}) {
      BlockCsrMatrix<Double> recorded =
          BlockCsrMatrix.zeros(device, DType.F64, BlockShape.of(30, 25, 2, 2), room);
      device
          .record(() -> BlockAlgebra.multiply(1.0, x.matrix, y.matrix, 0.0, recorded, REBUILD))
          .replay();
      assertEquals(room < blocks, recorded.overflowed());
      if (room == blocks) assertHolds(product, recorded);
    }

    Sample z = new Sample(device, BlockShape.square(6, 2), 9, 8);
    double[][] square = times(z.dense, z.dense);
    BlockCsrMatrix<Double> roomy = BlockCsrMatrix.zeros(device, DType.F64, z.matrix.shape(), 36);
    BlockAlgebra.assign(z.matrix, roomy, REBUILD);
    BlockAlgebra.multiply(2.0, roomy, roomy, 3.0, roomy, REBUILD);
    assertHolds(fill(12, 12, (i, j) -> 2 * square[i][j] + 3 * z.dense[i][j]), roomy);
    BlockAlgebra.multiply(1.0, z.matrix, z.matrix, 0.0, z.matrix, KEEP);
    assertHolds(fill(12, 12, (i, j) -> z.dense[i][j] == 0 ? 0 : square[i][j]), z.matrix);
  }

  @OnEveryDevice
  void changesBlocksAndTypes(Device device) {
    Sample a = new Sample(device, BlockShape.of(6, 4, 2, 3), 7, 9);
    BlockCsrMatrix<Complex64> other =
        BlockCsrMatrix.zeros(device, DType.COMPLEX64, BlockShape.of(4, 6, 3, 2), 24);
    BlockAlgebra.assign(BlockCsrMatrix.of(a.matrix.toCsr()), other, REBUILD);
    assertHolds(a.dense, other);
    int needed = other.blockCount();
    BlockAlgebra.assign(a.matrix, other, REBUILD);
    assertHolds(a.dense, other);
    assertEquals(needed, other.blockCount());
    assertRefused("Cannot assign", () -> BlockAlgebra.assign(other, a.matrix, REBUILD));
  }

  @OnEveryDevice
  void setsAndGetsTheDiagonal(Device device) {
    Sample a = new Sample(device, WIDE, 6, 10);
    F64Array blocks = F64Array.uninitialized(device, 3, 2, 3);
    a.matrix.getDiagonal(blocks);
    a.matrix.setDiagonal(blocks);
    assertHolds(fill(8, 9, (i, j) -> i / 2 == j / 3 ? a.dense[i][j] : 0), a.matrix);
    assertHolds(
        fill(8, 9, (i, j) -> i / 2 == j / 3 && i % 2 == j % 3 ? 1 : 0),
        BlockCsrMatrix.identity(device, DType.F64, WIDE));

    BlockCsrMatrix<Double> matrix = a.matrix;
    I32Array found = I32Array.zeros(device, 5);
    device.forEach(
        5, i -> found.set(i, 10 * matrix.blockIndex(i - 1, 2) + matrix.blockRowOf(i - 1)));
    assertArrayEquals(new int[] {-11, -10, -9, 22, -11}, found.toArray());
    matrix.setIdentity();
    assertHolds(fill(8, 9, (i, j) -> i / 2 == j / 3 && i % 2 == j % 3 ? 1 : 0), matrix);
  }

  @OnEveryDevice
  void reportsWhatDoesNotFit(Device device) {
    BlockCsrMatrix<Double> a = BlockCsrMatrix.zeros(device, DType.F64, BlockShape.square(2, 1), 2);
    F64Array values = F64Array.of(device, new double[] {1, 2, 3});
    a.setFromTriplets(ints(device, 1, -1, 0), ints(device, 0, 0, 1), values, REBUILD);
    assertFalse(a.overflowed());
    assertHolds(new double[][] {{0, 3}, {1, 0}}, a);
    a.setFromTriplets(ints(device, 1, 1, 0), ints(device, 1, 0, 0), values, REBUILD);
    assertTrue(a.overflowed());
    assertArrayEquals(new double[] {3, 2}, Fixtures.download(a.values()));
    a.setZero();
    assertFalse(a.overflowed());
    assertEquals(0, a.blockCount());

    assertThrows(
        IndexOutOfBoundsException.class,
        () -> {
          a.setFromTriplets(ints(device, 0, 2, 0), ints(device, 0, 0, 0), values, REBUILD);
          device.synchronize();
        });
    assertRefused(
        "values has 3", () -> a.setFromTriplets(ints(device, 0), ints(device, 0), values, KEEP));
    assertRefused("1 to 64", () -> BlockShape.square(1, 0));
    assertRefused(
        "cannot multiply",
        () -> BlockAlgebra.product(a, BlockCsrMatrix.zeros(device, DType.F64, WIDE, 0)));
  }

  @OnEveryDevice
  void emptyMatricesWork(Device device) {
    for (BlockShape shape : List.of(BlockShape.square(0, 2), BlockShape.square(3, 2))) {
      BlockCsrMatrix<Double> a =
          BlockCsrMatrix.ofTriplets(shape, ints(device), ints(device), F64Array.zeros(device, 0));
      BlockCsrMatrix<Double> all =
          BlockAlgebra.sum(1.0, BlockAlgebra.product(a, a), 1.0, BlockAlgebra.transposed(a));
      F64Array x = F64Array.of(device, Fixtures.filled(a.rows(), 1));
      all.multiply(x, x);
      assertArrayEquals(new double[a.rows()], x.toArray());
    }
  }

  @OnEveryDevice
  void aGraphAssemblesAndSolves(Device device) {
    int n = 40;
    I32Array rows = ints(device, IntStream.range(0, 3 * n).map(k -> k / 3).toArray());
    I32Array columns =
        ints(device, IntStream.range(0, 3 * n).map(k -> (k / 3 + k % 3) % n).toArray());
    F64Array values =
        F64Array.of(
            device,
            IntStream.range(0, 12 * n)
                .mapToDouble(k -> k % 12 == 0 || k % 12 == 3 ? 9 : 1)
                .toArray());
    BlockCsrMatrix<Double> a =
        BlockCsrMatrix.ofTriplets(BlockShape.square(n, 2), rows, columns, values);
    Assembly<Double> assembly = a.assembly(rows, columns, KEEP);
    F64Array b = F64Array.of(device, new Random(1).doubles(2L * n).toArray());
    for (Preconditioner preconditioner :
        List.of(Preconditioner.blockJacobi(2), Preconditioner.ilu0())) {
      Solver<Double> solver =
          Solver.of(
              KrylovMethod.BICGSTAB, a, SolveOptions.defaults().withPreconditioner(preconditioner));
      F64Array x = F64Array.zeros(device, 2L * n);
      Graph step =
          device.record(
              () -> {
                a.setFromTriplets(rows, columns, values, REBUILD);
                device.forEach(n, k -> values.set(12L * k, values.get(12L * k) + 1));
                assembly.setValues(values);
                solver.update();
                solver.enqueue(b, x);
              });
      for (int replay = 0; replay < 2; replay++) {
        step.replay();
        double[][] dense = toDense(a);
        double[] solution = x.toArray();
        assertEquals(values.get(0), dense[0][0]);
        assertArrayEquals(
            b.toArray(),
            Arrays.stream(dense).mapToDouble(row -> dot(row, solution)).toArray(),
            1e-7);
      }
    }
  }

  /** Random triplets of positive blocks, as a matrix and summed on the host. */
  private static final class Sample {
    final BlockCsrMatrix<Double> matrix;
    final double[][] dense;
    final long places;

    Sample(Device device, BlockShape shape, int count, long seed) {
      Random random = new Random(seed);
      int height = shape.blockHeight();
      int width = shape.blockWidth();
      int[] rows = random.ints(count, 0, shape.blockRows()).toArray();
      int[] columns = random.ints(count, 0, shape.blockColumns()).toArray();
      double[] values = random.ints((long) count * height * width, 1, 9).asDoubleStream().toArray();
      dense = new double[shape.blockRows() * height][shape.blockColumns() * width];
      for (int k = 0; k < values.length; k++) {
        int triplet = k / (height * width);
        dense[rows[triplet] * height + k / width % height][columns[triplet] * width + k % width] +=
            values[k];
      }
      places =
          IntStream.range(0, count).mapToObj(k -> List.of(rows[k], columns[k])).distinct().count();
      matrix =
          BlockCsrMatrix.ofTriplets(
              shape, ints(device, rows), ints(device, columns), F64Array.of(device, values));
    }
  }

  private static void assertHolds(double[][] expected, BlockCsrMatrix<?> matrix) {
    double[][] actual = toDense(matrix);
    assertEquals(expected.length, actual.length);
    for (int row = 0; row < expected.length; row++)
      assertArrayEquals(expected[row], actual[row], 0, "row " + row);
  }

  private static double[][] toDense(BlockCsrMatrix<?> matrix) {
    int height = matrix.shape().blockHeight();
    int width = matrix.shape().blockWidth();
    int[] starts = matrix.rowStarts().toArray();
    int[] columns = matrix.columnIndices().toArray();
    double[] values = download(matrix.values());
    double[][] dense = new double[matrix.rows()][matrix.columns()];
    for (int row = 0; row < starts.length - 1; row++) {
      for (int block = starts[row]; block < starts[row + 1]; block++) {
        assertTrue(block == starts[row] || columns[block - 1] < columns[block], "Columns ascend");
        for (int k = 0; k < height * width; k++)
          dense[row * height + k / width][columns[block] * width + k % width] =
              values[block * height * width + k];
      }
    }
    return dense;
  }

  private static double[][] times(double[][] x, double[][] y) {
    return fill(
        x.length,
        y[0].length,
        (i, j) -> IntStream.range(0, y.length).mapToDouble(k -> x[i][k] * y[k][j]).sum());
  }

  private static double[][] fill(
      int rows, int columns, ToDoubleBiFunction<Integer, Integer> element) {
    return IntStream.range(0, rows)
        .mapToObj(
            i ->
                IntStream.range(0, columns).mapToDouble(j -> element.applyAsDouble(i, j)).toArray())
        .toArray(double[][]::new);
  }

  private static double dot(double[] a, double[] b) {
    return IntStream.range(0, a.length).mapToDouble(i -> a[i] * b[i]).sum();
  }

  private static I32Array ints(Device device, int... values) {
    return I32Array.of(device, values);
  }

  @OnEveryDevice
  void aProductWithAnOverflowedMatrixThrows(Device device) {
    BlockCsrMatrix<Double> a = BlockCsrMatrix.zeros(device, DType.F64, BlockShape.square(3, 1), 2);
    F64Array x = F64Array.zeros(device, 3);
    Graph product = device.record(() -> a.multiply(x, x));
    a.setIdentity();
    assertFault(device, "overflowed", product::replay);
    a.setZero();
    product.replay();
    device.synchronize();
  }

  @OnEveryDevice
  void anOverflowedMatrixThrowsWhereverItIsUsed(Device device) {
    BlockShape shape = BlockShape.square(3, 1);
    BlockCsrMatrix<Double> whole = BlockCsrMatrix.identity(device, DType.F64, shape);
    BlockCsrMatrix<Double> a = BlockCsrMatrix.zeros(device, DType.F64, shape, 2);
    F64Array x = F64Array.of(device, new double[] {1, 2, 3});
    I32Array places = ints(device, 0, 1, 2);
    SolveOptions plain = SolveOptions.defaults().withPreconditioner(Preconditioner.none());
    Solver<Double> solver = Solver.of(KrylovMethod.CG, a, plain);
    for (Runnable use :
        List.<Runnable>of(
            a::toCsr,
            a::copy,
            a::compacted,
            a::blockCount,
            a::dropZeros,
            a::checkComplete,
            () -> a.scale(2.0),
            () -> a.getDiagonal(x.copy()),
            () -> a.multiplyTransposed(1.0, x, 0.0, x.copy()),
            () -> a.setFromTriplets(places, places, x, KEEP),
            () -> a.assembly(places, places, KEEP).setValues(x),
            () -> BlockAlgebra.transposed(a),
            () -> BlockAlgebra.sum(1.0, whole, 1.0, a),
            () -> BlockAlgebra.add(1.0, whole, 1.0, a, REBUILD),
            () -> BlockAlgebra.product(whole, a),
            () -> BlockAlgebra.assign(whole, a, KEEP),
            () -> BlockAlgebra.assign(a, whole.copy(), REBUILD),
            () -> Solver.of(KrylovMethod.CG, a, plain),
            () -> solver.solve(x, x.copy()))) {
      // Both overflow it, but sorting is slow on the simulators.
      if (TestDevices.isFast(device)) a.setFromTriplets(places, places, x, REBUILD);
      else a.setIdentity();
      assertTrue(a.overflowed());
      assertFault(device, "overflowed", use);
    }
    assertFault(device, "overflowed", () -> BlockAlgebra.add(1.0, a, 1.0, whole, KEEP));
    assertTrue(whole.overflowed());

    a.setFromTriplets(ints(device, 0, 1, 1), ints(device, 0, 1, 1), x, REBUILD);
    assertHolds(new double[][] {{1, 0, 0}, {0, 5, 0}, {0, 0, 0}}, a);
  }

  @OnEveryDevice
  void whatWasPlannedForOnePatternRefusesAnother(Device device) {
    BlockCsrMatrix<Double> a = BlockCsrMatrix.zeros(device, DType.F64, BlockShape.square(2, 1), 4);
    I32Array diagonal = ints(device, 0, 1);
    I32Array columns = ints(device, 0, 1);
    F64Array values = F64Array.of(device, new double[] {1, 2});
    Assembly<Double> assembly = a.assembly(diagonal, diagonal, REBUILD);
    Graph rebuild = device.record(() -> a.setFromTriplets(diagonal, columns, values, REBUILD));
    rebuild.replay();
    assembly.setValues(values);
    assertHolds(new double[][] {{1, 0}, {0, 2}}, a);
    Solver<Double> batch =
        Solver.of(KrylovMethod.CG, a, SolveOptions.defaults().withBatch(0, 1, 2));

    columns.copyFrom(new int[] {1, 0});
    rebuild.replay();
    assertFault(device, "pattern has changed", () -> assembly.setValues(values));
    assertFault(device, "outside its system", () -> batch.enqueue(values, values.copy()));
  }

  @OnEveryDevice
  void patternsAreReadOnly(Device device) {
    CsrMatrix<Double> plain = CsrMatrix.of(device, DType.F64, HostMatrix.poisson2d(2));
    BlockCsrMatrix<Double> blocks = BlockCsrMatrix.of(plain);
    for (I32Array indices :
        List.of(
            plain.rowStarts(), plain.columnIndices(), blocks.rowStarts(), blocks.columnIndices()))
      Fixtures.assertRefused("read-only", () -> indices.set(0, 2_000_000_000));
    Fixtures.assertRefused(
        "read-only", () -> device.forEach(1, i -> blocks.columnIndices().set(i, -1)));
  }

  @OnEveryDevice
  void aMatrixOfARecordingHasAValidPatternBeforeTheReplay(Device device) {
    try (I32Array dirt = I32Array.uninitialized(device, 5)) {
      dirt.fill(2_000_000_000);
    }
    List<CsrMatrix<Double>> plain = new ArrayList<>();
    List<BlockCsrMatrix<Double>> blocks = new ArrayList<>();
    Graph graph =
        device.record(
            () -> {
              plain.add(CsrMatrix.of(device, DType.F64, HostMatrix.poisson2d(2)));
              blocks.add(BlockCsrMatrix.of(plain.getFirst()));
            });
    assertArrayEquals(new int[] {0, 3, 6, 9, 12}, plain.getFirst().rowStarts().toArray());
    assertEquals(0, blocks.getFirst().blockCount());
    graph.replay();
    assertEquals(12, blocks.getFirst().blockCount());
  }

  @OnEveryDevice
  void multipliesALongRowInLinearTime(Device device) {
    int n = TestDevices.size(device, 200_000, 600);
    int[] all = IntStream.range(0, n).toArray();
    double[] values = IntStream.range(0, n).mapToDouble(k -> k % 7).toArray();
    BlockCsrMatrix<Double> row =
        BlockCsrMatrix.of(
            CsrMatrix.of(device, DType.F64, HostMatrix.ofTriplets(1, n, new int[n], all, values)));
    BlockCsrMatrix<Double> diagonal =
        BlockCsrMatrix.of(
            CsrMatrix.of(device, DType.F64, HostMatrix.ofTriplets(n, n, all, all, values)));
    BlockAlgebra.multiply(2.0, row, diagonal, 3.0, row, KEEP);
    assertArrayEquals(
        Arrays.stream(values).map(v -> 2 * v * v + 3 * v).toArray(),
        Fixtures.download(row.values()));
  }

  private static void assertFault(Device device, String cause, Runnable use) {
    String message =
        assertThrows(
                IllegalStateException.class,
                () -> {
                  use.run();
                  device.synchronize();
                })
            .getMessage();
    assertTrue(message.contains(cause), message);
  }
}
