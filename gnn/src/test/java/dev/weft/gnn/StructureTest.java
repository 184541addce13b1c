package dev.weft.gnn;

import static dev.weft.gnn.Triplets.assertMatrix;
import static dev.weft.gnn.Triplets.assertRefused;
import static dev.weft.gnn.Triplets.ints;
import static dev.weft.gnn.Triplets.table;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.weft.DType;
import dev.weft.Device;
import dev.weft.Scope;
import dev.weft.gnn.Triplets.Entry;
import dev.weft.tensor.Index;
import dev.weft.tensor.ScalarType;
import dev.weft.tensor.Tensor;
import dev.weft.testing.OnEveryDevice;
import dev.weft.testing.TestDevices;
import java.util.List;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

class StructureTest {
  private static final Triplets A = Triplets.random(1, 6, 8, 30);
  private static final Triplets B = Triplets.random(2, 6, 8, 25);
  private static final double[][] X = A.dense();
  private static final double[][] Y = B.dense();

  @OnEveryDevice
  void repeatsAreKeptUntilTheyAreCoalesced(Device device) {
    SparseTensor a =
        new Triplets(2, 2, List.of(new Entry(1, 0, 1), new Entry(0, 1, 2), new Entry(1, 0, 6)))
            .on(device);
    assertFalse(Structure.isCoalesced(a));
    assertEquals(
        List.of(new Entry(0, 1, 2), new Entry(1, 0, 7)),
        Triplets.of(Structure.coalesce(a)).entries());
    assertArrayEquals(
        new double[] {2, 3.5}, Structure.coalesce(a, Aggregation.MEAN).values().toDoubleArray());
    assertArrayEquals(new double[] {0, 2, 7, 0}, a.toDense().toDoubleArray());
    assertArrayEquals(new double[] {0, 1, 2, 0}, a.withoutValues().toDense().toDoubleArray());
    assertFalse(Structure.coalesce(a.withoutValues()).hasValues());
  }

  @OnEveryDevice
  void formatsConvertIntoEachOther(Device device) {
    SparseTensor a = A.on(device);
    assertEquals(A.sorted(), Triplets.of(a));
    SparseTensor t = a.transpose();
    assertMatrix(8, 6, (i, j) -> X[j][i], t);
    assertEquals(
        A.sorted(),
        Triplets.of(SparseTensors.ofCsr(6, 8, a.rowStarts(), a.columnIndices(), a.values())));
    assertEquals(
        A.sorted(),
        Triplets.of(SparseTensors.ofCsc(6, 8, t.rowStarts(), t.columnIndices(), t.values())));
    SparseTensor nonZero = SparseTensors.ofDense(a.toDense());
    assertMatrix(6, 8, (i, j) -> X[i][j], nonZero);
    assertEquals(
        DoubleStream.of(table(6, 8, (i, j) -> X[i][j])).filter(v -> v != 0).count(),
        nonZero.entries());
    assertMatrix(
        6,
        8,
        (i, j) -> X[i][j],
        SparseTensors.of(a.toCsrMatrix(DType.F64)).copyTo(Device.of("cpu")));
  }

  @OnEveryDevice
  void malformedIndicesAreRefusedAtOnce(Device device) {
    Tensor columns = ints(device, 0, 1, 2, 3, 4);
    assertRefused("rowStarts needs 6 elements", () -> SparseTensors.ofCsr(5, 5, columns, columns));
    assertRefused(
        "from 0 to 5, not from 1 to 5",
        () -> SparseTensors.ofCsr(1, 5, ints(device, 1, 5), columns));
    assertRefused(
        "falls from 9 to 5", () -> SparseTensors.ofCsc(5, 2, ints(device, 0, 9, 5), columns));
    assertRefused(
        "5 row indices, but 1", () -> SparseTensors.ofCoo(5, 5, columns, ints(device, 0)));
    assertRefused("5 entries", () -> SparseTensors.ofCoo(5, 5, columns, columns, ints(device, 0)));
    assertRefused(
        "integers", () -> SparseTensors.ofCoo(5, 5, columns.cast(ScalarType.F32), columns));
    assertRefused("not -1 x 5", () -> SparseTensors.empty(device, -1, 5));
    assertRefused(
        IndexOutOfBoundsException.class,
        "columnIndices[4] is 4",
        () -> SparseTensors.ofCoo(5, 4, columns, columns));
    for (long bad : new long[] {-1, 1L << 32}) {
      Tensor index = Tensor.of(device, new long[] {bad});
      assertRefused(
          IndexOutOfBoundsException.class,
          "rowIndices[0] is " + bad,
          () -> SparseTensors.ofCoo(5, 5, index, index));
    }
  }

  @OnEveryDevice
  void largeShapesDoNotOverflow(Device device) {
    SparseTensor a =
        SparseTensors.ofCoo(50_000, 50_000, ints(device, 49_999, 0), ints(device, 49_998, 49_999));
    assertEquals(2 / 2.5e9, a.density());
    assertEquals(
        List.of(new Entry(0, 49_999, 1), new Entry(24_999, 99_998, 1)),
        Triplets.of(Structure.reshape(a, 25_000, 100_000)).entries());
    assertEquals(List.of(new Entry(0, 49_998, 1)), Triplets.of(a.matmul(a)).entries());
    assertEquals(1025, SparseTensors.identity(device, 1025, 1025).toDense().sum().doubleValue());
  }

  @OnEveryDevice
  void rowsAndColumnsAreSelectedInAnyOrder(Device device) {
    SparseTensor a = A.on(device);
    int[] rows = {5, 0, 5, 2};
    int[] columns = {7, 7, 1};
    assertMatrix(
        4,
        3,
        (i, j) -> X[rows[i]][columns[j]],
        Structure.select(a, Index.of(ints(device, rows)), Index.of(ints(device, columns))));
    int[] rising = {1, 2, 7};
    assertMatrix(
        4,
        3,
        (i, j) -> X[rows[i]][rising[j]],
        Structure.select(a, Index.of(ints(device, rows)), Index.of(ints(device, rising))));
    assertMatrix(3, 8, (i, j) -> X[i + 2][j], Structure.selectRows(a, Index.range(2, 5)));
    assertMatrix(0, 8, (_, _) -> 0, Structure.selectRows(a, Index.range(2, 2)));
    assertMatrix(6, 1, (i, _) -> X[i][7], Structure.selectColumns(a, Index.at(-1)));
    Tensor mask = Tensor.of(device, new boolean[] {false, true, false, false, true, false});
    assertMatrix(2, 8, (i, j) -> X[1 + 3 * i][j], Structure.selectRows(a, Index.of(mask)));
    assertEquals(
        A.sorted().entries().stream().filter(e -> e.value() > 0).toList(),
        Triplets.of(Structure.selectEntries(a, Index.of(a.values().greater(0)))).entries());
    assertThrows(IndexOutOfBoundsException.class, () -> Structure.selectRows(a, Index.at(6)));
  }

  @OnEveryDevice
  void shapesAndOrdersChange(Device device) {
    SparseTensor a = A.on(device);
    assertMatrix(
        4, 12, (i, j) -> X[(12 * i + j) / 8][(12 * i + j) % 8], Structure.reshape(a, 4, 12));
    assertMatrix(9, 3, (i, j) -> i < 6 ? X[i][j] : 0, Structure.resize(a, 9, 3));
    SparseTensor square = Structure.resize(a, 5, 5);
    int[] order = {3, 0, 4, 1, 2};
    assertMatrix(
        5, 5, (i, j) -> X[order[i]][order[j]], Structure.permute(square, ints(device, order)));
    assertRefused("once", () -> Structure.permute(square, ints(device, 0, 1, 2, 3, 3)));
    assertRefused("once", () -> Structure.permute(square, ints(device, 0, 1)));
    assertRefused("Cannot reshape", () -> Structure.reshape(a, 7, 7));
    assertThrows(
        IndexOutOfBoundsException.class, () -> Structure.selectRows(a, Index.of(ints(device, 6))));
  }

  @OnEveryDevice
  void tensorsAreJoinedAlongAnyAxis(Device device) {
    SparseTensor a = A.on(device);
    SparseTensor b = B.on(device);
    assertMatrix(
        12, 8, (i, j) -> i < 6 ? X[i][j] : Y[i - 6][j], SparseTensors.concatenate(0, a, b));
    assertMatrix(
        6, 16, (i, j) -> j < 8 ? X[i][j] : Y[i][j - 8], SparseTensors.concatenate(-1, a, b));
    assertMatrix(
        12,
        16,
        (i, j) -> i / 6 != j / 8 ? 0 : i < 6 ? X[i][j] : Y[i - 6][j - 8],
        SparseTensors.blockDiagonal(a, b));
    SparseTensor deep = a.mapValues(v -> v.expandDims(1));
    SparseTensor pairs = SparseTensors.concatenate(2, deep, deep.mapValues(Tensor::negate));
    double[] expected = table(6, 16, (i, j) -> X[i][j / 2] * (j % 2 == 0 ? 1 : -1));
    assertArrayEquals(
        expected,
        SparseTensors.ofDense(pairs.transpose().toDense()).transpose().toDense().toDoubleArray(),
        0);
    assertRefused("Cannot join", () -> SparseTensors.concatenate(0, a, b.transpose()));
  }

  @OnEveryDevice
  void diagonalsAreReadAndReplaced(Device device) {
    SparseTensor a = A.on(device);
    int[] offsets =
        TestDevices.isFast(device)
            ? new int[] {Integer.MIN_VALUE, -6, -2, 0, 3, 7, 9}
            : new int[] {-2, 9};
    for (int k : offsets) {
      assertArrayEquals(
          IntStream.range(0, 6)
              .filter(i -> i + k >= 0 && i + k < 8)
              .mapToDouble(i -> X[i][i + k])
              .toArray(),
          Structure.diagonal(a, k).toDoubleArray(),
          0);
      assertMatrix(6, 8, (i, j) -> j - i == k ? 0 : X[i][j], Structure.withoutDiagonal(a, k));
      assertMatrix(6, 8, (i, j) -> j - i == k ? 1 : X[i][j], Structure.withDiagonal(a, k));
    }
    assertMatrix(
        6,
        8,
        (i, j) -> j - i == 5 ? 7 + i : X[i][j],
        Structure.withDiagonal(a, 5, ints(device, 7, 8, 9)));
    assertFalse(Structure.withDiagonal(a.withoutValues(), 0).hasValues());
  }

  @OnEveryDevice
  void symmetryAndBandsAreMeasured(Device device) {
    SparseTensor a = A.on(device);
    SparseTensor both = Structure.symmetric(a, Aggregation.SUM);
    assertMatrix(8, 8, (i, j) -> (i < 6 ? X[i][j] : 0) + (j < 6 ? X[j][i] : 0), both);
    assertTrue(Structure.isSymmetric(both));
    assertFalse(Structure.isSymmetric(Structure.resize(a, 8, 8)));
    assertFalse(Structure.equal(a, a.mapValues(Tensor::negate)));
    int[] distances = A.entries().stream().mapToInt(e -> Math.abs(e.row() - e.column())).toArray();
    assertEquals(IntStream.of(distances).max().orElseThrow(), Structure.bandwidth(a));
    assertEquals(
        IntStream.of(distances).average().orElseThrow(), Structure.meanBandwidth(a), 1e-12);
    assertEquals(
        IntStream.of(distances).filter(d -> d <= 2).count() / 30.0,
        Structure.fractionInBand(a, 2),
        1e-12);
  }

  @OnEveryDevice
  void arithmeticMatchesTheDenseForms(Device device) {
    SparseTensor a = A.on(device);
    SparseTensor b = B.on(device);
    assertMatrix(6, 8, (i, j) -> X[i][j] + Y[i][j], a.add(b));
    assertMatrix(6, 8, (i, j) -> 2 * X[i][j], a.add(a));
    assertMatrix(6, 8, (i, j) -> X[i][j] - Y[i][j], a.subtract(b));
    assertMatrix(6, 8, (i, j) -> X[i][j] * Y[i][j], a.multiply(b));
    Tensor row = Tensor.of(device, new double[] {1, 2, 3, 4, 5, 6, 7, 8});
    assertMatrix(6, 8, (i, j) -> X[i][j] * (j + 1), a.multiply(row));
    assertMatrix(
        6, 8, (i, j) -> X[i][j] / (i + 1), a.divide(row.get(Index.to(6), Index.newAxis())));
    assertArrayEquals(table(6, 8, (i, j) -> X[i][j] + j + 1), a.add(row).toDoubleArray(), 0);
    assertArrayEquals(table(6, 8, (i, j) -> X[i][j] - j - 1), a.subtract(row).toDoubleArray(), 0);
    assertArrayEquals(
        A.sorted().entries().stream().mapToDouble(e -> e.column() + 1).toArray(),
        a.gather(row).toDoubleArray());
    assertRefused("Cannot add", () -> a.add(b.transpose()));
  }

  @OnEveryDevice
  void aDifferenceIsTakenInTheCommonType(Device device) {
    SparseTensor pattern = SparseTensors.identity(device, 2, 2);
    SparseTensor a = pattern.withValues(ints(device, 1, 5));
    SparseTensor unsigned = a.cast(ScalarType.U8);
    SparseTensor least = pattern.withValues(ints(device, -128, 0).cast(ScalarType.I8));
    assertArrayEquals(new int[] {0, 0}, a.subtract(unsigned).values().toIntArray());
    assertArrayEquals(new int[] {129, 5}, a.subtract(least).values().toIntArray());
    assertEquals(ScalarType.I32, a.subtract(pattern).type());
    assertRefused("not u8", () -> unsigned.subtract(unsigned));
    assertRefused("Cannot subtract", () -> a.subtract(A.on(device)));
  }

  @OnEveryDevice
  void aMeanOfIntegersDoesNotOverflow(Device device) {
    SparseTensor row = SparseTensors.ofCoo(1, 2, ints(device, 0, 0), ints(device, 0, 1));
    Tensor large = ints(device, 2_000_000_000, 2_000_000_002);
    Tensor mean = row.withValues(large).reduce(Aggregation.MEAN);
    assertEquals(ScalarType.I32, mean.type());
    assertEquals(2_000_000_001, mean.longValue());
    assertArrayEquals(new int[] {2_000_000_001}, row.matmul(large, Aggregation.MEAN).toIntArray());
  }

  @OnEveryDevice
  void negativeAxesCountFromTheEndOfTheShape(Device device) {
    SparseTensor a = A.on(device);
    SparseTensor deep = a.mapValues(v -> v.expandDims(1));
    assertArrayEquals(new long[] {6}, a.reduce(Aggregation.SUM, -1).shape());
    assertArrayEquals(new long[] {6, 1}, deep.reduce(Aggregation.SUM, -2).shape());
    assertRefused("not a sparse axis", () -> deep.reduce(Aggregation.SUM, -1));
    assertRefused("out of range", () -> a.reduce(Aggregation.SUM, 2));
  }

  @OnEveryDevice
  void reductionsTakeOnlyStoredEntries(Device device) {
    SparseTensor a = A.on(device);
    assertArrayEquals(
        table(
            6,
            1,
            (i, _) ->
                A.entries().stream()
                    .filter(e -> e.row() == i)
                    .mapToDouble(Entry::value)
                    .max()
                    .orElse(0)),
        a.reduce(Aggregation.MAX, 1).toDoubleArray());
    assertArrayEquals(
        table(
            8,
            1,
            (j, _) ->
                A.entries().stream()
                    .filter(e -> e.column() == j)
                    .mapToDouble(Entry::value)
                    .average()
                    .orElse(0)),
        a.reduce(Aggregation.MEAN, 0).toDoubleArray(),
        1e-14);
    assertEquals(
        A.entries().stream().mapToDouble(Entry::value).sum(),
        a.reduce(Aggregation.SUM).doubleValue());
  }

  @OnEveryDevice
  void aScopeFreesAllButWhatIsKept(Device device) {
    SparseTensor kept;
    SparseTensor dropped;
    try (var _ = Scope.open()) {
      dropped = A.on(device);
      kept = dropped.transpose().keep();
    }
    assertRefused(IllegalStateException.class, "closed", dropped::values);
    try (var _ = Scope.open()) {
      assertMatrix(6, 8, (i, j) -> X[i][j], kept.transpose());
    }
    assertMatrix(6, 8, (i, j) -> X[i][j], kept.transpose());
    assertRefused(
        IllegalStateException.class,
        "before recording",
        () -> device.record(() -> Structure.selectRows(kept, Index.at(0))));
  }
}
