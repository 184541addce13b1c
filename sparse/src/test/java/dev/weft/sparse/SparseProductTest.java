package dev.weft.sparse;

import static dev.weft.sparse.Fixtures.assertSameMatrix;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.weft.DType;
import dev.weft.Device;
import dev.weft.DeviceArray;
import dev.weft.I32Array;
import dev.weft.sparse.internal.storage.Triplets;
import dev.weft.testing.OnEveryDevice;
import dev.weft.testing.TestDevices;
import java.util.Arrays;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.IntUnaryOperator;

/**
 * The oracle adds each element's terms in the order of the left row, so results are the same bits.
 */
class SparseProductTest {
  @OnEveryDevice
  void multipliesShortRows(Device device) {
    int n = TestDevices.size(device, 30_000, 40);
    HostMatrix a = random(n, n, row -> row % 7, 1);
    assertProduct(device, a, a);
  }

  @OnEveryDevice
  void multipliesRowsWhoseTermsOftenMeet(Device device) {
    assertProduct(
        device,
        random(TestDevices.size(device, 2000, 3), 90, _ -> 45, 2),
        random(90, 70, row -> row % 30, 3));
  }

  /** The mean row is short, and others outgrow each size of table and of tile. */
  @OnEveryDevice
  void multipliesRowsOfEveryLength(Device device) {
    int n = TestDevices.size(device, 20_000, 100);
    int[] lengths =
        TestDevices.isFast(device)
            ? new int[] {9000, 0, 30, 100, 250, 1200}
            : new int[] {90, 0, 25};
    HostMatrix a =
        random(n, n, row -> row < lengths.length ? lengths[row] : row % 50 == 0 ? 9 : 0, 4);
    assertProduct(device, a, random(n, 5000, row -> row % 40, 5));
  }

  @OnEveryDevice
  void multipliesAVeryWideMatrix(Device device) {
    int columns = TestDevices.size(device, 2_000_000_000, 600_000);
    assertProduct(device, random(1, 300, _ -> 900, 6), random(300, columns, _ -> 4, 7));
    assertProduct(device, random(2, 4, row -> 4 - 3 * row, 6), random(4, columns, _ -> 400, 7));
  }

  @OnEveryDevice
  void multipliesEmptyMatrices(Device device) {
    assertProduct(device, random(0, 3, _ -> 0, 8), random(3, 2, _ -> 1, 8));
    assertProduct(device, random(3, 0, _ -> 0, 8), random(0, 2, _ -> 0, 8));
    assertProduct(device, random(3, 3, _ -> 2, 8), random(3, 0, _ -> 0, 8));
  }

  @OnEveryDevice
  void aRecordingFindsLongRowsAndOverflows(Device device) {
    HostMatrix a = random(3, 8, row -> 8 - 3 * row, 9);
    HostMatrix b = random(8, 3000, _ -> 200, 10);
    HostMatrix expected = product(a, b);
    BlockCsrMatrix<Double> x = upload(device, a);
    BlockCsrMatrix<Double> y = upload(device, b);
    int entries = expected.values().length;
    for (int room : new int[] {entries / 4, entries}) {
      BlockCsrMatrix<Double> z =
          BlockCsrMatrix.zeros(device, DType.F64, BlockShape.of(3, 3000, 1, 1), room);
      device.record(() -> BlockAlgebra.multiply(1.0, x, y, 0.0, z, Sparsity.REBUILD)).replay();
      assertEquals(room < entries, z.overflowed());
      if (room == entries) assertSameMatrix(expected, download(z));
    }
  }

  /** Halves and their sums are exact, so the order within a block does not matter. */
  @OnEveryDevice
  void addsLongRowsOfBlocksOntoAnotherPattern(Device device) {
    int rows = TestDevices.size(device, 200, 2);
    BlockCsrMatrix<Double> x = inBlocks(device, random(rows, 6, _ -> 4, 11), 2, 3);
    BlockCsrMatrix<Double> y = inBlocks(device, random(6, 200, _ -> 40, 12), 3, 5);
    BlockCsrMatrix<Double> z = inBlocks(device, random(rows, 200, _ -> 150, 13), 2, 5);
    HostMatrix product = product(download(x), download(y));
    HostMatrix before = download(z);
    BlockAlgebra.multiply(2.0, x, y, -1.0, z, Sparsity.KEEP);
    Triplets expected = new Triplets(before.rows(), before.columns(), false);
    for (int row = 0; row < before.rows(); row++) {
      Map<Integer, Double> terms = row(product, row);
      for (var old : row(before, row).entrySet())
        expected.add(
            row, old.getKey(), 2 * terms.getOrDefault(old.getKey(), 0.0) - old.getValue(), 0);
    }
    assertSameMatrix(new HostMatrix(expected.compress()), download(z));
  }

  private static void assertProduct(Device device, HostMatrix a, HostMatrix b) {
    assertSameMatrix(
        product(a, b), download(BlockAlgebra.product(upload(device, a), upload(device, b))));
  }

  private static HostMatrix product(HostMatrix a, HostMatrix b) {
    Triplets terms = new Triplets(a.rows(), b.columns(), false);
    for (int i = 0; i < a.rows(); i++) {
      Map<Integer, Double> sums = new TreeMap<>();
      row(a, i)
          .forEach(
              (k, left) ->
                  row(b, k).forEach((j, right) -> sums.merge(j, left * right, Double::sum)));
      for (var sum : sums.entrySet()) terms.add(i, sum.getKey(), sum.getValue(), 0);
    }
    return new HostMatrix(terms.compress());
  }

  private static Map<Integer, Double> row(HostMatrix matrix, int row) {
    Map<Integer, Double> entries = new TreeMap<>();
    for (int k = matrix.csr.pattern.starts[row]; k < matrix.csr.pattern.starts[row + 1]; k++)
      entries.put(matrix.csr.pattern.indices[k], matrix.csr.values[k]);
    return entries;
  }

  private static HostMatrix random(int rows, int columns, IntUnaryOperator draws, int seed) {
    Random random = new Random(seed);
    Triplets triplets = new Triplets(rows, columns, false);
    for (int row = 0; row < rows; row++) {
      for (int k = 0; k < draws.applyAsInt(row); k++)
        triplets.add(row, random.nextInt(columns), random.nextGaussian(), 0);
    }
    return new HostMatrix(triplets.compress());
  }

  private static BlockCsrMatrix<Double> inBlocks(
      Device device, HostMatrix pattern, int height, int width) {
    BlockCsrMatrix<Double> matrix =
        BlockCsrMatrix.ofPattern(
            DType.F64,
            BlockShape.of(pattern.rows(), pattern.columns(), height, width),
            I32Array.of(device, pattern.rowStarts()),
            I32Array.of(device, pattern.columnIndices()));
    DeviceArray<Double> values = matrix.values();
    device.forEach(values.length(), i -> values.store(i, i % 11 + 0.5));
    return matrix;
  }

  private static BlockCsrMatrix<Double> upload(Device device, HostMatrix matrix) {
    return BlockCsrMatrix.of(CsrMatrix.of(device, DType.F64, matrix));
  }

  private static HostMatrix download(BlockCsrMatrix<Double> matrix) {
    CsrMatrix<Double> plain = matrix.toCsr();
    int[] starts = plain.rowStarts().toArray();
    int[] columns = plain.columnIndices().toArray();
    int[] rows = new int[columns.length];
    for (int row = 0; row < plain.rows(); row++)
      Arrays.fill(rows, starts[row], starts[row + 1], row);
    HostMatrix sorted =
        HostMatrix.ofTriplets(
            plain.rows(), plain.columns(), rows, columns, Fixtures.download(plain.values()));
    assertArrayEquals(sorted.columnIndices(), columns);
    return sorted;
  }
}
