package dev.weft.tensor;

import static dev.weft.tensor.ScalarType.BF16;
import static dev.weft.tensor.ScalarType.COMPLEX64;
import static dev.weft.tensor.ScalarType.F32;
import static dev.weft.tensor.ScalarType.F64;
import static dev.weft.tensor.ScalarType.I32;
import static dev.weft.tensor.ScalarType.U8;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.weft.Device;
import dev.weft.testing.OnEveryDevice;
import dev.weft.testing.TestDevices;
import java.util.List;
import java.util.Random;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;

class BinsTest {
  @OnEveryDevice
  void bincountCountsAndWeighs(Device device) {
    int n = TestDevices.size(device, 1 << 20, 300);
    for (int bins : new int[] {7, 5000}) {
      int[] values = new Random(bins).ints(n, 0, bins).toArray();
      values[3] = bins - 1;
      Host weights = Host.signed(1, n);
      long[] counts = new long[bins];
      double[] sums = new double[bins + 2];
      for (int i = 0; i < n; i++) {
        counts[values[i]]++;
        sums[values[i]] += weights.values[i];
      }
      Tensor x = Tensor.of(device, values);
      assertArrayEquals(counts, Statistics.bincount(x, 3).toLongArray());
      Tensor weighed = Statistics.bincount(x, weights.on(device, F32), bins + 2);
      assertEquals(F32, weighed.type());
      Host.vector(sums).assertIs(weighed);
    }
    Tensor none = Tensors.zeros(device, I32, 0);
    Host.vector(0, 0).assertIs(Statistics.bincount(none, 2));
    Host.vector().assertIs(Statistics.bincount(none, none, 0));
    assertEquals(201, Statistics.bincount(Tensors.full(device, U8, 200, 3), 0).size());
    Host.refuses(() -> Statistics.bincount(Tensor.of(device, new int[] {4, -2}), 0), "is -2");
    Host.refuses(() -> Statistics.bincount(none.cast(F32), 0), "integers");
    Host.refuses(() -> Statistics.bincount(none, -1), "negative");
    Host.refuses(() -> Statistics.bincount(none, Tensors.ones(device, F32, 1), 0), "one shape");
  }

  @OnEveryDevice
  void aNumberOnAnEdgeIsInTheBinAboveIt(Device device) {
    int bins = 37;
    Tensor even = Tensors.linspace(device, -0.3, 1.1, bins + 1);
    double[] edges = even.toDoubleArray();
    double[] values =
        Stream.of(
                DoubleStream.of(edges)
                    .flatMap(e -> DoubleStream.of(e, Math.nextDown(e), Math.nextUp(e))),
                new Random(1).doubles(TestDevices.size(device, 300_000, 100), -1, 2),
                DoubleStream.of(Double.NaN, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY))
            .flatMapToDouble(part -> part)
            .toArray();
    Host weights = Host.signed(2, values.length);
    Tensor x = Tensor.of(device, values);
    Tensor w = weights.on(device, F64);
    histogram(values, weights.map(_ -> 1), edges)
        .assertIs(Statistics.histogram(x, bins, -0.3, 1.1));
    histogram(values, weights, edges).assertIs(Statistics.histogram(x, w, bins, -0.3, 1.1));

    double[] uneven = {Double.NEGATIVE_INFINITY, edges[0], edges[4], edges[4], 0.5, edges[bins]};
    Tensor given = Tensor.of(device, uneven);
    histogram(values, weights.map(_ -> 1), uneven).assertIs(Statistics.histogram(x, given));
    histogram(values, weights, uneven).assertIs(Statistics.histogram(x, w, given));
    histogram(values, weights.map(_ -> 1), edges).assertIs(Statistics.histogram(x, even));
  }

  @OnEveryDevice
  void badBinsAreRefused(Device device) {
    Tensor x = Tensor.of(device, new float[] {1, 3, 2});
    Host.refuses(() -> Statistics.histogram(x, 0, 0, 1), "0 bins");
    Host.refuses(() -> Statistics.histogram(x, 2, 1, 1), "range");
    Host.refuses(() -> Statistics.histogram(x, 2, 0, Double.POSITIVE_INFINITY), "range");
    Host.refuses(() -> Statistics.histogram(x.cast(COMPLEX64), 2, 0, 1), "real");
    Host.refuses(() -> Statistics.histogram(x, x.get(Index.to(1))), "edges");
    Host.refuses(() -> Statistics.histogram(x, x).toLongArray(), "2.0 follows 3.0");
  }

  @OnEveryDevice
  void valuesForOnePlaceAddUp(Device device) {
    int n = TestDevices.size(device, 20_000, 40);
    int[] rows = new Random(1).ints(n, -5, 5).toArray();
    Host start = Host.digits(I32, 5, 3);
    Host values = Host.digits(I32, n, 3);
    Host expected = start.map(v -> v);
    for (int i = 0; i < 3 * n; i++)
      expected.values[Math.floorMod(rows[i / 3], 5) * 3 + i % 3] += values.values[i];
    Tensor places = Tensor.of(device, rows);
    for (ScalarType type : List.of(I32, BF16, F64, COMPLEX64)) {
      Tensor x = start.on(device, type);
      Tensor y = Indexing.addAt(x, values.on(device, type), Index.of(places));
      assertEquals(type, y.type());
      expected.assertNear(y.cast(F64), type == BF16 ? 0x1p-8 : 0, "rows");
      start.assertIs(x.cast(F64));
    }
    Tensor x = start.on(device, I32);
    expected.assertIs(Indexing.addAlongAxis(x, places.expandDims(1), values.on(device, I32), 0));
    start
        .map(v -> v > 4 ? v + 0.5 : v)
        .assertIs(Indexing.addAt(x, x.scalar(0.5), Index.of(x.greater(4))));
    Host.refuses(() -> Indexing.addAt(x, x, Index.of(places)), "broadcast");
    Host.throwsWith(
        IndexOutOfBoundsException.class,
        () -> Indexing.addAt(x, x.scalar(1), Index.of(places.scalar(5))).toIntArray(),
        "Index 5");
  }

  @OnEveryDevice
  void longRowsAreAddedAtRepeatedPlaces(Device device) {
    int n = TestDevices.size(device, 3000, 9);
    int columns = 37;
    int[] rows = new Random(2).ints(n, 0, 101).toArray();
    Host values = Host.signed(3, n, columns);
    Host expected = Host.of(Host.shape(101, columns), _ -> 0);
    for (int i = 0; i < n * columns; i++)
      expected.values[rows[i / columns] * columns + i % columns] += values.values[i];
    Tensor zeros = Tensors.zeros(device, F32, 101, columns);
    expected.assertIs(
        Indexing.addAt(zeros, values.on(device, F32), Index.of(Tensor.of(device, rows))));
  }

  private static Host histogram(double[] values, Host weights, double[] edges) {
    double[] sums = new double[edges.length - 1];
    for (int i = 0; i < values.length; i++) {
      for (int bin = 0; bin < sums.length; bin++) {
        boolean onLastEdge = bin == sums.length - 1 && values[i] == edges[bin + 1];
        if (values[i] >= edges[bin] && (values[i] < edges[bin + 1] || onLastEdge))
          sums[bin] += weights.values[i];
      }
    }
    return Host.vector(sums);
  }
}
